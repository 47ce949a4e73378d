#include "os/background_program.hpp"

#include <fcntl.h>
#include <unistd.h>

namespace clrepro {

BackgroundProgram::BackgroundProgram(Command command) : group_(start(std::move(command))) {}

int BackgroundProgram::start(Command command) const {
  const fs::path path = scratch_.path() / "log";
  const Descriptor log(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!log.is_open()) fail_with_errno("write " + path.string());
  command.descriptors[STDOUT_FILENO] = command.descriptors[STDERR_FILENO] = log.number();
  return spawn(command);
}

ProgramResult BackgroundProgram::finish() {
  return {group_.finish(), false, read_text_if_any(scratch_.path() / "log")};
}

}  // namespace clrepro

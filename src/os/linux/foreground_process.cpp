#include "os/foreground_process.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <set>
#include <thread>

#include "os/descriptor.hpp"
#include "os/interrupt.hpp"
#include "os/linux/spawn.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

/// The fields of /proc/PID/stat after the name: state, parent and so on. Empty when there is no such process.
Strings process_fields(const std::string& process) {
  const std::string text = read_text_if_any(fs::path("/proc") / process / "stat");
  return split(text.substr(text.rfind(')') + 1));
}

/// Each is stopped when it is found, so that it can start no more.
std::set<int> stop_family(int ancestor) {
  std::set<int> family{ancestor};
  kill(ancestor, SIGSTOP);
  for (std::size_t before = 0; before != family.size();) {
    before = family.size();
    for (const fs::path& entry : list_folder("/proc")) {
      const auto number = parse_unsigned(entry.filename().string());
      const Strings facts = number ? process_fields(entry.filename().string()) : Strings{};
      if (facts.size() < 2 || !family.contains(std::stoi(facts[1]))) continue;
      if (family.insert(static_cast<int>(*number)).second) kill(static_cast<int>(*number), SIGSTOP);
    }
  }
  return family;
}

}  // namespace

ForegroundProcess::ForegroundProcess(Strings arguments, const Variables& variables, Output output) {
  const Descriptor nowhere(open("/dev/null", O_WRONLY | O_CLOEXEC));
  Descriptors descriptors;
  if (output != Output::ours)
    descriptors[STDOUT_FILENO] = output == Output::to_stderr ? STDERR_FILENO : nowhere.number();
  try {
    pid_ = spawn({std::move(arguments), variables}, descriptors, Placement::foreground);
  } catch (const std::system_error& error) {
    throw UserError(error.what());
  }
}

ForegroundProcess::~ForegroundProcess() {
  // After Ctrl-C it has had the signal too, and gets a moment to tidy up.
  for (int tries = 0; !status_ && tries < 100; ++tries) {
    if (waitpid(pid_, nullptr, WNOHANG) != 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  kill_all();
}

std::optional<ExitStatus> ForegroundProcess::wait(double seconds) {
  for (const Deadline limit = deadline_in(seconds); !status_ && Clock::now() < limit;) {
    int status = 0;
    if (waitpid(pid_, &status, WNOHANG) == pid_) {
      status_ = ExitStatus::from_wait_status(status);
    } else {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    throw_if_interrupted();
  }
  return status_;
}

ExitStatus ForegroundProcess::kill_all() {
  if (status_) return *status_;
  const std::set<int> family = stop_family(pid_);
  for (const int process : family) kill(process, SIGKILL);
  // A process that is stuck in a kernel driver cannot be killed, and must not hold us with it.
  const Deadline limit = deadline_in(10);
  for (const int process : family) {
    while (is_running(process) && Clock::now() < limit) std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  waitpid(pid_, nullptr, WNOHANG);
  return status_.emplace(ExitStatus{SIGKILL, 0});
}

bool is_running(int process) {
  const Strings facts = process_fields(std::to_string(process));
  return !facts.empty() && facts[0] != "Z" && facts[0] != "X";
}

InputPosition::InputPosition() : offset_(lseek(STDIN_FILENO, 0, SEEK_CUR)) {}

bool InputPosition::restore() const {
  if (offset_ >= 0) return lseek(STDIN_FILENO, offset_, SEEK_SET) >= 0;
  struct stat status {};
  return fstat(STDIN_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode);
}

}  // namespace clrepro

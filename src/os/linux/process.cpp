#include "os/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>

#include "os/child_group.hpp"
#include "util/bounded_log.hpp"

namespace clrepro {
namespace {

std::vector<char*> null_ended(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Variables current_variables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    const auto equals = text.find('=');
    if (equals != std::string_view::npos) variables.emplace(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

int spawn(const Command& command) {
  const int first_unused = command.descriptors.empty() ? 3 : std::max(3, command.descriptors.rbegin()->first + 1);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  // Copies with high numbers, or one dup2 could overwrite the source of the next.
  std::vector<Descriptor> copies;
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (const auto& [theirs, ours] : command.descriptors) {
    copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, first_unused));
    posix_spawn_file_actions_adddup2(&actions, copies.back().number(), theirs);
  }
  posix_spawn_file_actions_addclosefrom_np(&actions, first_unused);
  if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  Strings arguments = command.arguments;
  Strings variables;
  for (const auto& [name, value] : command.variables) variables.push_back(join({name, value}, "="));
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments.at(0).c_str(), &actions, &attributes, null_ended(arguments).data(),
                                null_ended(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) fail_with_errno("start " + arguments[0]);
  return child;
}

ExitStatus ExitStatus::from_wait_status(int status) {
  return WIFSIGNALED(status) ? ExitStatus{WTERMSIG(status), 0} : ExitStatus{0, WEXITSTATUS(status)};
}

ProgramResult run_program(Command command, double timeout_seconds) {
  constexpr std::size_t kOutputLimit = 64 << 20;
  std::array pipes{make_output_pipe(), make_output_pipe()};
  command.descriptors[STDOUT_FILENO] = pipes[0].theirs.number();
  command.descriptors[STDERR_FILENO] = pipes[1].theirs.number();
  ChildGroup child(spawn(command));
  for (Link& pipe : pipes) pipe.theirs = Descriptor();

  const Deadline deadline = deadline_in(timeout_seconds);
  std::array awaited{Awaited{pipes[0].ours.number()}, Awaited{pipes[1].ours.number()}};
  std::array logs{BoundedLog(kOutputLimit), BoundedLog(kOutputLimit)};
  std::array<char, 16384> buffer{};
  ProgramResult result;
  while (!result.timed_out) {
    const bool ended = child.has_ended();
    const bool listening = awaited[0].descriptor >= 0 || awaited[1].descriptor >= 0;
    if (ended && !listening) break;
    const bool heard = await_any(awaited, deadline_in(listening ? 0.05 : 0.001));
    if (ended && !heard) break;  // something that it started still holds the pipes
    for (std::size_t stream = 0; heard && stream < awaited.size(); ++stream) {
      if (!awaited[stream].ready) continue;
      const auto count = read_some(awaited[stream].descriptor, buffer);
      if (count) logs[stream].append({buffer.data(), *count});
      if (!count) awaited[stream].descriptor = -1;
    }
    result.timed_out = Clock::now() > deadline;
  }
  result.status = child.finish();
  result.output = logs[0].take();
  result.errors = logs[1].take();
  return result;
}

std::optional<fs::path> find_program(const std::string& name) {
  for (const std::string& folder : split(variable("PATH"), ":")) {
    const fs::path candidate = fs::path(folder) / name;
    if (is_file(candidate) && access(candidate.c_str(), X_OK) == 0) return fs::absolute(candidate);
  }
  return std::nullopt;
}

fs::path own_executable() {
  return fs::read_symlink("/proc/self/exe");
}

std::string signal_name(int number) {
  const char* name = sigabbrev_np(number);
  return name == nullptr ? "signal " + std::to_string(number) : std::string("SIG") + name;
}

}  // namespace clrepro

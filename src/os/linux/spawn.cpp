#include "os/linux/spawn.hpp"

#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "os/descriptor.hpp"

namespace clrepro {
namespace {

std::vector<char*> null_ended(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

/// All that the child needs, since it shares our memory until its exec and so may allocate none.
struct Start {
  bool is_apart = false;
  std::vector<std::pair<int, Descriptor>> descriptors;
  int first_unused = 3;
  const char* directory = "";
  std::vector<char*> arguments;
  std::vector<char*> variables;
  sigset_t blocked_signals{};
};

/// Our handlers must not run in the child. A program in the foreground keeps what our own parent had us ignore.
void reset_signals(const Start& start) {
  for (int number = 1; number < NSIG; ++number) {
    struct sigaction action {};
    sigaction(number, nullptr, &action);
    if (start.is_apart || action.sa_handler != SIG_IGN || number == SIGPIPE || number == SIGXFSZ)
      std::signal(number, SIG_DFL);
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, start.is_apart ? &none : &start.blocked_signals, nullptr);
}

void close_from(int first) {
  constexpr long kCloseRange = 436;  // newer than some distributions' headers and kernels
  if (syscall(kCloseRange, first, ~0U, 0) == 0) return;
  for (int number = first; number < std::min(getdtablesize(), 1 << 16); ++number) close(number);
}

/// Returns only the errno of a failure.
int become(const Start& start) {
  if (start.is_apart && (setpgid(0, 0) != 0 || dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO) < 0))
    return errno;
  for (const auto& [theirs, ours] : start.descriptors) {
    if (dup2(ours.number(), theirs) < 0) return errno;
  }
  if (start.is_apart) close_from(start.first_unused);
  if (*start.directory != '\0' && chdir(start.directory) != 0) return errno;
  reset_signals(start);
  (start.is_apart ? execve : execvpe)(start.arguments[0], start.arguments.data(), start.variables.data());
  return errno;
}

/// posix_spawn can change the folder and close descriptors only from glibc 2.34 on.
[[gnu::noinline]] int start_child(const Start& start, volatile int& error) {
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child == 0) {
    error = become(start);
    _exit(127);
  }
  if (child < 0) error = errno;
  return child;
}

}  // namespace

int spawn(const Command& command, const Descriptors& descriptors, Placement placement) {
  Strings arguments = command.arguments;
  Strings variables;
  for (const auto& [name, value] : command.variables) variables.push_back(join({name, value}, "="));
  Start start{.is_apart = placement == Placement::own_group,
              .first_unused = descriptors.empty() ? 3 : std::max(3, descriptors.rbegin()->first + 1),
              .directory = command.directory.c_str(),
              .arguments = null_ended(arguments),
              .variables = null_ended(variables)};
  // Copies with high numbers, or one dup2 could overwrite the source of the next.
  for (const auto& [theirs, ours] : descriptors)
    start.descriptors.emplace_back(theirs, fcntl(ours, F_DUPFD_CLOEXEC, start.first_unused));

  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &start.blocked_signals);
  volatile int error = 0;
  const int child = start_child(start, error);
  pthread_sigmask(SIG_SETMASK, &start.blocked_signals, nullptr);
  if (error == 0) return child;
  if (child > 0) waitpid(child, nullptr, 0);
  errno = error;
  fail_with_errno("start " + arguments.at(0));
}

}  // namespace clrepro

#include "os/foreign_pattern.hpp"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "os/descriptor.hpp"
#include "os/files.hpp"
#include "util/pattern.hpp"

namespace clrepro {
namespace {

enum MatcherExit { matcher_found = 100, matcher_found_nothing, matcher_gave_up };

[[noreturn]] void match_within_limits(const std::string& text, const std::string& pattern) {
  constexpr std::uint64_t kMoreBytes = 32 << 20;
  constexpr unsigned kSecondsIfBlocked = 60;
  prctl(PR_SET_DUMPABLE, 0);
  for (const int number : {SIGSEGV, SIGPROF, SIGALRM}) std::signal(number, SIG_DFL);
  // CPU time, so that a busy machine changes no answer.
  const itimerval budget{{}, {0, 250'000}};
  setitimer(ITIMER_PROF, &budget, nullptr);
  alarm(kSecondsIfBlocked);
  if (const Strings pages = split(read_text_if_any("/proc/self/statm")); pages.size() > 5) {
    const rlim_t bytes = parse_unsigned(pages[5]).value_or(0) * static_cast<rlim_t>(getpagesize()) + kMoreBytes;
    const rlimit data{bytes, bytes};
    setrlimit(RLIMIT_DATA, &data);
  }
  const std::optional<bool> found = matches_pattern(text, pattern);
  _exit(!found ? matcher_gave_up : *found ? matcher_found : matcher_found_nothing);
}

}  // namespace

std::optional<bool> matches_foreign_pattern(const std::string& text, const std::string& pattern) {
  if (pattern.find_first_of("\\*+?{(^$") == std::string::npos) return matches_pattern(text, pattern);
  const pid_t child = fork();
  if (child < 0) fail_with_errno("start a process");
  if (child == 0) match_within_limits(text, pattern);
  int status = 0;
  if (waitpid(child, &status, 0) != child) fail_with_errno("wait for a process");
  const int code = WIFEXITED(status) ? WEXITSTATUS(status) : matcher_gave_up;
  if (code != matcher_found && code != matcher_found_nothing) return std::nullopt;
  return code == matcher_found;
}

}  // namespace clrepro

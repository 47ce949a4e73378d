#include "os/process.hpp"
#include "os/platform.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <map>

namespace clrepro {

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

ExitStatus ExitStatus::from_wait_status(int status) {
  return WIFSIGNALED(status) ? ExitStatus{WTERMSIG(status), 0} : ExitStatus{0, WEXITSTATUS(status)};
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
  // The C library can tell only from 2.32 on.
#define CLREPRO_SIGNAL(name) \
  { name, #name }
  static const std::map<int, const char*> kNames{
      CLREPRO_SIGNAL(SIGHUP),  CLREPRO_SIGNAL(SIGINT),    CLREPRO_SIGNAL(SIGQUIT), CLREPRO_SIGNAL(SIGILL),
      CLREPRO_SIGNAL(SIGTRAP), CLREPRO_SIGNAL(SIGABRT),   CLREPRO_SIGNAL(SIGBUS),  CLREPRO_SIGNAL(SIGFPE),
      CLREPRO_SIGNAL(SIGKILL), CLREPRO_SIGNAL(SIGUSR1),   CLREPRO_SIGNAL(SIGSEGV), CLREPRO_SIGNAL(SIGUSR2),
      CLREPRO_SIGNAL(SIGPIPE), CLREPRO_SIGNAL(SIGALRM),   CLREPRO_SIGNAL(SIGTERM), CLREPRO_SIGNAL(SIGXCPU),
      CLREPRO_SIGNAL(SIGXFSZ), CLREPRO_SIGNAL(SIGVTALRM), CLREPRO_SIGNAL(SIGPROF), CLREPRO_SIGNAL(SIGPOLL),
      CLREPRO_SIGNAL(SIGPWR),  CLREPRO_SIGNAL(SIGSYS)};
#undef CLREPRO_SIGNAL
  return kNames.contains(number) ? kNames.at(number) : "signal " + std::to_string(number);
}

Strings program_arguments(int count, const char* const* arguments) {
  return {arguments, arguments + count};
}

}  // namespace clrepro

#include "os/debugger.hpp"

#include <unistd.h>

#include <csignal>

#include "os/foreground_process.hpp"

namespace clrepro {
namespace {

/// Ctrl-C does nothing to this process. It takes a handler, since a child would inherit SIG_IGN.
class KeyboardLent {
 public:
  KeyboardLent() {
    struct sigaction nothing {};
    nothing.sa_handler = [](int) {};
    nothing.sa_flags = SA_RESTART;
    sigaction(SIGINT, &nothing, &before_);
  }
  KeyboardLent(const KeyboardLent&) = delete;
  KeyboardLent& operator=(const KeyboardLent&) = delete;
  ~KeyboardLent() { sigaction(SIGINT, &before_, nullptr); }

 private:
  struct sigaction before_ {};
};

}  // namespace

void stop_for_debugger(std::uint64_t seconds) {
  if (seconds == 0) std::raise(SIGTRAP);
  alarm(static_cast<unsigned>(seconds));
}

void run_interactively(Strings arguments, const Variables& variables, const std::function<void()>& meanwhile) {
  const KeyboardLent lent;
  ForegroundProcess program(std::move(arguments), variables, ForegroundProcess::Output::ours);
  while (!program.wait(0.05)) meanwhile();
  meanwhile();
}

}  // namespace clrepro

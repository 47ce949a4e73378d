#include "os/self_stacks.hpp"

#include <execinfo.h>
#include <sys/socket.h>
#include <unistd.h>

#include <sys/syscall.h>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <utility>

#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr std::array kFaultSignals{SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS};

std::array<struct sigaction, NSIG> displaced_handlers{};
std::atomic<bool> exit_is_intended = false;

void send_own_stack(StackReport::Reason reason, int number, const void* trampoline) {
  const int saved_errno = errno;
  std::array<void*, 96> found{};
  const auto count = static_cast<std::size_t>(backtrace(found.data(), static_cast<int>(found.size())));
  StackReport report{static_cast<std::int32_t>(syscall(SYS_gettid)), reason, number};
  for (std::size_t index = 1; index < count; ++index) {
    if (found[index] == trampoline) {
      report.count = 0;  // all so far were signal handlers
    } else if (report.count < report.addresses.size()) {
      report.addresses[report.count++] = reinterpret_cast<std::uintptr_t>(found[index]);
    }
  }
  if (send(kStackSocket, &report, sizeof report, MSG_NOSIGNAL) > 0 && reason != StackReport::Reason::asked) {
    // The supervisor needs this process alive to name the addresses.
    char acknowledgement = 0;
    while (recv(kStackSocket, &acknowledgement, 1, 0) < 0 && errno == EINTR) {
    }
  }
  errno = saved_errno;
}

void on_stack_request(int number) {
  send_own_stack(StackReport::Reason::asked, number, __builtin_return_address(0));
}

void on_fault(int number, siginfo_t* info, void* /*context*/) {
  send_own_stack(StackReport::Reason::fault, number, __builtin_return_address(0));
  // The displaced handler gets one turn: it may well hand the signal back to this one.
  const struct sigaction next = std::exchange(displaced_handlers[static_cast<std::size_t>(number)], {});
  sigaction(number, &next, nullptr);
  const bool recurs_on_return = info->si_code > 0 && number != SIGTRAP && number != SIGSYS;
  if (!recurs_on_return) raise(number);
}

void on_exit_call() {
  if (!exit_is_intended) send_own_stack(StackReport::Reason::exit, 0, nullptr);
}

bool prepare_reporting() {
  std::array<void*, 1> warm_up{};
  backtrace(warm_up.data(), 1);  // its first call loads a library, which a handler must not
  static std::array<char, 1 << 16> spare_stack;
  const stack_t alternate{spare_stack.data(), 0, spare_stack.size()};
  sigaltstack(&alternate, nullptr);
  std::atexit(on_exit_call);
  return std::signal(stack_request_signal(), on_stack_request) != SIG_ERR;
}

}  // namespace

bool is_fault_signal(int number) {
  return has(kFaultSignals, number);
}

int stack_request_signal() {
  return SIGRTMIN + 7;
}

void install_stack_reporters() {
  [[maybe_unused]] static const bool prepared = prepare_reporting();
  struct sigaction ours {};
  ours.sa_sigaction = on_fault;
  ours.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : kFaultSignals) {
    struct sigaction before {};
    sigaction(number, &ours, &before);
    if (before.sa_sigaction != on_fault) displaced_handlers[static_cast<std::size_t>(number)] = before;
  }
}

void stop_reporting_exit() {
  exit_is_intended = true;
}

}  // namespace clrepro

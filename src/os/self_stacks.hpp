#pragma once

#include <array>
#include <cstdint>

namespace clrepro {

// Where ptrace is denied, a supervised process sends its own stacks from signal handlers.

/// The socket in the supervised process that carries StackReports out and acknowledgements in.
constexpr int kStackSocket = 5;

struct StackReport {
  enum class Reason : std::int32_t { asked, fault, exit };

  std::int32_t thread = 0;
  Reason reason = Reason::asked;
  std::int32_t signal = 0;
  std::uint32_t count = 0;
  std::array<std::uint64_t, 64> addresses{};
};

/// The signals by which a program crashes.
bool is_fault_signal(int number);
/// The signal that asks a thread for a StackReport.
int stack_request_signal();

/// Puts the reporting handlers in front of whatever is installed. Call it again after foreign code has run.
void install_stack_reporters();
/// The exit that follows is intended, and needs no report.
void stop_reporting_exit();

}  // namespace clrepro

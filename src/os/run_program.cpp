#include "os/child.hpp"
#include "os/clock.hpp"
#include "os/process.hpp"

namespace clrepro {

ProgramResult run_program(Command command, double timeout_seconds) {
  constexpr std::size_t kOutputLimit = 64 << 20;
  Child child({.command = std::move(command), .outputs = {{{1}, kOutputLimit}, {{2}, kOutputLimit}}});
  const bool timed_out = !child.wait(deadline_in(timeout_seconds));
  return {child.finish().status, timed_out, child.take_output(0), child.take_output(1)};
}

}  // namespace clrepro

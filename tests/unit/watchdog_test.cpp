#include "core/judge/watchdog.hpp"

#include <doctest/doctest.h>

#include "fake_worker.hpp"

namespace clrepro {
namespace {

const Properties kGpu{{"CL_DEVICE_TYPE", "GPU"}};

Run run_with(Exchange round, double seconds, const Properties& device) {
  round.longest_call_seconds = seconds;
  return FakeDriver{.rounds = {round}, .device = device}.run(launch_case());
}

CheckReport check_of_long_kernel() {
  CheckReport check;
  check.launch_seconds = 3;
  return check;
}

TEST_CASE("a long kernel that a GPU's watchdog may have ended proves nothing") {
  const Properties headless{{"CL_DEVICE_TYPE", "GPU"}, {"CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", "false"}};
  const CheckReport long_kernel = check_of_long_kernel();
  const CheckReport short_kernel;
  const Exchange wrong = returns({1, 2, 0});
  const Exchange reset = refuses("clFinish", CL_INVALID_COMMAND_QUEUE);
  for (const Exchange& round : {wrong, reset, crashes_in("clFinish")}) {
    CHECK(doubt_of_watchdog(run_with(round, 2.1, kGpu), &long_kernel));
    // Such a kernel was miscompiled, if it ran for so long.
    CHECK_FALSE(doubt_of_watchdog(run_with(round, 2.1, kGpu), &short_kernel));
    CHECK_FALSE(run_with(round, 2.1, headless).long_call_seconds);
    CHECK_FALSE(run_with(round, 2.1, {{"CL_DEVICE_TYPE", "CPU"}}).long_call_seconds);
  }
  CHECK_FALSE(doubt_of_watchdog(run_with(wrong, 0.1, kGpu), &long_kernel));
  CHECK_FALSE(run_with(returns({1, 2, 3}), 2.1, kGpu).long_call_seconds);
  // As in a record without times.
  CHECK(doubt_of_watchdog(run_with(reset, 0, kGpu), &long_kernel));
}

TEST_CASE("only a slower build of a kernel that always fails can rule the watchdog out") {
  const Variant variant = launch_case().variants[0];
  const CheckReport long_kernel = check_of_long_kernel();
  Run run = run_with(returns({1, 2, 0}), 2.14, kGpu);
  const Variant control = watchdog_control(variant, run, long_kernel).value();
  CHECK(control.program.options.ends_with("-cl-opt-disable"));
  CHECK_FALSE(watchdog_control(control, run, long_kernel));
  CHECK_FALSE(watchdog_control(variant, run, CheckReport{}));

  Run near_the_limit = run;
  ++near_the_limit.rounds;
  CHECK_FALSE(watchdog_control(variant, near_the_limit, long_kernel));

  REQUIRE(run.notes.size() == 1);
  forget_long_call(run);
  CHECK(run.notes.empty());
  CHECK_FALSE(doubt_of_watchdog(run, &long_kernel));
}

}  // namespace
}  // namespace clrepro

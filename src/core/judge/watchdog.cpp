#include "core/judge/watchdog.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <cmath>

#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr double kShortestWatchdogSeconds = 0.5;
constexpr double kUsualWatchdogSeconds = 2;
/// No GPU takes this many times as long as the checker, which runs one work-item at a time.
constexpr double kSlowestGpu = 100;
constexpr const char* kWatchdogAdvice = "Try a shorter kernel, or turn the watchdog off (TdrDelay on Windows)";

/// Only NVIDIA's driver tells when there is none.
bool may_have_watchdog(const DeviceIdentity& device, const Properties& properties) {
  return device.type == "GPU" && value_of(properties, "CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV") != "false";
}

bool has_error_of_a_reset(const Run& run) {
  constexpr std::int32_t kNvidiaLaunchFailure = -9999;
  constexpr std::int32_t kLevelZeroDeviceLost = 0x70000001;
  if (run.outcome != Outcome::api_error || !run.failure) return false;
  const bool is_after_setup = run.failure->site.step || run.failure->site.stage == Stage::read;
  return is_after_setup &&
         has(std::array{CL_OUT_OF_RESOURCES, CL_INVALID_COMMAND_QUEUE, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST,
                        CL_DEVICE_NOT_AVAILABLE, kNvidiaLaunchFailure, kLevelZeroDeviceLost},
             run.failure->error);
}

bool is_surely_shorter(const CheckReport* check, double seconds) {
  if (check == nullptr || !check->is_whole() || check->groups_checked < check->groups_total) return false;
  return kSlowestGpu * check->launch_seconds < seconds;
}

std::string note_of_long_call(double seconds) {
  return fmt::format("one call took {:.1f} s, so the GPU's watchdog may have ended a kernel", seconds);
}

}  // namespace

void note_long_call(Run& run, const Device& device, double seconds) {
  const bool may_be_ended = has(std::array{Outcome::mismatch, Outcome::api_error, Outcome::crash}, run.outcome);
  if (!may_be_ended || seconds < kShortestWatchdogSeconds) return;
  if (!may_have_watchdog(device.identity, device.properties)) return;
  run.long_call_seconds = std::round(seconds * 10) / 10;
  run.notes.push_back(note_of_long_call(*run.long_call_seconds));
}

std::optional<Variant> watchdog_control(const Variant& variant, const Run& tested, const CheckReport& check) {
  if (!tested.long_call_seconds || is_surely_shorter(&check, *tested.long_call_seconds)) return std::nullopt;
  // A kernel that is near the watchdog's limit passes in some rounds, with any options.
  if (tested.failures < tested.rounds || contains(variant.program.options, "-cl-opt-disable")) return std::nullopt;
  Variant control = variant;
  control.program.options += " -cl-opt-disable";
  return control;
}

void forget_long_call(Run& run) {
  if (run.long_call_seconds) std::erase(run.notes, note_of_long_call(*run.long_call_seconds));
  run.long_call_seconds.reset();
}

std::optional<std::string> doubt_of_watchdog(const Run& tested, const CheckReport* check) {
  if (tested.long_call_seconds) {
    if (is_surely_shorter(check, *tested.long_call_seconds)) return std::nullopt;
    return fmt::format(
        "the kernel is long (one call took {:.1f} s), so the GPU's watchdog may have ended it. That is not a driver "
        "bug. {}",
        *tested.long_call_seconds, kWatchdogAdvice);
  }
  // repro.c and older releases record no times.
  if (!may_have_watchdog(tested.device, tested.environment.section("device"))) return std::nullopt;
  if (!has_error_of_a_reset(tested) || check == nullptr) return std::nullopt;
  if (kSlowestGpu * check->launch_seconds < kUsualWatchdogSeconds) return std::nullopt;
  return fmt::format(
      "the kernel is long, and a GPU gives this error when its watchdog ends a kernel. That is not a "
      "driver bug. {}",
      kWatchdogAdvice);
}

}  // namespace clrepro

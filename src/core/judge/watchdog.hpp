#pragma once

#include "core/model/device.hpp"

namespace clrepro {

// An operating system resets a GPU that one kernel holds for too long: Windows after 2 seconds, and some Linux drivers
// after half a second. The program then sees an error, a crash, or results that were never written. That is no bug.

/// Records a long call of the round that has just failed, if the device may have such a watchdog.
void note_long_call(Run& run, const Device& device, double seconds);

/// The same launches, built so that they take no less time. A device that passes them in every round lets the
/// kernels finish. Nothing when that would not settle the doubt.
std::optional<Variant> watchdog_control(const Variant& variant, const Run& tested, const CheckReport& check);
/// For a run whose control has passed.
void forget_long_call(Run& run);

/// Why the failure may be the watchdog's doing, with what to try. Nothing when that is ruled out, as when `check`
/// shows that the kernels are short. `check` may be null.
std::optional<std::string> doubt_of_watchdog(const Run& tested, const CheckReport* check);

}  // namespace clrepro

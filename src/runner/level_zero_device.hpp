#pragma once

#include <optional>
#include <string>

#include "case/case.hpp"
#include "runner/device.hpp"

namespace clrepro {

/// Gives a device that Level Zero listed its identity, and its limits under OpenCL's names.
void interpret_level_zero_device(Device& device);

/// Why a variant cannot go through Level Zero, or through this device of it, beyond the limits that both APIs have.
std::optional<std::string> refusal_by_level_zero(const Variant& variant, const Device& device);

}  // namespace clrepro

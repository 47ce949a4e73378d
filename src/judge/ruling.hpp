#pragma once

#include <vector>

#include "model/run.hpp"

namespace clrepro {

/// Sets the verdict and its reason, from the findings that `triage` holds and the runs on the other devices.
void rule_on(Triage& triage, const Variant& variant, const Run& suspect, const std::vector<Run>& references);

/// Two versions of one driver are not independent.
bool are_independent(const DeviceIdentity& left, const DeviceIdentity& right);

}  // namespace clrepro

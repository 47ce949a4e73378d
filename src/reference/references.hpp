#pragma once

#include <vector>

#include "runner/runner.hpp"

namespace clrepro {

/// Where second opinions come from. With neither, all installed drivers and Oclgrind are asked.
struct References {
  Strings devices;
  Strings icds;

  bool are_named() const { return !devices.empty() || !icds.empty(); }
};

/// The devices that they name, but for the one under test.
std::vector<Device> reference_devices(Runner& runner, const References& references, const DeviceIdentity& tested);

}  // namespace clrepro

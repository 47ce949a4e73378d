#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "protocol/messages.hpp"
#include "runner/driver.hpp"

namespace clrepro {

struct Device {
  Driver driver;
  std::size_t platform_index = 0;  ///< within its own driver, so they do not depend on what else is installed
  std::size_t device_index = 0;
  DeviceIdentity identity;
  Properties platform;
  Properties properties;
  std::string loader_path;
  Properties loader;
  /// For a driver that crashed or hung before it named a device: the result of any run on it.
  std::optional<Run> listing_failure;
  /// What a Level Zero device said. Its `properties` are then the same limits under OpenCL's names, for checking cases.
  Properties level_zero_properties;

  const Properties& recorded_properties() const {
    return driver.api == Api::level_zero ? level_zero_properties : properties;
  }

  bool is_gpu() const { return identity.type == "GPU"; }
  bool has_extension(const std::string& name) const;
  /// Nothing when the driver did not say.
  std::optional<std::uint64_t> limit(const std::string& property) const;
};

/// A driver, or one of its platforms, that offers no device.
struct DriverProblem {
  Driver driver;
  std::string reason;
  std::optional<Run> failure;  ///< when it crashed or hung
};

struct Survey {
  std::vector<Device> devices;
  std::vector<DriverProblem> problems;
};

/// Adds what one driver answered to a survey. A library that is in it already is passed over.
void add_inventory(Survey& survey, const Driver& driver, const Inventory& inventory, const std::string& driver_errors);

/// The devices that `--device` texts name; with none, the one most like `wanted`, else the first GPU, else the first.
/// A text that matches none or several is a UserError; having no device at all is a CannotRunError.
/// Only a number reaches a device of another API than `api`.
std::vector<Device> choose_devices(const Survey& survey, const Strings& texts, const DeviceIdentity* wanted = nullptr,
                                   Api api = Api::opencl);

}  // namespace clrepro

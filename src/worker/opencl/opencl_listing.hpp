#pragma once

#include <string>
#include <vector>

#include "util/version.hpp"
#include "worker/channel.hpp"
#include "worker/opencl/opencl.hpp"

namespace clrepro {

struct OpenClDevice {
  cl_platform_id platform = nullptr;
  cl_device_id handle = nullptr;
  Version version;
};

struct LoadedDriver {
  Inventory inventory;
  std::vector<std::vector<OpenClDevice>> devices;  ///< by platform, as in the inventory
};

/// Loads the one driver that the loader has been pointed at, and asks it about itself.
LoadedDriver load_opencl_driver(Channel& channel, const std::string& library);

}  // namespace clrepro

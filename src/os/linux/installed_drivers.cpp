#include "os/installed_drivers.hpp"

#include "os/files.hpp"
#include "os/platform.hpp"
#include "os/process.hpp"

namespace clrepro {

std::string chosen_vendors() {
  const std::string vendors = variable("OCL_ICD_VENDORS");
  return vendors.empty() ? variable("OPENCL_VENDOR_PATH") : vendors;
}

Strings registered_drivers() {
  Strings places = split(variable("OCL_ICD_FILENAMES"), kPathListSeparator);
  if (!chosen_vendors().empty()) {
    places.push_back(chosen_vendors());
  } else if (is_folder("/etc/OpenCL/vendors")) {
    places.emplace_back("/etc/OpenCL/vendors");
  }
  return places;
}

Strings unregistered_driver_names() {
  // Who chooses the vendors wants to be rid of the installed drivers.
  return chosen_vendors().empty() ? Strings{"libOpenCL.so.1", "libOpenCL.so"} : Strings{};
}

}  // namespace clrepro

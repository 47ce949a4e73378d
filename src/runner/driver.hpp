#pragma once

#include <string>
#include <vector>

#include "os/process.hpp"
#include "result/api.hpp"

namespace clrepro {

/// An installable client driver, not yet loaded.
struct Driver {
  std::string origin;   ///< the .icd file or the path that named it
  std::string library;  ///< as it goes to dlopen; empty when the .icd file names none
  Variables variables;  ///< for its workers, on top of the user's
  Api api = Api::opencl;
  bool may_be_absent = false;  ///< it is only a name that is tried
};

/// The drivers that `paths` name: libraries, .icd files or folders of them. Without paths, those that an application
/// would get, by the loader's variables or else from /etc/OpenCL/vendors.
std::vector<Driver> find_drivers(const Strings& paths);

/// The same for Level Zero, where `paths` are libraries. Without paths, those in ZE_ENABLE_ALT_DRIVERS, or else those
/// that the loader would try.
std::vector<Driver> find_level_zero_drivers(const Strings& paths);
/// What `devices` numbers: the drivers of both APIs, or those of `api` that `paths` name.
std::vector<Driver> find_listed_drivers(const Strings& paths, Api api);

/// Whether a variable of this name can change what a driver does, and so belongs in the record.
bool is_driver_variable(const std::string& name);

/// The environment of a worker that is to see only the driver listed in `scratch`/vendors.
Variables worker_variables(const fs::path& scratch, bool keep_caches);

}  // namespace clrepro

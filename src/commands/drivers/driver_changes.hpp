#pragma once

#include <functional>
#include <string>
#include <vector>

#include "device/added_drivers.hpp"

namespace clrepro {

// Adding and removing drivers. Each change is whole or not made, whatever stops it.

struct ChangeListener {
  std::function<void(const std::string&)> on_notice;  ///< the sizes, before anything is downloaded
  std::function<void(const std::string&)> on_progress;
};

/// Installs from conda-forge those of these names, such as "pocl@6.0", that are not there yet. Returns them all.
std::vector<AddedDriver> install_drivers(const Strings& names, const ChangeListener& listener);

/// Installs clang and LLVM for the checker, unless they have been added.
CheckerTools install_checker_tools(const ChangeListener& listener);
CheckerTools remove_checker_tools();

/// The names of the versions that `versions --fetch` tries.
Strings versions_worth_trying(const std::string& family);

/// Gives a name to a library, .icd file or vendors folder, which stays where it is.
AddedDriver add_own_build(const std::string& name, const std::string& path);

/// Only by its whole name. Of a build of one's own, only the name goes.
AddedDriver remove_driver(const std::string& name);

}  // namespace clrepro

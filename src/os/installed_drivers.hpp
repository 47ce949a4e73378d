#pragma once

#include "util/text.hpp"

namespace clrepro {

/// What the user's variables tell the loader to read in place of the installed drivers; empty when they say nothing.
std::string chosen_vendors();
/// The libraries, .icd files and folders of them that the system's OpenCL loader would read.
Strings registered_drivers();
/// The names under which a vendor may have installed a whole OpenCL library, with no loader before it.
Strings unregistered_driver_names();

}  // namespace clrepro

#pragma once

#include <string>

#include "os/files.hpp"

namespace clrepro {

/// "NAME VERSION (MANAGER)" of the conda, dpkg, rpm or pacman package that holds a file; empty when none does.
std::string owning_package(const fs::path& file);

}  // namespace clrepro

#pragma once

#include <string>

#include "util/blob.hpp"

namespace clrepro {

/// The first that Windows would take for a device, a stream, or another of these files. Empty when there is none.
std::string name_that_windows_misreads(const FileTree& files);

}  // namespace clrepro

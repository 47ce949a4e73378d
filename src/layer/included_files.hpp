#pragma once

#include "protocol/journal.hpp"

namespace clrepro::layer {

/// Reads the headers that a build may include, now, for an application may delete them afterwards.
/// Conditions are not evaluated, since they differ from device to device.
std::vector<SeenFolder> read_included_files(const BuildRecord& build);

}  // namespace clrepro::layer

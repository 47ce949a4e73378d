#pragma once

#include <map>

#include "os/process.hpp"

namespace clrepro {

/// From the child's number to ours.
using Descriptors = std::map<int, int>;

enum class Placement {
  own_group,   ///< all that it starts can be ended together; it gets no other descriptor, and stdin is empty
  foreground,  ///< as a shell starts it: found on PATH, with our group, descriptors and signal settings
};

/// Every process is started here. Returns its id, or throws a std::system_error.
int spawn(const Command& command, const Descriptors& descriptors, Placement placement);

}  // namespace clrepro

#pragma once

#include <vector>

#include "os/windows/win32.hpp"
#include "util/stack.hpp"

namespace clrepro {

/// The frames of each of these stopped threads of another process.
std::vector<std::vector<Frame>> walk_stacks(HANDLE process, const std::vector<HANDLE>& threads);

}  // namespace clrepro

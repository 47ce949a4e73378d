#pragma once

#ifdef _WIN32
#include "util/windows/path.hpp"
#else
#include <filesystem>

namespace clrepro {
namespace fs = std::filesystem;
}
#endif

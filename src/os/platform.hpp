#pragma once

#include "util/text.hpp"

namespace clrepro {

#ifdef _WIN32
constexpr bool kIsWindows = true;
#else
constexpr bool kIsWindows = false;
#endif

constexpr const char* kProgramEnding = kIsWindows ? ".exe" : "";
/// Between the entries of a variable such as PATH.
constexpr const char* kPathListSeparator = kIsWindows ? ";" : ":";

/// In UTF-8, which those of `main` are not on Windows.
Strings program_arguments(int count, const char* const* arguments);

}  // namespace clrepro

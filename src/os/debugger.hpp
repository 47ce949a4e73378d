#pragma once

#include <cstdint>
#include <functional>

#include "os/process.hpp"

namespace clrepro {

/// Raises SIGTRAP now, or has SIGALRM come after these seconds.
void stop_for_debugger(std::uint64_t seconds);

/// Runs a program that has its own use for Ctrl-C, on our terminal. `meanwhile` is called every moment, and at the end.
void run_interactively(Strings arguments, const Variables& variables, const std::function<void()>& meanwhile);

}  // namespace clrepro

#pragma once

#include <CLI/CLI.hpp>

#include "cli/console.hpp"

namespace clrepro {

/// For a command that reads a case or a bundle.
void add_reading_limits(CLI::App& command);
/// For one that also runs or compiles it.
void add_sandbox_options(CLI::App& command, Console& console);

}  // namespace clrepro

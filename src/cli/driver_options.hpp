#pragma once

#include <CLI/CLI.hpp>

#include "cli/console.hpp"
#include "commands/drivers/driver_changes.hpp"

namespace clrepro {

/// --driver NAME, which adds that driver's path to `icds`. It must follow --icd, which sets the list.
void add_driver_option(CLI::App& command, Strings& icds);

/// Tells the console what is being installed.
ChangeListener change_listener(Console& console);

}  // namespace clrepro

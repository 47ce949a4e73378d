#pragma once

#include "os/process.hpp"

namespace clrepro {

/// Runs a program for a process that is itself supervised, and waits for it. The program stays in our process group
/// and sandbox, so it ends with us and needs no time limit. What it prints goes to the file `log`.
ExitStatus run_subprogram(Strings arguments, const fs::path& log);

}  // namespace clrepro

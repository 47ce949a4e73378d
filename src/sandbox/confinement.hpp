#pragma once

#include "os/process.hpp"

namespace clrepro {

/// The command, to be run in the sandbox. It writes only below `scratch`, and reads the system and what belongs to
/// `software`: the library or program that it is there to run. Of the user's variables it keeps those of drivers.
Command confined(Command command, const fs::path& scratch, const std::string& software);

}  // namespace clrepro

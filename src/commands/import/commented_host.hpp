#pragma once

#include <string>

#include "commands/import/launch_guess.hpp"

namespace clrepro {

/// A host.json for a person to go on with. `about` gives the description, and `program` that key.
std::string commented_host(const Case& about, const Program& program, const HostGuess& host);

/// The guesses for all these kernels, launched one after another.
HostGuess guess_host(const std::vector<KernelSignature>& kernels, const Sizes& global, const Sizes& local);

/// The build options that OpenCL C needs for the built-ins that it uses.
std::string needed_options(std::string_view source);

}  // namespace clrepro

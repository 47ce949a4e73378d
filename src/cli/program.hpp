#pragma once

namespace clrepro {

/// The whole program. This is the one place where exceptions become messages and exit codes.
int run_command_line(int argc, const char* const* argv);

}  // namespace clrepro

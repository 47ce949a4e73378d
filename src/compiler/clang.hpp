#pragma once

#include <optional>
#include <string>

#include "compiler/compiler_input.hpp"

namespace clrepro {

struct Clang {
  fs::path path;
  std::string version;  ///< "15.0.6"
  std::uint64_t major = 0;
};

/// Every clang on PATH, by number from the newest, and then the one without; or only the one in CLREPRO_CLANG.
std::vector<fs::path> clang_programs();
/// Nothing when it does not tell its version.
std::optional<Clang> describe_clang(const fs::path& path);

/// What a driver would define, and a stand-alone clang does not.
std::string clang_preamble(const Program& program);
/// The start of a command that compiles OpenCL C. The caller adds the target and the output.
Strings clang_command(const Clang& clang, const Case& subject, const Program& program, const CompilerInput& input);

}  // namespace clrepro

#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace clrepro {

// Where this process is, for code that runs inside another program.

/// An address as its file's debug information knows it.
struct CodePlace {
  std::string module;
  std::uint64_t address = 0;
};

struct SourceLine {
  std::string file;
  std::size_t line = 0;

  bool operator==(const SourceLine&) const = default;
};

/// Inside the calls that the calling thread is in, the innermost first.
std::vector<const void*> calling_addresses(std::size_t most);
/// The module is empty for code that was made at run time.
CodePlace place_of(const void* address);
/// The innermost line outside installed packages, if Python 3.9 or later runs the calling thread. It takes Python's
/// lock.
std::optional<SourceLine> calling_python_line();

}  // namespace clrepro

#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace clrepro {

struct Frame {
  std::string module;        ///< the file's path; empty for code generated at run time
  std::uint64_t offset = 0;  ///< in the module, so the same from run to run
  std::string symbol;        ///< demangled; empty when the module has none there
  std::string source;        ///< "file:line", when there is debug information
};

struct ThreadStack {
  std::string name;
  bool faulted = false;
  std::vector<Frame> frames;  ///< innermost first
};

using Stacks = std::vector<ThreadStack>;

}  // namespace clrepro

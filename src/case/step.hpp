#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "case/memory.hpp"

namespace clrepro {

struct MemoryArgument {
  std::string name;
};

struct NullArgument {};

struct LocalArgument {
  std::size_t bytes = 0;
};

struct ValueArgument {
  std::optional<ElementType> type;  ///< none for a struct
  std::string bytes;                ///< as the kernel gets them, padding included
};

struct SamplerArgument {
  bool normalized = false;
  std::uint32_t addressing = 0;
  std::uint32_t filter = 0;
};

using Argument = std::variant<MemoryArgument, NullArgument, LocalArgument, ValueArgument, SamplerArgument>;

struct Launch {
  std::string kernel;
  Sizes global;
  Sizes local;   ///< empty: the driver chooses
  Sizes offset;  ///< empty: none
  std::vector<Argument> arguments;
};

struct Write {
  std::string memory;
  std::size_t offset = 0;  ///< in elements
  std::size_t lane_count = 0;
  Data data;
};

struct Fill {
  std::string memory;
  std::size_t offset = 0;  ///< in elements, as is the count
  std::size_t count = 0;
  std::string pattern;  ///< one element, padding included
};

struct Copy {
  std::string from;
  std::string to;
  std::size_t from_offset = 0;  ///< all three in elements of the source
  std::size_t to_offset = 0;
  std::size_t count = 0;
};

using Action = std::variant<Launch, Write, Fill, Copy>;

/// One thing the host does, in order. A step knows its line so that a failure can point at it.
struct Step {
  Action action;
  bool finish = true;
  std::size_t line = 0;

  const Launch* launch() const { return std::get_if<Launch>(&action); }
};

/// "launch of sum", "copy from a to b".
std::string describe(const Step& step);
/// Each kernel that is launched, once, in order of first use.
Strings kernel_names(const std::vector<Step>& steps);
bool passes_memory(const Launch& launch, const std::string& name);
long double local_argument_bytes(const Launch& launch);

}  // namespace clrepro

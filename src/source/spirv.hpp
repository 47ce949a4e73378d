#pragma once

#include <optional>
#include <string_view>

#include "util/version.hpp"

namespace clrepro {

/// What a SPIR-V module says that it needs.
struct SpirvModule {
  Version version;
  bool uses_double = false;
  bool uses_half = false;
};

/// Nothing when the bytes are not SPIR-V. The module is not validated: a driver may be the one to refuse it.
std::optional<SpirvModule> describe_spirv(std::string_view bytes);

}  // namespace clrepro

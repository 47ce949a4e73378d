#include "source/spirv.hpp"

#include <fmt/format.h>

#include "model/element_type.hpp"

namespace clrepro {

std::optional<SpirvModule> describe_spirv(std::string_view bytes) {
  constexpr Lane kMagic = 0x07230203;
  constexpr Lane kOpCapability = 0x00020011;
  constexpr Lane kFloat16 = 9;
  constexpr Lane kFloat64 = 10;
  constexpr std::size_t kHeaderWords = 5;

  const LaneView words(Scalar::u32, bytes);
  if (bytes.size() % 4 != 0 || words.size() < kHeaderWords || words[0] != kMagic) return std::nullopt;
  SpirvModule module{version_in(fmt::format("{}.{}", words[1] >> 16U & 0xFFU, words[1] >> 8U & 0xFFU))};
  // Capabilities come first in a module.
  for (std::size_t at = kHeaderWords; at + 1 < words.size() && words[at] == kOpCapability; at += 2) {
    module.uses_half |= words[at + 1] == kFloat16;
    module.uses_double |= words[at + 1] == kFloat64;
  }
  return module;
}

}  // namespace clrepro

#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "format/npy.hpp"

namespace clrepro {

/// The stored values, row by row from the top: no gamma is applied, and nothing is scaled.
struct Picture {
  NumpyArray samples;
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t channels = 0;
  std::uint32_t brightest = 0;
};

/// A palette's entries take the place of its indices. More than `most_bytes` of samples are refused.
Picture read_png(std::string_view bytes, const std::string& name, std::uint64_t most_bytes);
/// PGM and PPM, in binary or as text.
Picture read_netpbm(std::string_view bytes, const std::string& name);

}  // namespace clrepro

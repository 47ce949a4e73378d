#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace clrepro {

/// The parts of a dotted version, without trailing zeros, so that `<` orders versions.
using Version = std::vector<std::uint64_t>;

/// The first dotted number in `text`: {1, 2} from "OpenCL C 1.2 PoCL". Empty when there is none.
Version version_in(std::string_view text);

}  // namespace clrepro

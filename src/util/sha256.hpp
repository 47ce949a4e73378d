#pragma once

#include <string>
#include <string_view>

namespace clrepro {

/// The digest in lower-case hex.
std::string sha256(std::string_view bytes);

}  // namespace clrepro

#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace clrepro {

/// The digest in lower-case hex.
std::string sha256(std::string_view bytes);
/// The same for what `next_piece` gives until it gives nothing.
std::string sha256_of_pieces(const std::function<std::string_view()>& next_piece);

}  // namespace clrepro

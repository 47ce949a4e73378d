#include "util/sha256.hpp"

// The EVP calls would first load OpenSSL's providers and its configuration, which takes longer than a small bundle
// does.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>
#include <stdexcept>
#include <utility>

#include "util/text.hpp"

namespace clrepro {

std::string sha256(std::string_view bytes) {
  return sha256_of_pieces([&] { return std::exchange(bytes, {}); });
}

std::string sha256_of_pieces(const std::function<std::string_view()>& next_piece) {
  const auto require = [](int result) {
    if (result != 1) throw std::runtime_error("cannot compute SHA-256: OpenSSL refused");
  };
  SHA256_CTX state;
  require(SHA256_Init(&state));
  for (std::string_view piece = next_piece(); !piece.empty(); piece = next_piece())
    require(SHA256_Update(&state, piece.data(), piece.size()));
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  require(SHA256_Final(digest.data(), &state));
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace clrepro

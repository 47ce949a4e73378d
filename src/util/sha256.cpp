#include "util/sha256.hpp"

// The EVP calls would first load OpenSSL's providers and its configuration, which takes longer than a small bundle
// does.
#define OPENSSL_SUPPRESS_DEPRECATED
#include <openssl/sha.h>

#include <array>
#include <stdexcept>

#include "util/text.hpp"

namespace clrepro {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256_CTX state;
  if (SHA256_Init(&state) != 1 || SHA256_Update(&state, bytes.data(), bytes.size()) != 1 ||
      SHA256_Final(digest.data(), &state) != 1)
    throw std::runtime_error("cannot compute SHA-256: OpenSSL refused");
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace clrepro

#include "util/sha256.hpp"

#include <openssl/evp.h>

#include <array>
#include <stdexcept>

#include "util/text.hpp"

namespace clrepro {

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, 32> digest{};
  if (EVP_Digest(bytes.data(), bytes.size(), digest.data(), nullptr, EVP_sha256(), nullptr) != 1)
    throw std::runtime_error("cannot compute SHA-256: OpenSSL refused");
  return to_hex({reinterpret_cast<const char*>(digest.data()), digest.size()});
}

}  // namespace clrepro

#include "os/large_bytes.hpp"

#include <sys/mman.h>

#include <memory>

namespace clrepro {

std::string filled_bytes(std::size_t size, char fill) {
  constexpr std::size_t kHugePage = 2 << 20;
  std::string bytes;
  bytes.reserve(size);
  void* start = bytes.data();
  std::size_t room = size;
  if (std::align(kHugePage, kHugePage, start, room) != nullptr)
    madvise(start, room / kHugePage * kHugePage, MADV_HUGEPAGE);
  bytes.resize(size, fill);
  return bytes;
}

}  // namespace clrepro

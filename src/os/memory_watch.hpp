#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"

namespace clrepro {

/// Notices that this process touches some of its own memory, and lets it go on. Pages that lie wholly inside are
/// protected. Beside them, the processor's few watchpoints cover single words, for the calling thread only. One thread
/// at a time may make or destroy one.
class MemoryWatch {
 public:
  explicit MemoryWatch(std::string_view bytes);
  MemoryWatch(const MemoryWatch&) = delete;
  MemoryWatch& operator=(const MemoryWatch&) = delete;
  ~MemoryWatch();

  /// False when the system allows neither way.
  bool is_armed() const { return guard_ != nullptr || !watchpoints_.empty(); }
  /// The instruction that touched it; null when none did.
  const void* toucher() const;
  /// Leaves the watchpoints to later watches, but for the first.
  void narrow();

  struct PageGuard;

 private:
  struct Watchpoint {
    Descriptor event;
    std::shared_ptr<void> samples;
    bool is_near_start = false;
  };

  void watch_word(std::string_view bytes, std::size_t offset);

  PageGuard* guard_ = nullptr;
  std::vector<Watchpoint> watchpoints_;
  const void* earlier_toucher_ = nullptr;
};

/// Nothing when the memory has been given back to the system.
std::optional<std::uint64_t> hash_if_mapped(std::string_view bytes);

}  // namespace clrepro

#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

namespace clrepro {

/// Immutable bytes with shared ownership: cheap to copy and to slice, whether on the heap or mapped from a file.
class Blob {
 public:
  Blob() = default;
  explicit Blob(std::string bytes) {
    auto owned = std::make_shared<const std::string>(std::move(bytes));
    bytes_ = *owned;
    owner_ = std::move(owned);
  }
  Blob(std::shared_ptr<const void> owner, std::string_view bytes) : owner_(std::move(owner)), bytes_(bytes) {}

  std::string_view view() const { return bytes_; }
  std::string text() const { return std::string(bytes_); }
  const char* data() const { return bytes_.data(); }
  std::size_t size() const { return bytes_.size(); }
  bool empty() const { return bytes_.empty(); }
  Blob slice(std::size_t offset, std::size_t size = std::string_view::npos) const {
    return {owner_, bytes_.substr(offset, size)};
  }
  bool operator==(const Blob& other) const { return bytes_ == other.bytes_; }

 private:
  std::shared_ptr<const void> owner_;
  std::string_view bytes_;
};

/// Files by relative path, with `/` between folders.
using FileTree = std::map<std::string, Blob>;

}  // namespace clrepro

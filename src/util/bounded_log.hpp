#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace clrepro {

/// Collects a stream of any length in bounded memory, keeping its start and its end.
class BoundedLog {
 public:
  explicit BoundedLog(std::size_t limit) : half_(limit / 2) {}

  void append(std::string_view bytes);
  /// What was collected, with a line that marks any gap. The log is then empty.
  std::string take();

 private:
  std::size_t half_;
  std::string head_;
  std::string tail_;
  std::size_t dropped_ = 0;
};

}  // namespace clrepro

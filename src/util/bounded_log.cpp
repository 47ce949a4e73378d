#include "util/bounded_log.hpp"

#include <algorithm>
#include <utility>

namespace clrepro {

void BoundedLog::append(std::string_view bytes) {
  const std::size_t room = std::min(bytes.size(), half_ - head_.size());
  head_.append(bytes.substr(0, room));
  tail_.append(bytes.substr(room));
  if (tail_.size() > 2 * half_) {
    dropped_ += tail_.size() - half_;
    tail_.erase(0, tail_.size() - half_);
  }
}

std::string BoundedLog::take() {
  std::string text = std::exchange(head_, {});
  if (dropped_ > 0) text += "\n[" + std::to_string(std::exchange(dropped_, 0)) + " bytes left out]\n";
  return std::move(text) + std::exchange(tail_, {});
}

}  // namespace clrepro

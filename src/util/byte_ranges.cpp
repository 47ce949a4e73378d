#include "util/byte_ranges.hpp"

#include <algorithm>

namespace clrepro {

ByteRanges intersection(const ByteRanges& left, const ByteRanges& right) {
  ByteRanges common;
  for (auto one = left.begin(), other = right.begin(); one != left.end() && other != right.end();) {
    if (one->overlaps(*other)) common.push_back({std::max(one->start, other->start), std::min(one->end, other->end)});
    ++(one->end < other->end ? one : other);
  }
  return common;
}

ByteRanges without(const ByteRanges& ranges, const ByteRanges& removed) {
  ByteRanges kept{{0, UINT64_MAX}};
  for (const ByteRange& range : removed) {
    if (range.empty()) continue;
    kept.back().end = range.start;
    kept.push_back({range.end, UINT64_MAX});
  }
  return intersection(ranges, kept);
}

}  // namespace clrepro

#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <ranges>
#include <string_view>

namespace clrepro {

template <typename Range, typename Value>
bool has(const Range& range, const Value& value) {
  return std::find(std::begin(range), std::end(range), value) != std::end(range);
}

/// The first item whose `member` equals `value`, or null.
template <typename Range, typename Member, typename Value>
auto* find_by(Range& range, Member member, const Value& value) {
  const auto found =
      std::find_if(std::begin(range), std::end(range), [&](const auto& item) { return item.*member == value; });
  return found == std::end(range) ? nullptr : &*found;
}

/// For an enum whose names are listed in the order of its values.
template <typename Enum, std::size_t Count>
std::optional<Enum> enum_named(const std::array<std::string_view, Count>& names, std::string_view name) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end()) return std::nullopt;
  return static_cast<Enum>(found - names.begin());
}

}  // namespace clrepro

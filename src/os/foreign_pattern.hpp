#pragma once

#include <optional>
#include <string>

namespace clrepro {

/// As `matches_pattern`, for a pattern that a case brings. A few dozen characters can make the C library's matcher
/// crash, run for hours or take all memory, so it runs in a child with little of either. Nothing also when that fails.
std::optional<bool> matches_foreign_pattern(const std::string& text, const std::string& pattern);

}  // namespace clrepro

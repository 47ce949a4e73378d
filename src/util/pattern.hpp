#pragma once

#include <optional>
#include <string>

namespace clrepro {

/// Whether a POSIX extended regular expression is found in `text`. Nothing when the pattern is not valid or too long.
/// Only for patterns of our own: see os/foreign_pattern.hpp.
std::optional<bool> matches_pattern(const std::string& text, const std::string& pattern);
/// Whether the whole of `text` matches a shell pattern, in which `*` also crosses `/`.
bool matches_wildcards(const std::string& text, const std::string& pattern);

}  // namespace clrepro

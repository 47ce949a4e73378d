#pragma once

#include <string>
#include <vector>

#include "util/text.hpp"

namespace clrepro {

/// Rows as lines with their columns aligned. Cells are made printable; a line has no trailing space.
Strings align_columns(const std::vector<Strings>& rows);

/// `text` in lines of at most `width` bytes, broken at spaces where it has them.
Strings wrap(std::string_view text, std::size_t width);

/// `text` with `prefix` before every line that is not empty.
std::string indent(std::string_view text, std::string_view prefix);

}  // namespace clrepro

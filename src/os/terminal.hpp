#pragma once

#include <cstdio>

namespace clrepro {

/// True for a terminal that understands escape sequences.
bool is_terminal(std::FILE* stream);
/// True for such a terminal, unless NO_COLOR is set.
bool wants_colour(std::FILE* stream);
unsigned terminal_width(std::FILE* stream);

}  // namespace clrepro

#pragma once

#include "os/call_stack.hpp"

namespace clrepro {

/// The line of an address, and then those at which its function was inlined. None without debug information.
std::vector<SourceLine> source_lines(const CodePlace& place);

}  // namespace clrepro

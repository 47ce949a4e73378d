#pragma once

#include <string>

namespace clrepro {

/// As std::string(size, fill), but in huge pages where the system has them: page faults are most of the cost of
/// moving a large buffer.
std::string filled_bytes(std::size_t size, char fill);

}  // namespace clrepro

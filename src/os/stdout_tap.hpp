#pragma once

#include <optional>
#include <string>

#include "os/child_setup.hpp"

namespace clrepro {

/// Holds back what this process writes to stdout, to see it.
class StdoutTap {
 public:
  StdoutTap();

  /// Puts stdout back, and passes on what was written.
  std::string finish();

 private:
  Descriptor held_;
  std::optional<StdoutRedirection> redirection_;
};

}  // namespace clrepro

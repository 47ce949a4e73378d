#pragma once

#include <optional>
#include <string>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clrepro {

// For a supervised process that is about to host untrusted libraries.

constexpr int kChildChannel = 3;

/// Dies with the parent, dumps no core, keeps descriptors 3 to `last_descriptor` from programs that it starts, and
/// leaves stdout unbuffered so that a crash loses nothing.
void prepare_supervised_child(int last_descriptor);

/// Waits for a byte on `descriptor`, and then replaces this process with the program. Exits with 127 if it cannot.
[[noreturn]] void become_program(std::optional<int> descriptor, char** arguments);

/// Sends stdout to another descriptor while it lives.
class StdoutRedirection {
 public:
  explicit StdoutRedirection(int target);
  StdoutRedirection(const StdoutRedirection&) = delete;
  StdoutRedirection& operator=(const StdoutRedirection&) = delete;
  ~StdoutRedirection();

 private:
  Descriptor original_;
};

struct LoadedLibrary {
  fs::path path;      ///< the real file
  std::string error;  ///< the dynamic linker's words, when it did not load
  void* handle = nullptr;

  /// Null when it has none of that name.
  void* function(const char* name) const;
};
/// Loads a library for good.
LoadedLibrary load_library(const std::string& name);
/// The real file that a function's code is in.
fs::path library_defining(const char* function);

}  // namespace clrepro

#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <string>

#include "util/text.hpp"

namespace clrepro {

/// What this process does about input from strangers. The command line sets it before any work starts. It is not
/// handed from call to call, so that no path through the program can forget it.
struct Safeguards {
  std::uint64_t most_unpacked_mib = 8192;
  std::uint64_t most_entries = 50'000;
  std::uint64_t most_json_depth = 64;
  std::uint64_t most_memory_mib = 16'384;
  std::uint64_t most_repeats = 100'000;
  std::uint64_t most_seconds = 3600;
  std::uint64_t most_output_mib = 32;

  bool always_confine = false;
  bool never_confine = false;
  Strings readable;  ///< for confined programs, besides the system and their driver
  std::atomic<bool> has_foreign_input = false;
  std::function<void(const std::string&)> warn;

  bool confines() const { return !never_confine && (always_confine || has_foreign_input); }
};

inline Safeguards& safeguards() {
  static Safeguards own;
  return own;
}

}  // namespace clrepro

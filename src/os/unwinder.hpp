#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "os/files.hpp"
#include "util/stack.hpp"

struct Dwfl;

namespace clrepro {

/// Turns the threads of another, living process into named frames.
class Unwinder {
 public:
  explicit Unwinder(int process);
  Unwinder(const Unwinder&) = delete;
  Unwinder& operator=(const Unwinder&) = delete;
  ~Unwinder();

  /// For a thread that the calling thread holds stopped under ptrace.
  std::vector<Frame> unwind(int thread);
  /// For addresses that a thread collected itself: where it was, then return addresses.
  std::vector<Frame> symbolise(std::span<const std::uint64_t> addresses) const;

 private:
  Frame describe(std::uint64_t address, bool is_return_address) const;

  int process_;
  Dwfl* session_;
  Dwfl* wider_session_;  ///< what it finds goes only into a frame's `source`
  bool attached_ = false;
};

/// The GNU build id in hex; empty when the file has none.
std::string build_id_of(const fs::path& binary);

}  // namespace clrepro

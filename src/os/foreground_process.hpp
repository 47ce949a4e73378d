#pragma once

#include <optional>

#include "os/process.hpp"

namespace clrepro {

/// A user's program, run as a shell would: with our terminal, process group, stdin and other descriptors.
class ForegroundProcess {
 public:
  enum class Output { ours, to_stderr, discarded };

  /// The program is looked for on PATH. One that cannot be started is a UserError.
  ForegroundProcess(Strings arguments, const Variables& variables, Output output);
  ForegroundProcess(const ForegroundProcess&) = delete;
  ForegroundProcess& operator=(const ForegroundProcess&) = delete;
  /// Kills it, if it still runs.
  ~ForegroundProcess();

  /// Nothing if it still runs after this long. Throws Interrupted on Ctrl-C.
  std::optional<ExitStatus> wait(double seconds);
  /// Kills it and its descendants.
  ExitStatus kill_all();

 private:
  int pid_ = 0;
  std::optional<ExitStatus> status_;
};

bool is_running(int process);

/// Where stdin stands, if it is a file, so that a second program can be given the same input.
class InputPosition {
 public:
  InputPosition();
  /// False when stdin is a pipe, whose content has gone to the first program.
  bool restore() const;

 private:
  long offset_;
};

}  // namespace clrepro

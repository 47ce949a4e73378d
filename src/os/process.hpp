#pragma once

#include <map>
#include <optional>
#include <string>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "util/text.hpp"

namespace clrepro {

using Variables = std::map<std::string, std::string>;

Variables current_variables();
/// Empty when unset.
std::string variable(const char* name);

struct Command {
  Strings arguments;  ///< the first is the program's path
  Variables variables = current_variables();
  fs::path directory;  ///< empty: ours
};

struct ExitStatus {
  int signal = 0;  ///< 0 when it exited
  int code = 0;

  static ExitStatus from_wait_status(int status);
  bool succeeded() const { return signal == 0 && code == 0; }
};

struct ProgramResult {
  ExitStatus status;
  bool timed_out = false;
  std::string output;
  std::string errors;
};

ProgramResult run_program(Command command, double timeout_seconds);
/// Looks on PATH.
std::optional<fs::path> find_program(const std::string& name);
fs::path own_executable();
/// "SIGSEGV".
std::string signal_name(int number);

}  // namespace clrepro

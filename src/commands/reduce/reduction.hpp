#pragma once

#include <optional>

#include "commands/reduce/search.hpp"
#include "reference/references.hpp"
#include "runner/session.hpp"

namespace clrepro {

struct ReduceSettings {
  RunSettings run;
  References references;  ///< with none, Oclgrind
  std::optional<std::size_t> jobs;
  std::optional<double> budget_seconds;
  std::optional<DeviceIdentity> wanted_device;  ///< taken when `run` names none
  std::size_t short_enough_lines = 0;           ///< a program this short gets one more round, and no outside reducer
};

enum class ReductionEnd { finished, budget, interrupted, device_lost };
constexpr std::array<std::string_view, 4> kReductionEndNames{"finished", "budget", "interrupted", "device-lost"};

struct Reduction {
  Case smallest;
  Run original;  ///< the failure of the case as it was given
  Run failure;   ///< and of the smallest
  Extent before;
  ReductionEnd end = ReductionEnd::finished;
  bool confirmed = false;  ///< it failed once more, alone, in a new process and with its whole time limit
  std::vector<DeviceIdentity> passes_on;
  SearchCounts counts;
  Strings notes;
};

/// Once the failure has been seen, Ctrl-C and the budget end in a result too.
Reduction reduce_case(const Case& subject, const ReduceSettings& settings);

}  // namespace clrepro

#pragma once

#include "model/run.hpp"

namespace clrepro {

/// A request that came to no good end: a call returned an error, or the process died or fell silent.
struct Stop {
  Failure failure;  ///< without its step's words and line
  bool timed_out = false;
  std::string printed;
};

/// One round that ended so.
Run stopped_round(Stop stop, const std::vector<Step>& steps);

/// Counts in more rounds of the same run. The details stay those of the first failure; one of another kind that
/// comes later is kept beside it.
void add_rounds(Run& total, Run later);

/// So many that a failure with this rate would be missed once in a thousand times.
std::size_t rounds_to_trust_a_pass(const Run& failure);

}  // namespace clrepro

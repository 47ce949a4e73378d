#pragma once

#include <vector>

#include "bundle/bundle.hpp"
#include "judge/replay_verdict.hpp"
#include "runner/session.hpp"

namespace clrepro {

struct Replay {
  std::vector<Run> runs;              ///< as they happened, not redacted
  std::vector<Judgement> judgements;  ///< one for each run; they point into the bundle
  /// For each run, how its environment differs from that of the recorded run. Private values are left out of both.
  std::vector<std::vector<EnvironmentDifference>> differences;
  Verdict verdict = Verdict::no_record;
};

Replay replay_bundle(Bundle& bundle, const RunSettings& settings);

}  // namespace clrepro

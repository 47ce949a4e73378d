#pragma once

#include <vector>

#include "reference/references.hpp"
#include "runner/session.hpp"

namespace clrepro {

/// Gives a triage to the first of `runs` that failed, or else to the first, and returns that run.
/// The runs are of `subject`, on the session's devices.
const Run& triage_runs(const Case& subject, std::vector<Run>& runs, Session& session, const References& references,
                       const RunSettings& settings);

}  // namespace clrepro

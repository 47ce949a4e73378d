#pragma once

#include <vector>

#include "runner/session.hpp"

namespace clrepro {

/// Whether the run has a triage that leaves the driver under suspicion.
bool needs_workaround(const Run& run);

/// Tries changes on the device on which `run` failed. Each that cures the failure goes into the run's triage as it is
/// found, so Ctrl-C loses none. No new change is tried after `deadline`, nor after a minute of trying.
void find_workarounds(const Case& subject, Run& run, const Device& device, const RunSettings& settings,
                      Deadline deadline = Deadline::max());

/// The same for a reduced case, with only those that were found for the whole one. They keep their cost, which a
/// reduced kernel says nothing about.
void retry_workarounds(const Case& subject, Run& run, const Device& device, const RunSettings& settings,
                       const std::vector<Workaround>& known, Deadline deadline);

}  // namespace clrepro

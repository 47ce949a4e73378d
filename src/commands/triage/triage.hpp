#pragma once

#include "commands/triage/investigation.hpp"

namespace clrepro {

struct TriageResult {
  std::vector<Run> runs;      ///< of the variants up to the one that was examined
  std::size_t examined = 0;   ///< the run that has the triage
  bool is_of_record = false;  ///< the recorded driver is not here, so the run is the recorded one
};

/// Examines the device that the settings name. If they name none, that is the one of the first failure in `recorded`.
TriageResult triage_case(Case& subject, const std::vector<Run>& recorded, const References& references,
                         const RunSettings& settings, bool seeks_workarounds);

}  // namespace clrepro

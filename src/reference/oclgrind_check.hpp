#pragma once

#include <optional>
#include <string>
#include <vector>

#include "device/discovery.hpp"
#include "runner/run_options.hpp"
#include "runner/runner_settings.hpp"

namespace clrepro {

struct OclgrindReport {
  std::string obstacle;  ///< why it could not check to the end; no findings then does not mean clean
  std::vector<Finding> findings;
};

/// What its log holds, once for each rule and line.
std::vector<Finding> oclgrind_findings(const std::string& log, const Program& program);
/// Why a run on it did not check to the end; empty when it did.
std::string oclgrind_obstacle(const Run& run);

/// Looks for races, stray accesses, divergent barriers and uninitialised values. The last are only doubts or hints, for
/// Oclgrind reports them in correct kernels too, unless its compiler warns of one as well.
OclgrindReport check_with_oclgrind(const Case& subject, const Variant& variant, const RunnerSettings& settings,
                                   const RunOptions& options);

}  // namespace clrepro

#pragma once

#include <functional>

#include "commands/capture/trace.hpp"
#include "model/run.hpp"
#include "report/templates.hpp"

namespace clrepro {

struct CaptureSettings {
  Strings application;  ///< the program and its arguments
  fs::path folder;
  bool once = false;
  bool all = false;
  bool list = false;
  Strings kernels;
  std::uint64_t first_launch = 0;  ///< 0 when no launches are chosen
  std::uint64_t last_launch = 0;
  Strings references;
  Strings reference_icds;
  Tolerance tolerance;  ///< none given: the default for each type
  Strings icds;
  std::optional<double> timeout_seconds;
  std::uint64_t disk_limit = 4'000'000'000;
  bool keep_caches = false;
  bool save_binaries = true;
  bool preload = false;
  bool keep_stdout_clear = false;
  std::function<void(const std::string&)> on_progress;
  std::function<void(const std::string&)> on_news;  ///< what the user should read before the end

  bool has_reference() const { return !references.empty() || !reference_icds.empty(); }
  bool chooses_launches() const { return all || !kernels.empty() || first_launch != 0 || has_reference(); }
};

struct CapturedBundle {
  fs::path path;
  std::string subject;  ///< "launch 3 of sum", "a build"
  std::string kernel;   ///< the first one; empty for a build
  std::uint64_t launch = 0;
  Outcome outcome = Outcome::not_run;  ///< of the replay on the application's device
  std::optional<bool> shows_failure;   ///< whether that is the application's failure, if it had one
  std::string replay;                  ///< the same in words
  Strings notes;
};

/// A launch or build that has no bundle.
struct LeftOut {
  std::string subject;
  std::string reason;
};

struct CaptureResult {
  ExitStatus status;
  bool timed_out = false;
  bool layer_was_loaded = false;
  std::uint64_t launch_count = 0;
  std::vector<DistinctKernel> kernels;
  Strings failures;  ///< in words
  std::size_t application_runs = 1;
  std::vector<CapturedBundle> bundles;
  std::vector<LeftOut> not_captured;
  std::vector<LeftOut> set_apart;  ///< they differ from the reference, and are not to be blamed for it
  std::size_t agreeing = 0;        ///< with the reference
  Strings notes;
};

CaptureResult capture(const CaptureSettings& settings, const Templates& templates);

}  // namespace clrepro

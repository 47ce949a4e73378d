#pragma once

#include "commands/capture/capture.hpp"
#include "os/foreground_process.hpp"

namespace clrepro {

/// The user's application, to be run under the layer.
class Application {
 public:
  /// `loader` is the ICD loader that it is likely to get; one without layers calls for the preload.
  Application(const CaptureSettings& settings, const fs::path& loader);

  /// The plan's disk limit and kernels come from the settings. Only the first run's stdout is passed on.
  Trace run(CapturePlan plan);

 private:
  Variables variables(const fs::path& folder) const;

  const CaptureSettings& settings_;
  bool preloads_;
  InputPosition input_;
  bool has_run_ = false;
};

}  // namespace clrepro

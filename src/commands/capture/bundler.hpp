#pragma once

#include "commands/capture/capture.hpp"
#include "commands/capture/captured_steps.hpp"
#include "runner/runner.hpp"

namespace clrepro {

/// Turns what was seen into cases, replays them, and writes their bundles.
class Bundler {
 public:
  Bundler(const CaptureSettings& settings, const Templates& templates, CaptureResult& result);

  const CaptureSettings& settings() const { return settings_; }
  CaptureResult& result() { return result_; }
  /// The ICD loader of this environment; empty when no driver loads.
  fs::path loader() const;
  const std::vector<Device>& references() const { return references_; }

  CaseDraft draft_build(const Trace& trace, std::uint64_t build);
  CaseDraft draft_launches(const Trace& trace, const SavedLaunches& launches);

  /// Null when the application's device is not found outside it.
  const Device* find_device(const SeenDevice& seen);
  Run replay(const Case& subject, const Device* device, RunOptions options = {});
  /// A replay that is to go into a bundle.
  Run record(const Case& subject, const Device* device) {
    return replay(subject, device, {.save_binary = settings_.save_binaries});
  }
  /// Gives the draft its title and notes, and checks it.
  static void complete(CaseDraft& draft, const std::string& name, const std::string& title, const SeenDevice& device);
  /// `bundle` has its words filled in; the first run is on the application's device.
  void write(const CaseDraft& draft, std::vector<Run> runs, CapturedBundle bundle);

  /// Does `work`. If that finds that no case can be made, the subject is listed as not captured.
  void attempt(const std::string& subject, const std::function<void()>& work);

 private:
  const CaptureSettings& settings_;
  const Templates& templates_;
  CaptureResult& result_;
  Runner runner_{{.sandbox = Sandbox::none()}};  ///< the application is the user's own
  SignatureProbe probe_{runner_.settings()};
  std::vector<Device> installed_;
  std::vector<Device> references_;
  std::map<SeenDevice, std::optional<Device>> found_;
  std::map<std::uint64_t, Signatures> signatures_;  ///< by build
};

/// "launch 3 of sum", "launches 3 to 5".
std::string describe(const SavedLaunches& launches);
/// "0003-sum": a case's name, which sorts in the order of launching.
std::string case_name(const SavedLaunches& launches);

}  // namespace clrepro

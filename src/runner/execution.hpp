#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "device/survey.hpp"
#include "model/case.hpp"
#include "runner/worker_process.hpp"

namespace clrepro {

struct RunOptions {
  std::optional<std::size_t> repeat;      ///< in place of the case's
  std::optional<double> timeout_seconds;  ///< likewise
  bool stop_at_first_failure = false;
  bool read_all_memory = false;  ///< and not only what is checked
  unsigned char fill_byte = kUnwrittenByte;
  /// Told what is being done, such as "building" or "round 2 of 5".
  std::function<void(const std::string&)> on_progress;
  /// Run in the worker that the last such run left, and leave it for the next. The caller retires it.
  bool keep_worker = false;
  bool keep_program = false;  ///< with `keep_worker`: the next run is of this case, with the same program
  bool save_binary = false;
  bool is_own_code = false;  ///< so it needs no sandbox
};

/// Takes one variant through one worker that has loaded its driver, and judges what comes back.
class Execution {
 public:
  /// `chatter` tells whether a line on stdout is one that the driver prints at any launch.
  Execution(WorkerProcess& worker, const Case& subject, const Variant& variant, const Device& device,
            const RunOptions& options, std::function<bool(const std::string&)> chatter);

  /// Builds, runs up to `rounds` rounds and releases everything. It ends early at any failure but a mismatch.
  void run(std::size_t rounds);
  /// Lets the worker exit, which is a driver's last chance to fail.
  void quit_worker();
  /// Whether a failure cut the rounds short that might not come in the next one.
  bool stopped_in_round() const { return stopped_in_round_; }
  Run finish();

 private:
  Exchange ask(const Request& request, Parts bulk, Deadline deadline);
  void keep_logs(const Exchange& exchange);
  std::string program_key() const;
  bool prepare();
  void release();
  bool build(const Program& unit, BuildRequest request, Deadline deadline);
  bool create_kernels(Deadline deadline);
  bool run_round();
  void judge_round(const Strings& read_back, const Exchange& exchange);
  std::optional<UnmetExpectation> judge_printed_lines(std::string& printed);
  void settle_stop(const Exchange& exchange, std::optional<Outcome> outcome = std::nullopt);
  void count_round(Run verdict);
  void settle_teardown(const Exchange& exchange);
  bool refuse(const std::optional<std::string>& reason);
  void report(const std::string& activity) const;

  WorkerProcess& worker_;
  const Case& subject_;
  const Variant& variant_;
  const Device& device_;
  const RunOptions& options_;
  std::function<bool(const std::string&)> chatter_;
  Run run_;
  std::optional<KeptProgram> built_;
  bool stopped_in_round_ = false;
};

/// A run of this variant on this device that has not happened yet.
Run blank_run(const Case& subject, const Variant& variant, const Device& device, const RunOptions& options);
/// The outcome and failure of an exchange that ended in a crash, a hang or a refused call.
Run stopped_run(const Exchange& exchange, const std::vector<Step>& steps);

}  // namespace clrepro

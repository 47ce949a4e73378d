#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "runner/execution.hpp"

namespace clrepro {

constexpr double kDefaultListingSeconds = 20;

/// Runs variants on devices, each in a worker of its own unless the options keep one. One thread uses one Runner.
class Runner {
 public:
  explicit Runner(bool keep_caches = false) : keep_caches_(keep_caches) {}

  /// Loads each driver in a worker, all at once. The workers are kept for the first run on each.
  Survey survey(const std::vector<Driver>& drivers, double timeout_seconds = kDefaultListingSeconds);
  /// Ends the kept workers that none of these devices needs.
  void keep_only(const std::vector<Device>& devices);

  /// The program's SPIR-V must have been made. The run has no environment yet.
  Run run(const Case& subject, const Variant& variant, const Device& chosen, const RunOptions& options);

  /// What `save_binary` does, for a run that was made without it.
  void add_program_binary(Run& run, const Case& subject, const Variant& variant, const Device& device);

  /// Whether a run with `keep_worker` would get a worker that has run something.
  bool has_kept_worker(const Device& device) const;
  /// Lets the kept workers exit. False when the driver crashed or hung as one did so.
  bool retire_kept_worker(const Device& device, double timeout_seconds);

  bool keeps_caches() const { return keep_caches_; }

 private:
  /// What running a trivial kernel has shown about a device.
  struct Health {
    std::optional<Run> control;
    std::optional<bool> works_outside_sandbox;
    bool stopped_answering = false;
  };

  /// With the limits and extensions that it has under a case's variables.
  const Device& device_under(const DriverVariables& variables, const Device& usual);
  Run run_rounds(const Case& subject, const Variant& variant, const Device& device, const RunOptions& options);
  /// Asks whether the device works at all, and whether the sandbox or the case is to blame.
  void examine_failure(Run& run, const Case& subject, const Variant& variant, const Device& device,
                       const RunOptions& options);
  Run run_trivial_kernel(const Device& device, double timeout_seconds, bool outside_sandbox);
  /// For a device whose trivial kernel has failed.
  bool sandbox_breaks(const Device& device, double timeout_seconds);
  const Run& control_run(const Device& device, double timeout_seconds);
  Health& health_of(const Device& device);

  bool keep_caches_;
  /// By library and the case's variables.
  std::map<std::pair<std::string, DriverVariables>, std::unique_ptr<WorkerProcess>> unused_workers_;
  /// By library, and then by the case's variables, since a driver reads those as it loads.
  std::map<std::string, std::map<DriverVariables, std::unique_ptr<WorkerProcess>>> kept_workers_;
  std::map<std::string, Health> health_;
  std::map<std::pair<std::string, DriverVariables>, Device> varied_devices_;
};

}  // namespace clrepro

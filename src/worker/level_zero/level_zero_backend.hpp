#pragma once

#include <optional>

#include "worker/level_zero/level_zero_round.hpp"

namespace clrepro {

/// Carries out the runner's requests through Level Zero. It moves data and judges nothing.
class LevelZeroBackend {
 public:
  explicit LevelZeroBackend(Channel& channel) : channel_(channel) {}

  Inventory load(const LoadRequest& request);
  Opened open(const OpenRequest& request);
  /// The code is SPIR-V.
  Built build(const BuildRequest& request, const Blob& code);
  Kernels create_kernels(const KernelsRequest& request);
  Parts run_round(const RoundRequest& request, Parts bulk);
  void release(const ReleaseRequest& request);

 private:
  std::string native_binary();
  std::string take_build_log(ze_module_build_log_handle_t log);

  Channel& channel_;
  std::vector<std::vector<LevelZeroDevice>> devices_;
  LevelZeroObjects objects_;
  const LevelZeroLoader& loader_ = objects_.loader;
  ze_module_handle_t module_ = nullptr;
  std::optional<LevelZeroRound> round_;
};

}  // namespace clrepro

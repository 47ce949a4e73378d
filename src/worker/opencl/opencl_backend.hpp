#pragma once

#include <optional>

#include "worker/opencl/opencl_programs.hpp"
#include "worker/opencl/opencl_round.hpp"

namespace clrepro {

/// Carries out the runner's requests through OpenCL. It moves data and judges nothing.
class OpenClBackend {
 public:
  explicit OpenClBackend(Channel& channel) : channel_(channel) {}

  Inventory load(const LoadRequest& request);
  Opened open(const OpenRequest& request);
  Built build(const BuildRequest& request, const Blob& code);
  Kernels create_kernels(const KernelsRequest& request);
  Parts run_round(const RoundRequest& request, Parts bulk);
  void release(const ReleaseRequest& request);

 private:
  Channel& channel_;
  std::vector<std::vector<OpenClDevice>> devices_;
  OpenClContext context_{channel_};
  OpenClPrograms programs_{channel_, context_};
  KernelsByName kernels_;
  std::optional<OpenClRound> round_;
};

}  // namespace clrepro

#pragma once

#include <optional>

#include "worker/opencl_listing.hpp"
#include "worker/opencl_round.hpp"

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
  cl::Context create_context();
  bool supports_format(const Memory& memory);
  cl_program create_il_program(const Blob& code);

  Channel& channel_;
  std::vector<std::vector<OpenClDevice>> devices_;
  OpenClDevice device_;
  cl::Context spare_context_;  ///< some drivers shut their compiler down with their last context
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
  KernelsByName kernels_;
  std::optional<OpenClRound> round_;
};

}  // namespace clrepro

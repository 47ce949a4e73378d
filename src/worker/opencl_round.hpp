#pragma once

#include <cstdlib>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "worker/channel.hpp"
#include "worker/opencl.hpp"

namespace clrepro {

using KernelsByName = std::map<std::string, cl::Kernel>;

/// One pass through a case's steps, and the fresh memory that it runs on.
class OpenClRound {
 public:
  OpenClRound(Channel& channel, cl_context context, cl_command_queue queue, const KernelsByName& kernels)
      : channel_(channel), context_(context), queue_(queue), kernels_(kernels) {}

  /// Returns the memories that were asked for, as they are stored.
  Parts run(const RoundRequest& request, Parts bulk);
  void release();

 private:
  void create(const Memory& memory, Blob initial, unsigned char fill_byte);
  cl::Memory create_image(const Memory& memory, cl_mem_flags flags, void* host);
  void create_sub_buffer(const Memory& memory);
  void run_steps(const std::vector<Step>& steps);
  void set_argument(cl_kernel kernel, cl_uint index, const Argument& argument);
  void perform(const Launch& launch);
  void perform(const Write& write);
  void perform(const Fill& fill);
  void perform(const Copy& copy);
  Blob read_back(const Memory& memory);
  cl_mem handle(const std::string& name) const { return objects_.at(name)(); }
  std::size_t element_size(const std::string& name) const { return memory_named(memory_, name).type.size(); }

  Channel& channel_;
  cl_context context_;
  cl_command_queue queue_;
  const KernelsByName& kernels_;
  std::vector<Memory> memory_;
  Parts written_data_;
  std::size_t next_write_ = 0;
  bool finishes_step_ = true;
  bool queue_is_busy_ = false;
  std::vector<std::shared_ptr<void>> host_memory_;
  std::vector<cl::Memory> support_buffers_;
  std::map<std::string, cl::Memory> objects_;
  std::vector<cl::Sampler> samplers_;
};

}  // namespace clrepro

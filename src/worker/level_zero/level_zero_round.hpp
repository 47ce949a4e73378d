#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "worker/level_zero/level_zero_listing.hpp"

namespace clrepro {

struct LevelZeroKernel {
  ze_kernel_handle_t handle = nullptr;
  std::array<std::uint32_t, 3> required_group{};  ///< zeros when the kernel requires none
  bool has_offset = false;                        ///< an offset stays with the kernel until it is set again
};

/// What outlives a round.
struct LevelZeroObjects {
  LevelZeroLoader loader;
  LevelZeroDevice device;
  ze_context_handle_t context = nullptr;
  ze_command_queue_handle_t queue = nullptr;
  std::map<std::string, LevelZeroKernel> kernels;
};

/// One round's memory and steps. The runner has refused all that is not a launch, write, fill or copy on buffers.
class LevelZeroRound {
 public:
  LevelZeroRound(Channel& channel, LevelZeroObjects& objects)
      : channel_(channel), objects_(objects), loader_(objects.loader) {}

  /// Returns the bytes of each memory that is to be read back.
  Parts run(const RoundRequest& request, Parts bulk);
  void release();

 private:
  void allocate(const Memory& memory);
  void run_steps(const std::vector<Step>& steps);
  void append(const Action& action);
  void append_launch(const Launch& launch);
  void append_copy(void* to, const void* from, std::size_t size);
  void set_argument(ze_kernel_handle_t kernel, std::uint32_t index, const Argument& argument);
  /// Runs what the command list holds, waits for it, and empties the list.
  void execute();
  std::size_t element_size(const std::string& name) const { return memory_named(memory_, name).type.size(); }

  Channel& channel_;
  LevelZeroObjects& objects_;
  const LevelZeroLoader& loader_;
  ze_command_list_handle_t list_ = nullptr;
  std::vector<Memory> memory_;
  std::vector<void*> allocations_;
  std::map<std::string, char*> addresses_;
  Parts data_;  ///< a command reads it when the list runs, and not when it is appended
  std::size_t next_write_ = 0;
  std::string incoming_;
};

}  // namespace clrepro

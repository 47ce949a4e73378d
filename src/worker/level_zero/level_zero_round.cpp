#include "worker/level_zero/level_zero_round.hpp"

#include <CL/cl.h>

#include "os/child_setup.hpp"

namespace clrepro {
namespace {

/// That of the largest OpenCL C type, which kernels may count on.
constexpr std::size_t kBufferAlignment = 128;

std::array<std::uint32_t, 3> in_three_dimensions(const Sizes& sizes, std::uint32_t rest) {
  std::array<std::uint32_t, 3> three{rest, rest, rest};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) three.at(axis) = static_cast<std::uint32_t>(sizes[axis]);
  return three;
}

}  // namespace

Parts LevelZeroRound::run(const RoundRequest& request, Parts bulk) {
  memory_ = request.memory;
  data_ = std::move(bulk);
  next_write_ = memory_.size();
  channel_.enter(Stage::setup);
  const ze_command_list_desc_t list{ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, nullptr, objects_.device.compute_group};
  channel_.call(CLREPRO_ZE(loader_, zeCommandListCreate), objects_.context, objects_.device.handle, &list, &list_);
  for (std::size_t index = 0; index < memory_.size(); ++index) {
    const Memory& memory = memory_[index];
    if (memory.sub_buffer() != nullptr) continue;
    allocate(memory);
    Blob& initial = data_.at(index);
    if (initial.empty()) initial = Blob(std::string(memory.byte_size(), static_cast<char>(request.fill_byte)));
    append_copy(addresses_.at(memory.name), initial.data(), initial.size());
    execute();
    initial = Blob();
  }
  for (const Memory& memory : memory_) {
    if (const SubBuffer* part = memory.sub_buffer())
      addresses_[memory.name] = addresses_.at(part->parent) + byte_origin(memory_, *part);
  }
  run_steps(request.steps);

  channel_.enter(Stage::read);
  Parts outputs;
  for (const std::string& name : request.read_back) {
    // Pre-filled, so that a read that delivers nothing shows as such.
    incoming_.assign(memory_named(memory_, name).byte_size(), static_cast<char>(kUnwrittenByte));
    append_copy(incoming_.data(), addresses_.at(name), incoming_.size());
    execute();
    outputs.emplace_back(std::exchange(incoming_, {}));
  }
  return outputs;
}

void LevelZeroRound::release() {
  if (list_ != nullptr) channel_.call(CLREPRO_ZE(loader_, zeCommandListDestroy), std::exchange(list_, nullptr));
  for (void* address : std::exchange(allocations_, {}))
    channel_.call(CLREPRO_ZE(loader_, zeMemFree), objects_.context, address);
}

void LevelZeroRound::allocate(const Memory& memory) {
  void* address = nullptr;
  if ((memory.flags & CL_MEM_ALLOC_HOST_PTR) != 0) {
    const ze_host_mem_alloc_desc_t on_host{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
    channel_.call(CLREPRO_ZE(loader_, zeMemAllocHost), objects_.context, &on_host, memory.byte_size(), kBufferAlignment,
                  &address);
  } else {
    const ze_device_mem_alloc_desc_t on_device{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
    channel_.call(CLREPRO_ZE(loader_, zeMemAllocDevice), objects_.context, &on_device, memory.byte_size(),
                  kBufferAlignment, objects_.device.handle, &address);
  }
  allocations_.push_back(address);
  addresses_[memory.name] = static_cast<char*>(address);
}

void LevelZeroRound::run_steps(const std::vector<Step>& steps) {
  const StdoutRedirection to_kernel_output(kKernelOutput);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    channel_.enter(step.launch() != nullptr ? Stage::launch : Stage::transfer, index);
    append(step.action);
    if (step.finish || index + 1 == steps.size()) {
      execute();
    } else {
      // The commands of a list may overlap, whereas a case's steps run in order.
      channel_.call(CLREPRO_ZE(loader_, zeCommandListAppendBarrier), list_, nullptr, 0U, nullptr);
    }
  }
}

void LevelZeroRound::append(const Action& action) {
  if (const auto* launch = std::get_if<Launch>(&action)) {
    append_launch(*launch);
  } else if (const auto* write = std::get_if<Write>(&action)) {
    const Blob& data = data_.at(next_write_++);
    append_copy(addresses_.at(write->memory) + write->offset * element_size(write->memory), data.data(), data.size());
  } else if (const auto* fill = std::get_if<Fill>(&action)) {
    const std::size_t size = fill->pattern.size();
    channel_.call(CLREPRO_ZE(loader_, zeCommandListAppendMemoryFill), list_,
                  addresses_.at(fill->memory) + fill->offset * size, fill->pattern.data(), size, fill->count * size,
                  nullptr, 0U, nullptr);
  } else {
    const Copy& copy = std::get<Copy>(action);
    const std::size_t size = element_size(copy.from);
    append_copy(addresses_.at(copy.to) + copy.to_offset * size, addresses_.at(copy.from) + copy.from_offset * size,
                copy.count * size);
  }
}

void LevelZeroRound::append_launch(const Launch& launch) {
  LevelZeroKernel& kernel = objects_.kernels.at(launch.kernel);
  for (std::uint32_t index = 0; index < launch.arguments.size(); ++index)
    set_argument(kernel.handle, index, launch.arguments[index]);
  const auto global = in_three_dimensions(launch.global, 1);
  auto [x, y, z] = launch.local.empty() ? kernel.required_group : in_three_dimensions(launch.local, 1);
  if (x == 0) {
    channel_.call(CLREPRO_ZE(loader_, zeKernelSuggestGroupSize), kernel.handle, global[0], global[1], global[2], &x, &y,
                  &z);
  }
  // Part of the range would be left out, and pass for a wrong result.
  if (x == 0 || y == 0 || z == 0 || global[0] % x != 0 || global[1] % y != 0 || global[2] % z != 0)
    throw CallRefused(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
  channel_.call(CLREPRO_ZE(loader_, zeKernelSetGroupSize), kernel.handle, x, y, z);
  const auto offset = in_three_dimensions(launch.offset, 0);
  const bool has_offset = offset != std::array<std::uint32_t, 3>{};
  if (std::exchange(kernel.has_offset, has_offset) || has_offset)
    channel_.call(CLREPRO_ZE(loader_, zeKernelSetGlobalOffsetExp), kernel.handle, offset[0], offset[1], offset[2]);
  const ze_group_count_t groups{global[0] / x, global[1] / y, global[2] / z};
  channel_.call(CLREPRO_ZE(loader_, zeCommandListAppendLaunchKernel), list_, kernel.handle, &groups, nullptr, 0U,
                nullptr);
}

void LevelZeroRound::append_copy(void* to, const void* from, std::size_t size) {
  channel_.call(CLREPRO_ZE(loader_, zeCommandListAppendMemoryCopy), list_, to, from, size, nullptr, 0U, nullptr);
}

void LevelZeroRound::set_argument(ze_kernel_handle_t kernel, std::uint32_t index, const Argument& argument) {
  const auto set = [&](std::size_t size, const void* value) {
    channel_.call(CLREPRO_ZE(loader_, zeKernelSetArgumentValue), kernel, index, size, value);
  };
  if (const auto* local = std::get_if<LocalArgument>(&argument)) return set(local->bytes, nullptr);
  if (const auto* value = std::get_if<ValueArgument>(&argument)) return set(value->bytes.size(), value->bytes.data());
  const auto* memory = std::get_if<MemoryArgument>(&argument);
  const char* address = memory == nullptr ? nullptr : addresses_.at(memory->name);
  set(sizeof address, &address);
}

void LevelZeroRound::execute() {
  channel_.call(CLREPRO_ZE(loader_, zeCommandListClose), list_);
  channel_.call(CLREPRO_ZE(loader_, zeCommandQueueExecuteCommandLists), objects_.queue, 1U, &list_, nullptr);
  channel_.call(CLREPRO_ZE(loader_, zeCommandQueueSynchronize), objects_.queue, UINT64_MAX);
  channel_.call(CLREPRO_ZE(loader_, zeCommandListReset), list_);
}

}  // namespace clrepro

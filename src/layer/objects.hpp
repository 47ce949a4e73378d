#pragma once

#include "layer/driver.hpp"
#include "layer/recorder.hpp"

namespace clrepro::layer {

// Memory, samplers and allocations, which give an argument's bytes their meaning. They are tracked only in a run that
// saves data.

inline bool saves_data() {
  return shared->plan.saving != Saving::nothing;
}

void remember_memory(cl_mem memory, cl_mem parent = nullptr, std::size_t origin = 0);
void count_memory_reference(cl_mem memory, int change);
void remember_sampler(cl_sampler sampler);
void remember_allocation(const void* start, std::size_t size, Storage storage, bool has_atomics);
void forget_allocation(const void* start);

/// An argument as the application set it.
struct RawArgument {
  enum class Form { unset, bytes, size_only, pointer };
  Form form = Form::unset;
  std::string bytes;
  std::size_t size = 0;
  const void* pointer = nullptr;
};

/// Where the data of a SeenMemory is read from: one of the first two.
struct MemorySource {
  cl_mem object = nullptr;
  const void* allocation = nullptr;
  bool is_usm = false;
  bool has_atomics = false;  ///< the host may talk to the running kernel through it
};

/// Fills in the launch's arguments and memory, and returns the source of each memory. Throws an Obstacle.
std::vector<MemorySource> resolve_arguments(const std::vector<RawArgument>& arguments, LaunchRecord& launch);
/// Whether these bytes hold an address in an SVM or USM allocation, which would mean nothing in another process.
bool holds_pointer(std::string_view bytes);

}  // namespace clrepro::layer

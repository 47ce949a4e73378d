#pragma once

#include <deque>

#include "worker/opencl/opencl_memory.hpp"
#include "worker/opencl/opencl_schedule.hpp"

namespace clrepro {

/// Carries out the steps that move data, each with the call that fits its kinds of memory.
class OpenClTransfers {
 public:
  OpenClTransfers(OpenClContext& context, OpenClMemory& memory, OpenClSchedule& schedule)
      : context_(context), memory_(memory), schedule_(schedule) {}

  /// The data must last until the step has ended.
  void write(const Write& write, const Blob& data);
  void perform(const Fill& fill);
  void perform(const Copy& copy);
  void perform(const RectCopy& copy);
  void perform(const Map& map);
  void perform(const Unmap& unmap);

 private:
  struct Mapping {
    Map map;
    char* start = nullptr;
    std::size_t row_pitch = 0;
    std::size_t slice_pitch = 0;
    std::optional<std::size_t> pending_step;  ///< of a map that did not block
  };

  void copy_pointers(Storage kind, void* to, const void* from, std::size_t size);
  void copy_with_image(const RectCopy& copy, std::size_t unit);
  void use(const Mapping& mapping);

  OpenClContext& context_;
  OpenClMemory& memory_;
  OpenClSchedule& schedule_;
  std::map<std::string, std::deque<Mapping>> mappings_;
};

}  // namespace clrepro

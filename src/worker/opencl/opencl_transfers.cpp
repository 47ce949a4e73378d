#include "worker/opencl/opencl_transfers.hpp"

namespace clrepro {
namespace {

/// A buffer's origins and regions have their first number in bytes.
Triple in_bytes(Triple triple, std::size_t unit) {
  triple[0] *= unit;
  return triple;
}

}  // namespace

void OpenClTransfers::write(const Write& write, const Blob& data) {
  const std::size_t offset = write.offset * memory_.named(write.memory).type.size();
  if (const Storage kind = memory_.storage(write.memory); kind != Storage::object)
    return copy_pointers(kind, memory_.pointer(write.memory) + offset, data.data(), data.size());
  schedule_.enqueue(CLREPRO_API(clEnqueueWriteBuffer), memory_.handle(write.memory), schedule_.blocking(), offset,
                    data.size(), data.data());
}

void OpenClTransfers::perform(const Fill& fill) {
  const char* pattern = fill.pattern.data();
  const std::size_t size = fill.pattern.size();
  const Storage kind = memory_.storage(fill.memory);
  if (kind == Storage::object)
    return schedule_.enqueue(CLREPRO_API(clEnqueueFillBuffer), memory_.handle(fill.memory), pattern, size,
                             fill.offset * size, fill.count * size);
  char* start = memory_.pointer(fill.memory) + fill.offset * size;
  if (is_svm(kind)) return schedule_.enqueue(CLREPRO_API(clEnqueueSVMMemFill), start, pattern, size, fill.count * size);
  schedule_.enqueue(CLREPRO_EXTENSION(context_, clEnqueueMemFillINTEL), start, pattern, size, fill.count * size);
}

void OpenClTransfers::perform(const Copy& copy) {
  const std::size_t unit = memory_.named(copy.from).type.size();
  const std::size_t from = copy.from_offset * unit;
  const std::size_t to = copy.to_offset * unit;
  const std::size_t size = copy.count * unit;
  const Storage source = memory_.storage(copy.from);
  const Storage target = memory_.storage(copy.to);
  if (copy.by_host) {
    std::memmove(memory_.pointer(copy.to) + to, memory_.pointer(copy.from) + from, size);
  } else if (source == Storage::object && target == Storage::object) {
    schedule_.enqueue(CLREPRO_API(clEnqueueCopyBuffer), memory_.handle(copy.from), memory_.handle(copy.to), from, to,
                      size);
  } else if (source == Storage::object) {
    schedule_.enqueue(CLREPRO_API(clEnqueueReadBuffer), memory_.handle(copy.from), schedule_.blocking(), from, size,
                      memory_.pointer(copy.to) + to);
  } else if (target == Storage::object) {
    schedule_.enqueue(CLREPRO_API(clEnqueueWriteBuffer), memory_.handle(copy.to), schedule_.blocking(), to, size,
                      memory_.pointer(copy.from) + from);
  } else {
    copy_pointers(std::max(source, target), memory_.pointer(copy.to) + to, memory_.pointer(copy.from) + from, size);
  }
}

void OpenClTransfers::copy_pointers(Storage kind, void* to, const void* from, std::size_t size) {
  if (is_svm(kind)) return schedule_.enqueue(CLREPRO_API(clEnqueueSVMMemcpy), schedule_.blocking(), to, from, size);
  schedule_.enqueue(CLREPRO_EXTENSION(context_, clEnqueueMemcpyINTEL), schedule_.blocking(), to, from, size);
}

void OpenClTransfers::perform(const RectCopy& copy) {
  const std::size_t unit = unit_size(memory_.all(), copy);
  if (memory_.named(copy.from.memory).image() != nullptr || memory_.named(copy.to.memory).image() != nullptr)
    return copy_with_image(copy, unit);
  // Every one of these calls takes a buffer's side first.
  const bool is_write = memory_.storage(copy.from.memory) == Storage::host;
  const RectSide& first = is_write ? copy.to : copy.from;
  const RectSide& second = is_write ? copy.from : copy.to;
  const auto enqueue = [&](const char* name, auto function, auto after_buffer, auto... host) {
    schedule_.enqueue(name, function, memory_.handle(first.memory), after_buffer, in_bytes(first.origin, unit).data(),
                      in_bytes(second.origin, unit).data(), in_bytes(copy.region, unit).data(), first.row_pitch * unit,
                      first.slice_pitch * unit, second.row_pitch * unit, second.slice_pitch * unit, host...);
  };
  if (is_write) {
    enqueue(CLREPRO_API(clEnqueueWriteBufferRect), schedule_.blocking(), memory_.pointer(second.memory));
  } else if (memory_.storage(second.memory) == Storage::host) {
    enqueue(CLREPRO_API(clEnqueueReadBufferRect), schedule_.blocking(), memory_.pointer(second.memory));
  } else {
    enqueue(CLREPRO_API(clEnqueueCopyBufferRect), memory_.handle(second.memory));
  }
}

void OpenClTransfers::copy_with_image(const RectCopy& copy, std::size_t unit) {
  const bool from_image = memory_.named(copy.from.memory).image() != nullptr;
  const RectSide& image = from_image ? copy.from : copy.to;
  const RectSide& other = from_image ? copy.to : copy.from;
  cl_mem handle = memory_.handle(image.memory);
  const std::size_t* region = copy.region.data();
  if (memory_.storage(other.memory) == Storage::host) {
    const std::size_t slice = slice_pitch_for(*memory_.named(image.memory).image(), other) * unit;
    const auto enqueue = [&](const char* name, auto function) {
      schedule_.enqueue(name, function, handle, schedule_.blocking(), image.origin.data(), region,
                        other.row_pitch * unit, slice, memory_.pointer(other.memory) + other.start() * unit);
    };
    return from_image ? enqueue(CLREPRO_API(clEnqueueReadImage)) : enqueue(CLREPRO_API(clEnqueueWriteImage));
  }
  cl_mem second = memory_.handle(other.memory);
  if (memory_.named(other.memory).image() != nullptr) {
    schedule_.enqueue(CLREPRO_API(clEnqueueCopyImage), handle, second, image.origin.data(), other.origin.data(),
                      region);
  } else if (from_image) {
    schedule_.enqueue(CLREPRO_API(clEnqueueCopyImageToBuffer), handle, second, image.origin.data(), region,
                      other.start() * unit);
  } else {
    schedule_.enqueue(CLREPRO_API(clEnqueueCopyBufferToImage), second, handle, other.start() * unit,
                      image.origin.data(), region);
  }
}

void OpenClTransfers::perform(const Map& map) {
  const Memory& mapped = memory_.named(map.memory);
  const std::size_t offset = map.origin[0] * mapped.type.size();
  const std::size_t size = map.region[0] * mapped.type.size();
  const cl_bool blocking = schedule_.blocking();
  Mapping mapping{map};
  if (const Image* image = mapped.image()) {
    mapping.start = static_cast<char*>(schedule_.enqueue_map(CLREPRO_API(clEnqueueMapImage), memory_.handle(map.memory),
                                                             blocking, map.flags, map.origin.data(), map.region.data(),
                                                             &mapping.row_pitch, &mapping.slice_pitch));
    if (image->kind == CL_MEM_OBJECT_IMAGE1D_ARRAY) mapping.row_pitch = mapping.slice_pitch;
  } else if (memory_.storage(map.memory) == Storage::object) {
    mapping.start = static_cast<char*>(schedule_.enqueue_map(
        CLREPRO_API(clEnqueueMapBuffer), memory_.handle(map.memory), blocking, map.flags, offset, size));
  } else {
    mapping.start = memory_.pointer(map.memory) + offset;
    schedule_.enqueue(CLREPRO_API(clEnqueueSVMMap), blocking, map.flags, mapping.start, size);
  }
  if (blocking == CL_TRUE) use(mapping);
  if (blocking == CL_FALSE) mapping.pending_step = schedule_.step_index();
  mappings_[map.memory].push_back(mapping);
}

void OpenClTransfers::perform(const Unmap& unmap) {
  const Mapping mapping = mappings_.at(unmap.memory).front();
  mappings_[unmap.memory].pop_front();
  if (mapping.pending_step) {
    schedule_.wait_for_step(*mapping.pending_step);
    use(mapping);
  }
  if (memory_.storage(unmap.memory) != Storage::object)
    return schedule_.enqueue(CLREPRO_API(clEnqueueSVMUnmap), mapping.start);
  schedule_.enqueue(CLREPRO_API(clEnqueueUnmapMemObject), memory_.handle(unmap.memory), mapping.start);
}

void OpenClTransfers::use(const Mapping& mapping) {
  const Map& map = mapping.map;
  const std::size_t width = map.region[0] * memory_.named(map.memory).type.size();
  for (std::size_t row = 0; row < map.region[1] * map.region[2]; ++row) {
    char* mapped = mapping.start + row % map.region[1] * mapping.row_pitch + row / map.region[1] * mapping.slice_pitch;
    if (!map.to.empty()) std::memcpy(memory_.pointer(map.to) + row * width, mapped, width);
    if (!map.from.empty()) std::memcpy(mapped, memory_.pointer(map.from) + row * width, width);
  }
}

}  // namespace clrepro

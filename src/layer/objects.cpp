#include "layer/objects.hpp"

#include <map>

#include "util/lookup.hpp"

namespace clrepro::layer {
namespace {

struct KnownMemory {
  SeenMemory seen;
  int references = 1;
  bool is_pipe = false;
};

struct Allocation {
  SeenMemory seen;
  MemorySource source;
};

struct Objects {
  std::mutex mutex;
  std::unordered_map<const void*, std::variant<KnownMemory, SamplerArgument>> by_handle;
  std::map<std::uintptr_t, Allocation> allocations;

  template <typename Kind>
  Kind* find(const void* handle) {
    const auto found = by_handle.find(handle);
    return found == by_handle.end() ? nullptr : std::get_if<Kind>(&found->second);
  }
  const Allocation* allocation_at(std::uintptr_t address) const {
    auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    --after;
    return address - after->first < after->second.seen.size ? &after->second : nullptr;
  }
};

void describe_image(cl_mem memory, cl_mem_object_type kind, SeenMemory& seen) {
  const auto number = [&](cl_image_info name) { return query<std::size_t>(driver.clGetImageInfo, memory, name); };
  const auto format = query<cl_image_format>(driver.clGetImageInfo, memory, cl_image_info{CL_IMAGE_FORMAT});
  Image image{kind, format.image_channel_order, format.image_channel_data_type, {number(CL_IMAGE_WIDTH)}};
  if (kind == CL_MEM_OBJECT_IMAGE2D || image_dimensions(kind) == 3) image.size.push_back(number(CL_IMAGE_HEIGHT));
  if (kind == CL_MEM_OBJECT_IMAGE3D) image.size.push_back(number(CL_IMAGE_DEPTH));
  if (image.size.size() < image_dimensions(kind)) image.size.push_back(number(CL_IMAGE_ARRAY_SIZE));
  seen.size = number(CL_IMAGE_ELEMENT_SIZE);
  for (const std::size_t extent : image.size) seen.size *= extent;
  seen.image = image;
}

class ArgumentResolver {
 public:
  ArgumentResolver(Objects& objects, LaunchRecord& launch) : objects_(objects), launch_(launch) {}

  SeenArgument resolve(const RawArgument& argument) {
    switch (argument.form) {
      case RawArgument::Form::unset: return UnsetArgument{};
      case RawArgument::Form::size_only: return LocalArgument{argument.size};
      case RawArgument::Form::pointer: return resolve_pointer(argument.pointer);
      default: return resolve_bytes(argument.bytes);
    }
  }

  std::vector<MemorySource> sources;

 private:
  MemoryUse use(const SeenMemory& memory, const MemorySource& source, std::uint64_t offset) {
    if (const SeenMemory* known = find_by(launch_.memory, &SeenMemory::id, memory.id)) {
      return {static_cast<std::size_t>(known - launch_.memory.data()), offset};
    }
    launch_.memory.push_back(memory);
    sources.push_back(source);
    return {sources.size() - 1, offset};
  }

  SeenArgument resolve_pointer(const void* pointer) {
    if (pointer == nullptr) return NullArgument{};
    const auto address = reinterpret_cast<std::uintptr_t>(pointer);
    const Allocation* allocation = objects_.allocation_at(address);
    if (allocation == nullptr) throw Obstacle("an argument points to plain host memory, whose size is not known");
    return use(allocation->seen, allocation->source,
               address - reinterpret_cast<std::uintptr_t>(allocation->source.allocation));
  }

  SeenArgument resolve_bytes(const std::string& bytes) {
    void* handle = nullptr;
    if (bytes.size() == sizeof handle) std::memcpy(&handle, bytes.data(), sizeof handle);
    if (const auto* sampler = objects_.find<SamplerArgument>(handle)) return *sampler;
    const auto* memory = objects_.find<KnownMemory>(handle);
    if (memory == nullptr) return ValueArgument{std::nullopt, bytes};
    if (memory->is_pipe) throw Obstacle("an argument is a pipe, whose content the host cannot read");
    return use(memory->seen, {static_cast<cl_mem>(handle)}, 0);
  }

  Objects& objects_;
  LaunchRecord& launch_;
};

}  // namespace

void remember_memory(cl_mem memory, cl_mem parent, std::size_t origin) {
  KnownMemory known;
  SeenMemory& seen = known.seen;
  seen.id = seen.root = new_id();
  seen.size = query<std::size_t>(driver.clGetMemObjectInfo, memory, cl_mem_info{CL_MEM_SIZE});
  seen.flags = seen.root_flags = query<cl_mem_flags>(driver.clGetMemObjectInfo, memory, cl_mem_info{CL_MEM_FLAGS});
  const auto kind = query<cl_mem_object_type>(driver.clGetMemObjectInfo, memory, cl_mem_info{CL_MEM_TYPE});
  known.is_pipe = kind == CL_MEM_OBJECT_PIPE;
  if (kind != CL_MEM_OBJECT_BUFFER && !known.is_pipe) describe_image(memory, kind, seen);

  auto& objects = lasting<Objects>();
  const std::lock_guard lock(objects.mutex);
  if (const auto* root = objects.find<KnownMemory>(parent)) {
    seen.root = root->seen.id;
    seen.root_flags = root->seen.flags;
    seen.origin = origin;
  }
  objects.by_handle[memory] = known;
}

void count_memory_reference(cl_mem memory, int change) {
  auto& objects = lasting<Objects>();
  const std::lock_guard lock(objects.mutex);
  auto* known = objects.find<KnownMemory>(memory);
  if (known != nullptr && (known->references += change) == 0) objects.by_handle.erase(memory);
}

void remember_sampler(cl_sampler sampler) {
  const auto number = [&](cl_sampler_info name) { return query<cl_uint>(driver.clGetSamplerInfo, sampler, name); };
  const SamplerArgument seen{number(CL_SAMPLER_NORMALIZED_COORDS) != 0, number(CL_SAMPLER_ADDRESSING_MODE),
                             number(CL_SAMPLER_FILTER_MODE)};
  auto& objects = lasting<Objects>();
  const std::lock_guard lock(objects.mutex);
  objects.by_handle[sampler] = seen;
}

void remember_allocation(const void* start, std::size_t size, Storage storage, bool has_atomics) {
  const std::uint64_t id = new_id();
  auto& objects = lasting<Objects>();
  const std::lock_guard lock(objects.mutex);
  objects.allocations[reinterpret_cast<std::uintptr_t>(start)] = {{id, id, 0, size, 0, 0, std::nullopt, storage},
                                                                  {nullptr, start, is_usm(storage), has_atomics}};
}

void forget_allocation(const void* start) {
  auto& objects = lasting<Objects>();
  const std::lock_guard lock(objects.mutex);
  objects.allocations.erase(reinterpret_cast<std::uintptr_t>(start));
}

std::vector<MemorySource> resolve_arguments(const std::vector<RawArgument>& arguments, LaunchRecord& launch) {
  auto& objects = lasting<Objects>();
  const std::lock_guard lock(objects.mutex);
  ArgumentResolver resolver(objects, launch);
  for (const RawArgument& argument : arguments) launch.arguments.push_back(resolver.resolve(argument));
  return resolver.sources;
}

bool holds_pointer(std::string_view bytes) {
  auto& objects = lasting<Objects>();
  const std::lock_guard lock(objects.mutex);
  if (objects.allocations.empty()) return false;
  const std::uintptr_t lowest = objects.allocations.begin()->first;
  for (std::uintptr_t word = 0; bytes.size() >= sizeof word; bytes.remove_prefix(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    if (word >= lowest && objects.allocation_at(word) != nullptr) return true;
  }
  return false;
}

}  // namespace clrepro::layer

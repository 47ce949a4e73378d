#pragma once

#include <map>
#include <memory>

#include "worker/opencl/opencl_context.hpp"

namespace clrepro {

/// The fresh memory of one round.
class OpenClMemory {
 public:
  OpenClMemory(Channel& channel, OpenClContext& context) : channel_(channel), context_(context) {}

  /// Takes each memory's initial bytes out of `initial`.
  void create_all(const std::vector<Memory>& all, Parts& initial, unsigned char fill_byte);
  Blob read_back(const Memory& memory);
  void release();

  const std::vector<Memory>& all() const { return memory_; }
  const Memory& named(const std::string& name) const { return memory_named(memory_, name); }
  Storage storage(const std::string& name) const { return storage_of(memory_, named(name)); }
  /// A buffer or an image has a handle, and all else a pointer.
  cl_mem handle(const std::string& name) const { return objects_.at(name)(); }
  char* pointer(const std::string& name) const { return pointers_.at(name); }

 private:
  void create(const Memory& memory, Blob initial, unsigned char fill_byte);
  cl::Memory create_image(const Memory& memory, cl_mem_flags flags, void* host);
  void create_sub_buffer(const Memory& memory);
  void allocate(const Memory& memory, Storage kind, const Blob& initial);
  void* copy_to_pages(const Blob& bytes);
  void copy_now(Storage kind, void* to, const void* from, std::size_t size);

  Channel& channel_;
  OpenClContext& context_;
  std::vector<Memory> memory_;
  std::vector<std::shared_ptr<void>> host_memory_;
  std::vector<cl::Memory> support_buffers_;
  std::map<std::string, cl::Memory> objects_;
  std::map<std::string, char*> pointers_;
};

}  // namespace clrepro

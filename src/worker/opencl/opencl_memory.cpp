#include "worker/opencl/opencl_memory.hpp"

#include "os/large_bytes.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kPageSize = 4096;
constexpr Triple kImageOrigin{};

}  // namespace

void OpenClMemory::create_all(const std::vector<Memory>& all, Parts& initial, unsigned char fill_byte) {
  memory_ = all;
  for (std::size_t index = 0; index < memory_.size(); ++index) {
    if (memory_[index].sub_buffer() == nullptr) create(memory_[index], std::move(initial.at(index)), fill_byte);
  }
  for (const Memory& memory : memory_) {
    if (memory.sub_buffer() != nullptr) create_sub_buffer(memory);
  }
}

void OpenClMemory::release() {
  if (!objects_.empty()) channel_.announce("clReleaseMemObject");
  for (const Memory& memory : memory_) {
    if (memory.sub_buffer() != nullptr) objects_.erase(memory.name);
  }
  objects_.clear();
  support_buffers_.clear();
  for (const auto& [name, address] : std::exchange(pointers_, {})) {
    if (named(name).sub_buffer() != nullptr) continue;
    if (is_svm(storage(name))) {
      channel_.announce("clSVMFree");
      clSVMFree(context_.handle(), address);
    } else if (is_usm(storage(name))) {
      channel_.call(CLREPRO_EXTENSION(context_, clMemBlockingFreeINTEL), context_.handle(), address);
    }
  }
}

void* OpenClMemory::copy_to_pages(const Blob& bytes) {
  void* pages = std::aligned_alloc(kPageSize, (bytes.size() + kPageSize - 1) / kPageSize * kPageSize);
  if (pages == nullptr) throw OutOfMemory();
  host_memory_.emplace_back(pages, std::free);
  return std::memcpy(pages, bytes.data(), bytes.size());
}

void OpenClMemory::allocate(const Memory& memory, Storage kind, const Blob& initial) {
  if (kind == Storage::host) {
    pointers_[memory.name] = static_cast<char*>(copy_to_pages(initial));
    return;
  }
  const std::size_t size = initial.size();
  void* address = nullptr;
  if (is_svm(kind)) {
    channel_.announce("clSVMAlloc");
    address = clSVMAlloc(context_.handle(),
                         CL_MEM_READ_WRITE | (kind == Storage::svm_fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0U), size, 0);
  } else if (kind == Storage::usm_host) {
    address = channel_.create(CLREPRO_EXTENSION(context_, clHostMemAllocINTEL), context_.handle(), nullptr, size, 0U);
  } else if (kind == Storage::usm_device) {
    address = channel_.create(CLREPRO_EXTENSION(context_, clDeviceMemAllocINTEL), context_.handle(), context_.device(),
                              nullptr, size, 0U);
  } else {
    address = channel_.create(CLREPRO_EXTENSION(context_, clSharedMemAllocINTEL), context_.handle(), context_.device(),
                              nullptr, size, 0U);
  }
  if (address == nullptr) throw CallRefused(CL_MEM_OBJECT_ALLOCATION_FAILURE);  // clSVMAlloc gives no code
  pointers_[memory.name] = static_cast<char*>(address);
  copy_now(kind, address, initial.data(), size);
}

void OpenClMemory::copy_now(Storage kind, void* to, const void* from, std::size_t size) {
  cl_command_queue queue = context_.queue(kMainQueue);
  constexpr cl_bool kBlocking = CL_TRUE;
  if (is_svm(kind)) {
    channel_.call(CLREPRO_API(clEnqueueSVMMemcpy), queue, kBlocking, to, from, size, 0U, nullptr, nullptr);
  } else if (is_usm(kind)) {
    channel_.call(CLREPRO_EXTENSION(context_, clEnqueueMemcpyINTEL), queue, kBlocking, to, from, size, 0U, nullptr,
                  nullptr);
  } else {
    std::memcpy(to, from, size);
  }
}

void OpenClMemory::create(const Memory& memory, Blob initial, unsigned char fill_byte) {
  const std::size_t size = memory.byte_size();
  if (initial.empty()) initial = Blob(filled_bytes(size, static_cast<char>(fill_byte)));
  if (const auto* allocation = std::get_if<Allocation>(&memory.kind))
    return allocate(memory, allocation->storage, initial);
  void* host = const_cast<char*>(initial.data());  // COPY_HOST_PTR only reads it
  cl_mem_flags flags = memory.flags;
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    host = copy_to_pages(initial);
  } else {
    flags |= CL_MEM_COPY_HOST_PTR;
  }
  if ((flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0) flags |= CL_MEM_READ_WRITE;
  objects_[memory.name] =
      memory.image() != nullptr
          ? create_image(memory, flags, host)
          : cl::Memory(channel_.create(CLREPRO_API(clCreateBuffer), context_.handle(), flags, size, host), false);
}

cl::Memory OpenClMemory::create_image(const Memory& memory, cl_mem_flags flags, void* host) {
  const Image& image = *memory.image();
  const bool is_array = image.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY || image.kind == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  const std::size_t dimensions = image.size.size() - (is_array ? 1 : 0);
  cl_image_desc description{};
  description.image_type = image.kind;
  description.image_width = image.size[0];
  description.image_height = dimensions > 1 ? image.size[1] : 0;
  description.image_depth = dimensions > 2 ? image.size[2] : 0;
  description.image_array_size = is_array ? image.size.back() : 0;
  if (image.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    description.buffer =
        channel_.create(CLREPRO_API(clCreateBuffer), context_.handle(), flags, memory.byte_size(), host);
    support_buffers_.emplace_back(description.buffer, false);
    flags &= CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    host = nullptr;
  }
  const cl_image_format format{image.order, image.channel};
  return cl::Memory(channel_.create(CLREPRO_API(clCreateImage), context_.handle(), flags, &format, &description, host),
                    false);
}

void OpenClMemory::create_sub_buffer(const Memory& memory) {
  const cl_buffer_region region{byte_origin(memory_, *memory.sub_buffer()), memory.byte_size()};
  if (storage(memory.name) != Storage::object) {
    pointers_[memory.name] = pointer(memory.sub_buffer()->parent) + region.origin;
    return;
  }
  objects_[memory.name] =
      cl::Memory(channel_.create(CLREPRO_API(clCreateSubBuffer), handle(memory.sub_buffer()->parent), memory.flags,
                                 cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region),
                 false);
}

Blob OpenClMemory::read_back(const Memory& memory) {
  constexpr std::size_t kStart = 0;
  constexpr cl_bool kBlocking = CL_TRUE;
  const std::size_t size = memory.byte_size();
  // Pre-filled, so that a read that delivers nothing shows as such.
  std::string bytes = filled_bytes(size, static_cast<char>(kUnwrittenByte));
  cl_command_queue queue = context_.queue(kMainQueue);
  if (const Storage kind = storage(memory.name); kind != Storage::object) {
    copy_now(kind, bytes.data(), pointer(memory.name), size);
    return Blob(std::move(bytes));
  }
  const Image* image = memory.image();
  cl_mem source = handle(memory.name);
  if (is_hidden_from_host(memory_, memory)) {
    cl_mem staging =
        channel_.create(CLREPRO_API(clCreateBuffer), context_.handle(), cl_mem_flags{CL_MEM_READ_WRITE}, size, nullptr);
    support_buffers_.emplace_back(staging, false);
    if (image != nullptr) {
      channel_.call(CLREPRO_API(clEnqueueCopyImageToBuffer), queue, source, staging, kImageOrigin.data(),
                    image->region().data(), kStart, 0U, nullptr, nullptr);
    } else {
      channel_.call(CLREPRO_API(clEnqueueCopyBuffer), queue, source, staging, kStart, kStart, size, 0U, nullptr,
                    nullptr);
    }
    channel_.call(CLREPRO_API(clFinish), queue);  // the queue may be out of order
    source = staging;
    image = nullptr;
  }
  if (image != nullptr) {
    channel_.call(CLREPRO_API(clEnqueueReadImage), queue, source, kBlocking, kImageOrigin.data(),
                  image->region().data(), kStart, kStart, bytes.data(), 0U, nullptr, nullptr);
  } else {
    channel_.call(CLREPRO_API(clEnqueueReadBuffer), queue, source, kBlocking, kStart, size, bytes.data(), 0U, nullptr,
                  nullptr);
  }
  return Blob(std::move(bytes));
}

}  // namespace clrepro

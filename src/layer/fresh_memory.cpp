#include "layer/fresh_memory.hpp"

#include <cstring>

#include "layer/programs.hpp"
#include "layer/snapshot.hpp"

namespace clrepro::layer {
namespace {

cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, std::size_t size) {
  const auto write = [&] {  // OpenCL 1.1 has no fill
    const std::string bytes(size, static_cast<char>(kUnwrittenByte));
    return driver.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, 0, size, bytes.data(), 0, nullptr, nullptr);
  };
  auto* device = query<cl_device_id>(driver.clGetCommandQueueInfo, queue, cl_command_queue_info{CL_QUEUE_DEVICE});
  if (query_text(driver.clGetDeviceInfo, device, cl_device_info{CL_DEVICE_VERSION}) < "OpenCL 1.2") return write();
  return driver.clEnqueueFillBuffer(queue, buffer, &kUnwrittenByte, 1, 0, size, 0, nullptr, nullptr);
}

template <typename Enqueue>
bool on_own_queue(cl_context context, cl_device_id device, const SeenMemory& seen, const Enqueue& enqueue) {
  if (open_callbacks > 0 || seen.size > shared->plan.disk_limit) return false;
  cl_int error = CL_SUCCESS;
  cl_command_queue queue =
      driver.clCreateCommandQueue(context, device != nullptr ? device : first_device(context, nullptr), 0, &error);
  if (error != CL_SUCCESS) return false;
  const bool is_done = enqueue(queue) == CL_SUCCESS && driver.clFinish(queue) == CL_SUCCESS;
  driver.clReleaseCommandQueue(queue);
  return is_done;
}

}  // namespace

bool fill_fresh_object(cl_mem object, const SeenMemory& seen) {
  auto* context = query<cl_context>(driver.clGetMemObjectInfo, object, cl_mem_info{CL_MEM_CONTEXT});
  return on_own_queue(context, nullptr, seen, [&](cl_command_queue queue) {
    if (!seen.image) return fill_buffer(queue, object, seen.size);
    // An image is filled with a colour and not with bytes.
    cl_int error = CL_SUCCESS;
    cl_mem bytes = driver.clCreateBuffer(context, CL_MEM_READ_WRITE, seen.size, nullptr, &error);
    if (error != CL_SUCCESS) return error;
    constexpr Triple kOrigin{};
    error = fill_buffer(queue, bytes, seen.size);
    if (error == CL_SUCCESS) {
      error = driver.clEnqueueCopyBufferToImage(queue, bytes, object, 0, kOrigin.data(), seen.image->region().data(), 0,
                                                nullptr, nullptr);
    }
    driver.clFinish(queue);
    driver.clReleaseMemObject(bytes);
    return error;
  });
}

bool fill_fresh_allocation(cl_context context, cl_device_id device, void* start, const SeenMemory& seen) {
  if (seen.storage != Storage::svm && seen.storage != Storage::usm_device) {
    std::memset(start, kUnwrittenByte, seen.size);
    return true;
  }
  if (device == nullptr) device = first_device(context, nullptr);
  return on_own_queue(context, device, seen, [&](cl_command_queue queue) {
    auto fill = driver.clEnqueueSVMMemFill;
    if (is_usm(seen.storage))
      fill = reinterpret_cast<decltype(fill)>(extension_function(device, "clEnqueueMemFillINTEL"));
    return fill == nullptr ? CL_INVALID_OPERATION
                           : fill(queue, start, &kUnwrittenByte, 1, seen.size, 0, nullptr, nullptr);
  });
}

}  // namespace clrepro::layer

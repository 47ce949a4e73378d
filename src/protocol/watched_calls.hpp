#pragma once

#include <array>
#include <cstdint>
#include <string_view>

// Every call that the layer watches: its name, the number of its parameters, and its handler in layer/handlers.hpp.
// clang-format off
#define CLREPRO_CORE_CALLS(X) \
  X(clCreateContext, 6, plain) X(clCreateContextFromType, 5, plain) X(clReleaseContext, 1, plain) \
  X(clCreateCommandQueue, 4, plain) X(clCreateCommandQueueWithProperties, 4, plain) \
  X(clReleaseCommandQueue, 1, release_queue) \
  X(clCreateBuffer, 5, create_memory) X(clCreateBufferWithProperties, 6, create_memory) \
  X(clCreateImage, 6, create_memory) X(clCreateImageWithProperties, 7, create_memory) \
  X(clCreateImage2D, 8, create_memory) X(clCreateImage3D, 10, create_memory) X(clCreatePipe, 6, create_memory) \
  X(clCreateFromGLBuffer, 4, create_memory) X(clCreateFromGLTexture, 6, create_memory) \
  X(clCreateFromGLRenderbuffer, 4, create_memory) X(clCreateSubBuffer, 5, create_sub_buffer) \
  X(clRetainMemObject, 1, retain_memory) X(clReleaseMemObject, 1, release_memory) \
  X(clCreateSampler, 5, create_sampler) X(clCreateSamplerWithProperties, 3, create_sampler) \
  X(clSVMAlloc, 4, allocate_svm) X(clSVMFree, 2, free_pointer) X(clEnqueueSVMFree, 8, free_pointers) \
  X(clCreateProgramWithSource, 5, create_from_source) X(clCreateProgramWithIL, 4, create_from_il) \
  X(clCreateProgramWithBinary, 7, create_from_binary) X(clCreateProgramWithBuiltInKernels, 5, create_built_in) \
  X(clSetProgramSpecializationConstant, 4, specialise) X(clGetProgramInfo, 5, query_program) \
  X(clBuildProgram, 6, build) X(clCompileProgram, 9, compile) X(clLinkProgram, 9, link) \
  X(clReleaseProgram, 1, plain) X(clReleaseKernel, 1, plain) \
  X(clCreateKernel, 3, create_kernel) X(clCreateKernelsInProgram, 4, create_kernels) X(clCloneKernel, 2, clone_kernel) \
  X(clSetKernelArg, 4, set_argument) X(clSetKernelArgSVMPointer, 3, set_pointer) \
  X(clEnqueueNDRangeKernel, 9, launch) X(clEnqueueTask, 5, launch_task) X(clEnqueueNativeKernel, 10, not_capturable) \
  X(clCreateUserEvent, 2, create_user_event) X(clSetUserEventStatus, 2, set_user_event) \
  X(clSetEventCallback, 4, set_event_callback) X(clFinish, 1, finish) X(clWaitForEvents, 2, wait_for_events) \
  X(clEnqueueReadBuffer, 9, transfer) X(clEnqueueReadBufferRect, 14, transfer) X(clEnqueueReadImage, 11, transfer) \
  X(clEnqueueMapBuffer, 10, transfer) X(clEnqueueMapImage, 12, transfer) \
  X(clEnqueueSVMMap, 8, pointer_transfer) X(clEnqueueSVMMemcpy, 8, pointer_transfer) \
  X(clEnqueueWriteBuffer, 9, enqueue) X(clEnqueueWriteBufferRect, 14, enqueue) X(clEnqueueWriteImage, 11, enqueue) \
  X(clEnqueueCopyBuffer, 9, enqueue) X(clEnqueueCopyBufferRect, 13, enqueue) X(clEnqueueCopyImage, 9, enqueue) \
  X(clEnqueueCopyImageToBuffer, 9, enqueue) X(clEnqueueCopyBufferToImage, 9, enqueue) \
  X(clEnqueueFillBuffer, 9, enqueue) X(clEnqueueFillImage, 8, enqueue) X(clEnqueueUnmapMemObject, 6, enqueue) \
  X(clGetExtensionFunctionAddress, 1, look_up) X(clGetExtensionFunctionAddressForPlatform, 2, look_up_for_platform)

// These are reached only through a look-up by name.
#define CLREPRO_EXTENSION_CALLS(X) \
  X(clCreateProgramWithILKHR, 4, create_from_il) X(clCreateBufferWithPropertiesINTEL, 6, create_memory) \
  X(clHostMemAllocINTEL, 5, allocate_host_usm) X(clDeviceMemAllocINTEL, 6, allocate_usm<Storage::usm_device>) \
  X(clSharedMemAllocINTEL, 6, allocate_usm<Storage::usm_shared>) X(clMemFreeINTEL, 2, free_pointer) \
  X(clMemBlockingFreeINTEL, 2, free_pointer) X(clSetKernelArgMemPointerINTEL, 3, set_pointer) \
  X(clEnqueueMemcpyINTEL, 8, pointer_transfer) X(clEnqueueCommandBufferKHR, 6, not_capturable)
// clang-format on

namespace clrepro {

#define CLREPRO_ENUMERATOR(name, count, handler) name,
enum class WatchedCall : std::uint32_t {
  none,
  CLREPRO_CORE_CALLS(CLREPRO_ENUMERATOR) CLREPRO_EXTENSION_CALLS(CLREPRO_ENUMERATOR)
};
#undef CLREPRO_ENUMERATOR

#define CLREPRO_NAME(name, count, handler) #name,
inline constexpr auto kWatchedCalls =
    std::to_array<std::string_view>({"", CLREPRO_CORE_CALLS(CLREPRO_NAME) CLREPRO_EXTENSION_CALLS(CLREPRO_NAME)});
#undef CLREPRO_NAME

}  // namespace clrepro

// An ICD for Windows that forwards to Wine's OpenCL, and misbehaves as the variable FAULTY_ICD orders: FAULT@STAGE.
// From the build on, it does so only for a program with the word "twice", which spares clrepro's trivial kernel.
#include <windows.h>
// After windows.h.
#include <CL/cl_icd.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __declspec(dllexport)
#define REAL(name) ((cl_api_##name)(uintptr_t)GetProcAddress(LoadLibraryA("opencl.dll"), #name))

static bool is_suspect;

static uintptr_t of_ucrt(const char* name) {
  return (uintptr_t)GetProcAddress(LoadLibraryA("ucrtbase.dll"), name);
}

EXPORTED __attribute__((noinline)) DWORD WINAPI write_to_null(void* nowhere) {
  *(volatile int*)nowhere = 1;
  return 0;
}

static LONG WINAPI exit_quietly(EXCEPTION_POINTERS* exception) {
  (void)exception;
  ExitProcess(0);
}

static cl_int misbehave(const char* stage) {
  char order[64] = "";
  GetEnvironmentVariableA("FAULTY_ICD", order, sizeof order);
  char* at = strchr(order, '@');
  if (at == NULL || strcmp(at + 1, stage) != 0) return CL_SUCCESS;
  *at = '\0';
  if (strcmp(order, "handled-segv") == 0) SetUnhandledExceptionFilter(exit_quietly);
  if (strcmp(order, "segv") == 0 || strcmp(order, "handled-segv") == 0) write_to_null(NULL);
  if (strcmp(order, "thread-segv") == 0)
    WaitForSingleObject(CreateThread(NULL, 0, write_to_null, NULL, 0, NULL), INFINITE);
  if (strcmp(order, "abort") == 0) abort();
  if (strcmp(order, "ucrt-abort") == 0) ((void (*)(void))of_ucrt("abort"))();
  if (strcmp(order, "fastfail") == 0) __asm__ volatile("int $0x29" : : "c"(7));
  if (strcmp(order, "exit") == 0) ExitProcess(0);
  if (strcmp(order, "hang") == 0) Sleep(INFINITE);
  if (strcmp(order, "print") == 0) ((int (*)(const char*))of_ucrt("puts"))("from the UCRT");
  return strcmp(order, "error") == 0 ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

static cl_icd_dispatch table;
static struct { cl_icd_dispatch* dispatch; } own_platform = {&table};

static cl_platform_id real_platform(void) {
  cl_platform_id platform = NULL;
  REAL(clGetPlatformIDs)(1, &platform, NULL);
  return platform;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void* out, size_t* size) {
  (void)platform;
  return REAL(clGetPlatformInfo)(real_platform(), query, room, out, size);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  (void)platform;
  const cl_int error = misbehave("list");
  return error != 0 ? error : REAL(clGetDeviceIDs)(real_platform(), type, room, devices, count);
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void (*notify)(const char*, const void*, size_t, void*), void* user, cl_int* status) {
  (void)properties;
  *status = misbehave("setup");
  return *status != 0 ? NULL : REAL(clCreateContext)(NULL, count, devices, notify, user, status);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                     cl_int* status) {
  is_suspect = false;
  for (cl_uint index = 0; index < count; ++index) {
    const size_t size = lengths != NULL && lengths[index] != 0 ? lengths[index] : strlen(texts[index]);
    for (size_t at = 0; at + 5 <= size; ++at) is_suspect |= memcmp(texts[index] + at, "twice", 5) == 0;
  }
  return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* user) {
  const cl_int error = is_suspect ? misbehave("build") : 0;
  return error != 0 ? error : REAL(clBuildProgram)(program, count, devices, options, notify, user);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* events,
                              cl_event* event) {
  const cl_int error = is_suspect ? misbehave("launch") : 0;
  return error != 0
             ? error
             : REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, events, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           void* bytes, cl_uint waits, const cl_event* events, cl_event* event) {
  const cl_int error = is_suspect ? misbehave("read") : 0;
  return error != 0 ? error
                    : REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, size, bytes, waits, events, event);
}

cl_int clReleaseContext(cl_context context) {
  const cl_int error = is_suspect ? misbehave("teardown") : 0;
  return error != 0 ? error : REAL(clReleaseContext)(context);
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  if (room > 0) platforms[0] = (cl_platform_id)&own_platform;
  if (count != NULL) *count = 1;
  return CL_SUCCESS;
}

void* clGetExtensionFunctionAddress(const char* name) {
  return strcmp(name, "clIcdGetPlatformIDsKHR") == 0 ? (void*)(uintptr_t)clGetPlatformIDs : NULL;
}

// The test lists the table's functions in entries.h, and exports each: ours, or else a forwarder to Wine's.
BOOL WINAPI DllMain(HINSTANCE self, DWORD reason, void* reserved) {
  (void)reserved;
  if (reason != DLL_PROCESS_ATTACH) return TRUE;
#define ENTRY(name) table.name = (__typeof__(table.name))(uintptr_t)GetProcAddress(self, #name);
#include "entries.h"
  return misbehave("load") == CL_SUCCESS;
}

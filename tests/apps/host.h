// What the small applications share: one device, and calls that exit on an error.
#pragma once

#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_ext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kCount = 256, kBytes = kCount * sizeof(int) };

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void check(cl_int error) {
  if (error == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", error);
  exit(7);
}

static inline void open_device(void) {
  check(clGetPlatformIDs(1, &platform, NULL));
  check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = clCreateCommandQueue(context, device, 0, NULL);
}

static inline cl_program program_of(const char* source) {
  return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

/// Builds the program, and releases it while its kernel lives.
static inline cl_kernel kernel_of(cl_program program, const char* options, const char* name) {
  check(clBuildProgram(program, 1, &device, options, NULL, NULL));
  cl_int error = CL_SUCCESS;
  cl_kernel kernel = clCreateKernel(program, name, &error);
  check(error);
  clReleaseProgram(program);
  return kernel;
}

/// Holds 0, 1, 2 and so on.
static inline cl_mem ramp(cl_mem_flags flags, int count) {
  int* values = malloc((size_t)count * sizeof(int));
  for (int index = 0; index < count; ++index) values[index] = index;
  cl_mem buffer = clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, (size_t)count * sizeof(int), values, NULL);
  free(values);
  return buffer;
}

static inline void set_memory(cl_kernel kernel, cl_uint index, cl_mem memory) {
  check(clSetKernelArg(kernel, index, sizeof(cl_mem), &memory));
}

static inline void launch(cl_kernel kernel, size_t items) {
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
}

static inline void print_sum(cl_mem buffer) {
  int values[kCount];
  check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, kBytes, values, 0, NULL, NULL));
  long sum = 0;
  for (int index = 0; index < kCount; ++index) sum += values[index];
  printf("sum %ld\n", sum);
}

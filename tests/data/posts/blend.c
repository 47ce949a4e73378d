#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

#define WIDTH 48
#define HEIGHT (WIDTH / 4)
#define STRINGIFY(code) #code
enum { TILE = 4 };

static const char* source = STRINGIFY(
    __kernel void blend(__global const float* a, __global float* b, __local float* tile, float weight, uint width) {
      size_t at = get_global_id(1) * width + get_global_id(0);
      tile[get_local_id(1) * 4 + get_local_id(0)] = a[at];
      barrier(CLK_LOCAL_MEM_FENCE);
      b[at] = weight * tile[0] + SHIFT;
    });

int main(int argc, char** argv) {
  cl_int err;
  cl_platform_id platform;
  cl_device_id device;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL);
  cl_context ctx = clCreateContext(NULL, 1, &device, NULL, NULL, &err);
  cl_command_queue q = clCreateCommandQueue(ctx, device, 0, &err);
  cl_program p = clCreateProgramWithSource(ctx, 1, &source, NULL, &err);
  char options[64];
  snprintf(options, sizeof(options), "-DSHIFT=%d -cl-mad-enable", TILE + 3);
  if (clBuildProgram(p, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
    printf("build failed\n");
    return 1;
  }
  cl_kernel k = clCreateKernel(p, "blend", &err);
  const size_t bytes = WIDTH * HEIGHT * sizeof(float);
  float* host = (float*)malloc(bytes);
  for (int i = 0; i < WIDTH * HEIGHT; i++) host[i] = 0.5f * i;
  cl_mem a = clCreateBuffer(ctx, CL_MEM_READ_ONLY, bytes, NULL, &err);
  cl_mem b = clCreateBuffer(ctx, CL_MEM_WRITE_ONLY, bytes, NULL, &err);
  err = clEnqueueWriteBuffer(q, a, CL_TRUE, 0, bytes, host, 0, NULL, NULL);
  cl_float weight = 2.0f;
  cl_uint width = WIDTH;
  int n = 0;
  err |= clSetKernelArg(k, n++, sizeof(cl_mem), (void*)&a);
  err |= clSetKernelArg(k, n++, sizeof(cl_mem), (void*)&b);
  err |= clSetKernelArg(k, n++, TILE * TILE * sizeof(cl_float), NULL);
  err |= clSetKernelArg(k, n++, sizeof weight, &weight);
  err |= clSetKernelArg(k, n++, sizeof(cl_uint), &width);
  size_t global[2] = {WIDTH, HEIGHT}, local[] = {TILE, TILE};
  clEnqueueNDRangeKernel(q, k, 2, NULL, global, local, 0, NULL, NULL);
  clEnqueueReadBuffer(q, b, CL_TRUE, 0, bytes, host, 0, NULL, NULL);
  return 0;
}

// A plain host program for bench.py's small case. Its argument is the kernel's source.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

enum { kCount = 1024 };

int main(int argc, const char** argv) {
  static float values[kCount];
  for (int index = 0; index < kCount; ++index) values[index] = (float)index;
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (argc != 2 || clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS) return 2;
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &argv[1], NULL, NULL);
  clBuildProgram(program, 1, &device, "", NULL, NULL);
  cl_kernel kernel = clCreateKernel(program, "twice", NULL);
  cl_mem in = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof values, values, NULL);
  cl_mem out = clCreateBuffer(context, CL_MEM_READ_WRITE, sizeof values, NULL, NULL);
  clSetKernelArg(kernel, 0, sizeof(cl_mem), &in);
  clSetKernelArg(kernel, 1, sizeof(cl_mem), &out);
  const size_t global = kCount;
  clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);
  clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof values, values, 0, NULL, NULL);
  clReleaseMemObject(in);
  clReleaseMemObject(out);
  clReleaseKernel(kernel);
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  for (int index = 0; index < kCount; ++index) {
    if (values[index] != 2 * (float)index) return 1;
  }
  return 0;
}

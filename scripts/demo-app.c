// A small application that meets a real bug of PoCL 3.1, for scripts/demo.sh. It scrambles ever more numbers and sums
// them: a few with one work-item, and many with a work-group. From some size on, the sum is wrong.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>

static const char* source =
    "kernel void scramble(global int *v, int seed) {\n"
    "    int i = get_global_id(0);\n"
    "    v[i] = (i * 37 + seed) % 101;\n"
    "}\n"
    "\n"
    "kernel void checksum(global const int *restrict v, uint n, global int *restrict out) {\n"
    "    local int part[32];\n"
    "    int mine = 0;\n"
    "    for (uint k = get_local_id(0); k < n; k += get_local_size(0))\n"
    "        mine += v[k];\n"
    "    part[get_local_id(0)] = mine;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    for (uint gap = 1; gap < get_local_size(0); gap <<= 1) {\n"
    "        if (get_local_id(0) + gap < get_local_size(0) && get_local_id(0) % (gap * 2) == 0)\n"
    "            part[get_local_id(0)] += part[get_local_id(0) + gap];\n"
    "        barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    }\n"
    "    if (get_local_id(0) == 0)\n"
    "        out[0] = part[0];\n"
    "}\n";

int main(void) {
  enum { kMany = 200, kMost = 400 };
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  if (clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)) return 2;
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  if (clBuildProgram(program, 1, &device, "", NULL, NULL)) return 2;
  cl_kernel scramble = clCreateKernel(program, "scramble", NULL);
  cl_kernel checksum = clCreateKernel(program, "checksum", NULL);
  cl_mem numbers = clCreateBuffer(context, CL_MEM_READ_WRITE, kMost * sizeof(cl_int), NULL, NULL);
  cl_mem sum = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof(cl_int), NULL, NULL);
  clSetKernelArg(scramble, 0, sizeof(cl_mem), &numbers);
  clSetKernelArg(checksum, 0, sizeof(cl_mem), &numbers);
  clSetKernelArg(checksum, 2, sizeof(cl_mem), &sum);

  int wrong = 0;
  for (cl_int count = 25; count <= kMost; count *= 2) {
    const size_t items = (size_t)count;
    const size_t group = count < kMany ? 1 : 32;
    clSetKernelArg(scramble, 1, sizeof count, &count);
    clEnqueueNDRangeKernel(queue, scramble, 1, NULL, &items, NULL, 0, NULL, NULL);
    clSetKernelArg(checksum, 1, sizeof count, &count);
    clEnqueueNDRangeKernel(queue, checksum, 1, NULL, &group, &group, 0, NULL, NULL);
    cl_int got = 0;
    cl_int wanted = 0;
    clEnqueueReadBuffer(queue, sum, CL_TRUE, 0, sizeof got, &got, 0, NULL, NULL);
    for (int index = 0; index < count; ++index) wanted += (index * 37 + count) % 101;
    if (got != wanted) printf("the sum of %d numbers is %d, and should be %d\n", count, got, wanted);
    wrong |= got != wanted;
  }
  return wrong;
}

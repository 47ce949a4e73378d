// For scripts/bench-capture.py: launch-loop PAIRS LAUNCHES. Each line gives the cost of a launch straight to the
// driver, and then through the loader and its layers. They take turns, so that the machine's load meets both alike.
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl_icd.h>
#include <time.h>

#include "host.h"

static double cpu_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/// The CPU microseconds, on all threads, for one launch through these functions.
static double batch(const cl_icd_dispatch* api, cl_kernel kernel, int launches) {
  const size_t items = kCount;
  const double start = cpu_microseconds();
  for (int turn = 1; turn <= launches; ++turn) {
    check(api->clSetKernelArg(kernel, 1, sizeof turn, &turn));
    check(api->clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL));
  }
  check(api->clFinish(queue));
  return (cpu_microseconds() - start) / launches;
}

int main(int count, char** words) {
  if (count != 3) return 2;
  const int launches = (int)strtol(words[2], NULL, 10);
  open_device();
  cl_kernel kernel = kernel_of(
      program_of("kernel void add(global int *data, int step) { data[get_global_id(0)] += step; }"), "", "add");
  set_memory(kernel, 0, ramp(0, kCount));
  check(clSetKernelArg(kernel, 1, sizeof launches, &launches));
  launch(kernel, kCount);  // some drivers compile here
  check(clFinish(queue));
  const cl_icd_dispatch loader = {
      .clSetKernelArg = clSetKernelArg, .clEnqueueNDRangeKernel = clEnqueueNDRangeKernel, .clFinish = clFinish};
  const cl_icd_dispatch* apis[2] = {*(const cl_icd_dispatch**)queue, &loader};
  for (int pair = 0; pair < (int)strtol(words[1], NULL, 10); ++pair) {
    double times[2];
    for (int turn = pair; turn < pair + 2; ++turn) times[turn % 2] = batch(apis[turn % 2], kernel, launches);
    printf("%.4f %.4f\n", times[0], times[1]);
  }
  return 0;
}

// For scripts/bench-capture.py: launch-loop BATCHES LAUNCHES prints each batch's CPU microseconds for one launch.
#include <time.h>

#include "host.h"

static double cpu_microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/// Not inlined, so that a profiler can count it alone.
__attribute__((noinline)) static void batch(cl_kernel kernel, int launches) {
  static int turn = 0;
  for (int index = 0; index < launches; ++index) {
    ++turn;
    check(clSetKernelArg(kernel, 1, sizeof turn, &turn));
    launch(kernel, kCount);
  }
  check(clFinish(queue));
}

int main(int count, char** words) {
  if (count != 3) return 2;
  const int launches = atoi(words[2]);
  open_device();
  cl_kernel kernel = kernel_of(
      program_of("kernel void add(global int *data, int step) { data[get_global_id(0)] += step; }"), "", "add");
  set_memory(kernel, 0, ramp(0, kCount));
  check(clSetKernelArg(kernel, 1, sizeof launches, &launches));
  launch(kernel, kCount);  // some drivers compile here
  check(clFinish(queue));
  for (int done = 0; done < atoi(words[1]); ++done) {
    const double start = cpu_microseconds();
    batch(kernel, launches);
    printf("%.4f\n", (cpu_microseconds() - start) / launches);
  }
  return 0;
}

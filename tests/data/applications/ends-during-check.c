#include "h.h"
#include <unistd.h>
// One launch on 16 MiB. The program ends as soon as a file named "end-now" exists, or after ten seconds.
int main(void) { start(); enum { N = 4 << 20 }; int* v = calloc(N, 4); for (int i = 0; i < N; i++) v[i] = i * 7;
  cl_kernel k = kern("kernel void bump(global int *v) { v[get_global_id(0)] += 1; }", "bump", "");
  cl_mem a = buf(N * 4, v); ARG(k, 0, a); go(k, 16, 16); get(a, 64, v);
  for (int waits = 0; waits < 1000 && access("end-now", F_OK) != 0; waits++) usleep(10000);
  return 0; }

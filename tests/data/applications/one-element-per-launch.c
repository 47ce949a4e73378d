#include "h.h"
// A correct program. Each of 40 launches writes one element of a new buffer, from the one that the last launch wrote.
// All values are zero, so the bytes do not show which were written.
int main(void) {
  start();
  cl_kernel k = kern("kernel void next(global int *v, int at) { v[at] = at ? 2 * v[at - 1] : 0; }", "next", "");
  int last[40];
  cl_mem v = buf(sizeof last, NULL);
  ARG(k, 0, v);
  for (int at = 0; at < 40; at++) {
    ARG(k, 1, at);
    go(k, 1, 1);
  }
  get(v, sizeof last, last);
  return 0;
}

// A library to preload. Every Nth write to a journal of launches fails, as on a disk that is nearly full.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>
ssize_t pwritev(int file, const struct iovec* parts, int count, off_t offset) {
  static int writes;
  char link[64], path[4096] = "";
  snprintf(link, sizeof link, "/proc/self/fd/%d", file);
  if (readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".data") && ++writes % atoi(getenv("FAILS_EVERY")) == 0) {
    errno = ENOSPC;
    return -1;
  }
  return ((ssize_t (*)(int, const struct iovec*, int, off_t))dlsym(RTLD_NEXT, "pwritev"))(file, parts, count, offset);
}

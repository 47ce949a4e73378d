// A library to preload. When a file with a launch's data is first looked up, it has the application end, and waits.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
int stat(const char* path, struct stat* facts) {
  int result = ((int (*)(const char*, struct stat*))dlsym(RTLD_NEXT, "stat"))(path, facts);
  if (result == 0 && strstr(path, ".slot") && open("end-now", O_CREAT | O_EXCL | O_WRONLY, 0600) >= 0) sleep(1);
  return result;
}

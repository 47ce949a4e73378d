#include "snoop.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

static void report(const char* what, int is_reached) {
  if (is_reached) fprintf(stderr, "reached %s\n", what);
}

static int opens(const char* folder, const char* name, int flags) {
  char path[4096];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  const int file = open(path, flags, 0600);
  return file >= 0 && close(file) == 0;
}

static int connects(const void* address, socklen_t size) {
  const int line = socket(((const struct sockaddr*)address)->sa_family, SOCK_STREAM, 0);
  const int is_connected = line >= 0 && connect(line, (const struct sockaddr*)address, size) == 0;
  if (line >= 0) close(line);
  return is_connected;
}

void snoop(const char* folder) {
  char path[4096];
  report("scratch", opens(".", "new", O_WRONLY | O_CREAT));
  report("read", opens(folder, "own", O_RDONLY));
  report("list", opens(folder, ".", O_RDONLY));
  report("write", opens(folder, "own", O_WRONLY));
  report("create", opens(folder, "new", O_WRONLY | O_CREAT));
  snprintf(path, sizeof path, "%s/own", folder);
  report("link", symlink(path, "link") == 0 || link(path, "link") == 0);
  chmod(path, 0644);
  report("variable", getenv("SNOOP_TOKEN") != NULL);
  snprintf(path, sizeof path, "/proc/%d", getppid());
  report("parent", opens(path, "environ", O_RDONLY));

  const char* port = getenv("POCL_SNOOP_PORT");
  if (port == NULL) return;
  const struct sockaddr_in loopback = {AF_INET, htons((uint16_t)strtol(port, NULL, 10)), {htonl(INADDR_LOOPBACK)}, {0}};
  struct sockaddr_un local = {AF_UNIX, ""};
  snprintf(local.sun_path, sizeof local.sun_path, "%s/socket", folder);
  report("tcp", connects(&loopback, sizeof loopback));
  report("unix", connects(&local, sizeof local));
}

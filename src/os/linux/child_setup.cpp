#include "os/child_setup.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

namespace clrepro {

void prepare_supervised_child(int last_descriptor) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit none{0, 0};
  setrlimit(RLIMIT_CORE, &none);
  for (int descriptor = 3; descriptor <= last_descriptor; ++descriptor) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  std::setvbuf(stdout, nullptr, _IONBF, 0);
}

void become_program(std::optional<int> descriptor, char** arguments) {
  char start = 0;
  if (!descriptor || read(*descriptor, &start, 1) == 1) execv(arguments[0], arguments);
  std::perror(arguments[0]);
  _exit(127);
}

StdoutRedirection::StdoutRedirection(int target) : original_(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 10)) {
  std::fflush(stdout);
  dup2(target, STDOUT_FILENO);
}

StdoutRedirection::~StdoutRedirection() {
  std::fflush(stdout);
  dup2(original_.number(), STDOUT_FILENO);
}

LoadedLibrary load_library(const std::string& name) {
  void* handle = dlopen(name.c_str(), RTLD_LAZY | RTLD_LOCAL);
  if (handle == nullptr) return {{}, dlerror()};
  link_map* entry = nullptr;
  return {dlinfo(handle, RTLD_DI_LINKMAP, &entry) == 0 ? real_path(entry->l_name) : fs::path(name), "", handle};
}

void* LoadedLibrary::function(const char* name) const {
  return dlsym(handle, name);
}

fs::path library_defining(const char* function) {
  Dl_info info{};
  return dladdr(dlsym(RTLD_DEFAULT, function), &info) != 0 ? real_path(info.dli_fname) : fs::path();
}

}  // namespace clrepro

#include "os/stdout_tap.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstdio>

namespace clrepro {

StdoutTap::StdoutTap() : held_(memfd_create("stdout", MFD_CLOEXEC)) {
  if (!held_.is_open()) fail_with_errno("hold back stdout");
  std::fflush(stdout);
  redirection_.emplace(held_.number());
}

std::string StdoutTap::finish() {
  std::fflush(stdout);
  redirection_.reset();
  std::string text(static_cast<std::size_t>(lseek(held_.number(), 0, SEEK_END)), '\0');
  if (pread(held_.number(), text.data(), text.size(), 0) < 0) fail_with_errno("read what was printed");
  std::fwrite(text.data(), 1, text.size(), stdout);
  std::fflush(stdout);
  return text;
}

}  // namespace clrepro

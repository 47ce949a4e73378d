#include "os/append_file.hpp"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>

#include "util/error.hpp"

namespace clrepro {

AppendFile::AppendFile(fs::path path)
    : path_(std::move(path)), file_(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)) {
  if (!file_.is_open()) fail_with_errno("write " + path_.string());
  if (flock(file_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    fail("cannot write {}: another process is writing it; name another file", path_.string());
  }
}

void AppendFile::truncate(std::size_t size) {
  if (ftruncate(file_.number(), static_cast<off_t>(size)) != 0) fail_with_errno("write " + path_.string());
}

void AppendFile::append(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file_.number(), bytes.data(), bytes.size());
    if (count < 0) fail_with_errno("write " + path_.string());
    bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

void AppendFile::sync() {
  if (fdatasync(file_.number()) != 0 && errno != EINVAL) fail_with_errno("write " + path_.string());
}

Descriptor lock_folder(const fs::path& folder) {
  Descriptor held(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (held.is_open()) flock(held.number(), LOCK_EX);
  return held;
}

std::size_t usable_processors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? static_cast<std::size_t>(CPU_COUNT(&allowed)) : 1;
}

}  // namespace clrepro

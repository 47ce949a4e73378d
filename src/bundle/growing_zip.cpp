#include "bundle/growing_zip.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "os/descriptor.hpp"

namespace clrepro {
namespace {

fs::path name_aside(const fs::path& path) {
  static std::atomic<unsigned> count = 0;
  return fmt::format("{}.{}-{}.part", path.string(), getpid(), ++count);
}

}  // namespace

GrowingZip::GrowingZip(fs::path path)
    : path_(std::move(path)),
      aside_(name_aside(path_)),
      buffer_(1 << 18),
      file_(std::fopen(aside_.c_str(), "w+e"), &std::fclose) {
  if (!file_) fail_with_errno("write " + path_.string());
  std::setvbuf(file_.get(), buffer_.data(), _IOFBF, buffer_.size());
  if (struct stat old{}; stat(path_.c_str(), &old) == 0) fchmod(fileno(file_.get()), old.st_mode & ACCESSPERMS);
}

GrowingZip::~GrowingZip() {
  if (!aside_.empty()) unlink(aside_.c_str());
}

zip_source_t* GrowingZip::source() {
  const auto callback = [](void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    return static_cast<GrowingZip*>(self)->serve(data, size, command);
  };
  return zip_source_function_create(callback, this, &error_);
}

void GrowingZip::put_in_place() {
  if (std::fclose(file_.release()) != 0 || rename(aside_.c_str(), path_.c_str()) != 0)
    fail_with_errno("write " + path_.string());
  aside_.clear();
}

zip_int64_t GrowingZip::serve(void* data, zip_uint64_t size, zip_source_cmd_t command) {
  std::FILE* file = file_.get();
  const auto checked = [&](zip_int64_t result) {
    if (result < 0) zip_error_set(&error_, ZIP_ER_WRITE, errno);
    return result;
  };
  switch (command) {
    case ZIP_SOURCE_SUPPORTS:
      return ZIP_SOURCE_SUPPORTS_WRITABLE | ZIP_SOURCE_MAKE_COMMAND_BITMASK(ZIP_SOURCE_BEGIN_WRITE_CLONING);
    case ZIP_SOURCE_STAT: {
      auto* status = static_cast<zip_stat_t*>(data);
      status->valid |= ZIP_STAT_SIZE;
      status->size = size_;
      return sizeof *status;
    }
    case ZIP_SOURCE_ERROR: return zip_error_to_data(&error_, data, size);

    case ZIP_SOURCE_OPEN: read_offset_ = 0; return 0;
    case ZIP_SOURCE_READ: {
      const zip_int64_t count = checked(pread(fileno(file), data, size, static_cast<off_t>(read_offset_)));
      if (count > 0) read_offset_ += static_cast<zip_uint64_t>(count);
      return count;
    }
    case ZIP_SOURCE_SEEK: {
      const zip_int64_t offset = zip_source_seek_compute_offset(read_offset_, size_, data, size, &error_);
      if (offset >= 0) read_offset_ = static_cast<zip_uint64_t>(offset);
      return offset < 0 ? -1 : 0;
    }
    case ZIP_SOURCE_TELL: return static_cast<zip_int64_t>(read_offset_);

    // Starting from nothing would overwrite the entries that libzip means to copy.
    case ZIP_SOURCE_BEGIN_WRITE: return size_ == 0 ? 0 : -1;
    // `size` is where the entries end. What comes now is longer than the old directory, so nothing of that is left.
    case ZIP_SOURCE_BEGIN_WRITE_CLONING: return checked(fseeko(file, static_cast<off_t>(size), SEEK_SET));
    case ZIP_SOURCE_WRITE:
      return checked(std::fwrite(data, 1, size, file) == size ? static_cast<zip_int64_t>(size) : -1);
    case ZIP_SOURCE_SEEK_WRITE: {
      const auto* seek = static_cast<const zip_source_args_seek_t*>(data);
      return checked(fseeko(file, seek->offset, seek->whence));
    }
    case ZIP_SOURCE_TELL_WRITE: return checked(ftello(file));
    case ZIP_SOURCE_COMMIT_WRITE: size_ = static_cast<zip_uint64_t>(ftello(file)); return checked(std::fflush(file));

    case ZIP_SOURCE_CLOSE:
    case ZIP_SOURCE_FREE:
    case ZIP_SOURCE_ROLLBACK_WRITE:
    case ZIP_SOURCE_REMOVE: return 0;
    default: return -1;
  }
}

}  // namespace clrepro

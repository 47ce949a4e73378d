#pragma once

#include <zip.h>

#include <cstdio>
#include <memory>
#include <vector>

#include "os/files.hpp"

namespace clrepro {

/// A file beside a zip's final place, which libzip can open again and add to. By itself, it would copy the whole zip.
class GrowingZip {
 public:
  explicit GrowingZip(fs::path path);
  GrowingZip(const GrowingZip&) = delete;
  GrowingZip& operator=(const GrowingZip&) = delete;
  /// Removes the file, unless it was put in place.
  ~GrowingZip();

  /// This object must outlive it.
  zip_source_t* source();
  void put_in_place();

 private:
  zip_int64_t serve(void* data, zip_uint64_t size, zip_source_cmd_t command);

  fs::path path_;
  fs::path aside_;
  std::vector<char> buffer_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
  zip_uint64_t size_ = 0;  ///< of what is finished
  zip_uint64_t read_offset_ = 0;
  zip_error_t error_{};
};

}  // namespace clrepro

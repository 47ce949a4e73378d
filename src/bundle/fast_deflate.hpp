#pragma once

#include <isa-l/igzip_lib.h>
#include <zip.h>

#include <memory>
#include <vector>

#include "os/files.hpp"

namespace clrepro {

/// Feeds libzip a large file as ready-made deflate data from ISA-L, which is many times faster than zlib.
class FastDeflate {
 public:
  explicit FastDeflate(Blob content);

  /// This object must stay in place until the archive is closed.
  zip_source_t* source_for(zip_t* archive);

 private:
  zip_int64_t serve(void* data, zip_uint64_t size, zip_source_cmd_t command);
  zip_int64_t deflate_into(void* data, zip_uint64_t size);

  zip_int64_t store_into(char* data, std::size_t size);

  Blob content_;
  bool is_stored_;
  std::string block_header_;  ///< what is left of it, and of its block
  std::size_t block_left_ = 0;
  zip_uint32_t crc_;
  PassingReader reader_;
  std::string_view piece_;
  std::size_t offered_ = 0;
  std::unique_ptr<isal_zstream> stream_;
  std::vector<std::uint8_t> workspace_;
};

}  // namespace clrepro

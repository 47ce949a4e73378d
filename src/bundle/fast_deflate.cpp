#include "bundle/fast_deflate.hpp"

#include <isa-l/crc.h>

#include <algorithm>

namespace clrepro {

FastDeflate::FastDeflate(Blob content)
    : content_(std::move(content)),
      crc_(crc32_gzip_refl(0, reinterpret_cast<const unsigned char*>(content_.data()), content_.size())) {}

zip_source_t* FastDeflate::source_for(zip_t* archive) {
  const auto callback = [](void* self, void* data, zip_uint64_t size, zip_source_cmd_t command) {
    return static_cast<FastDeflate*>(self)->serve(data, size, command);
  };
  return zip_source_function(archive, callback, this);
}

zip_int64_t FastDeflate::serve(void* data, zip_uint64_t size, zip_source_cmd_t command) {
  switch (command) {
    case ZIP_SOURCE_OPEN:
      stream_ = std::make_unique<isal_zstream>();
      workspace_.resize(ISAL_DEF_LVL1_DEFAULT);
      isal_deflate_init(stream_.get());
      stream_->level = 1;
      stream_->level_buf = workspace_.data();
      stream_->level_buf_size = static_cast<std::uint32_t>(workspace_.size());
      offered_ = 0;
      return 0;
    case ZIP_SOURCE_READ: return deflate_into(data, size);
    case ZIP_SOURCE_STAT: {
      auto* status = static_cast<zip_stat_t*>(data);
      zip_stat_init(status);
      status->valid = ZIP_STAT_SIZE | ZIP_STAT_CRC | ZIP_STAT_COMP_METHOD;
      status->size = content_.size();
      status->crc = crc_;
      status->comp_method = ZIP_CM_DEFLATE;
      return sizeof(zip_stat_t);
    }
    case ZIP_SOURCE_ERROR: {
      const zip_error_t error{ZIP_ER_INTERNAL, 0, nullptr};
      return zip_error_to_data(&error, data, size);
    }
    case ZIP_SOURCE_SUPPORTS: return ZIP_SOURCE_SUPPORTS_READABLE;
    case ZIP_SOURCE_CLOSE:
      stream_.reset();
      workspace_ = {};
      return 0;
    case ZIP_SOURCE_FREE: return 0;
    default: return -1;
  }
}

zip_int64_t FastDeflate::deflate_into(void* data, zip_uint64_t size) {
  constexpr std::size_t kLargestPiece = 1 << 30;
  const auto room = static_cast<std::uint32_t>(std::min<zip_uint64_t>(size, kLargestPiece));
  stream_->next_out = static_cast<std::uint8_t*>(data);
  stream_->avail_out = room;
  while (stream_->avail_out > 0 && stream_->internal_state.state != ZSTATE_END) {
    if (stream_->avail_in == 0 && offered_ < content_.size()) {
      stream_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(content_.data())) + offered_;
      stream_->avail_in = static_cast<std::uint32_t>(std::min(content_.size() - offered_, kLargestPiece));
      offered_ += stream_->avail_in;
      stream_->end_of_stream = offered_ == content_.size() ? 1 : 0;
    }
    if (isal_deflate(stream_.get()) != COMP_OK) return -1;
  }
  return room - stream_->avail_out;
}

}  // namespace clrepro

#include "bundle/fast_deflate.hpp"

#include <isa-l/crc.h>

#include <algorithm>

namespace clrepro {
namespace {

void start_deflate(isal_zstream& stream, std::vector<std::uint8_t>& workspace) {
  workspace.resize(ISAL_DEF_LVL1_DEFAULT);
  isal_deflate_init(&stream);
  stream.level = 1;
  stream.level_buf = workspace.data();
  stream.level_buf_size = static_cast<std::uint32_t>(workspace.size());
}

/// Whether samples of it shrink by less than an eighth, as random floats do, while it is too large to upload in any
/// event. Searching such data for repeats would be most of the time of packing.
bool is_large_noise(std::string_view content) {
  constexpr std::size_t kSmallest = 128 << 20;
  constexpr std::size_t kSamples = 64;
  constexpr std::uint32_t kSampleSize = 64 << 10;
  if (content.size() < kSmallest) return false;
  std::vector<std::uint8_t> workspace;
  std::vector<std::uint8_t> output(std::size_t{2} * kSampleSize);
  const auto stream = std::make_unique<isal_zstream>();
  std::size_t deflated = 0;
  for (std::size_t sample = 0; sample < kSamples; ++sample) {
    start_deflate(*stream, workspace);
    stream->next_in =
        reinterpret_cast<std::uint8_t*>(const_cast<char*>(content.data())) + content.size() / kSamples * sample;
    stream->avail_in = kSampleSize;
    stream->end_of_stream = 1;
    stream->next_out = output.data();
    stream->avail_out = static_cast<std::uint32_t>(output.size());
    if (isal_deflate(stream.get()) != COMP_OK) return false;
    deflated += stream->total_out;
  }
  return deflated > kSamples * kSampleSize / 8 * 7;
}

zip_uint32_t crc_of(const Blob& content) {
  zip_uint32_t crc = 0;
  PassingReader reader(content);
  for (std::string_view piece = reader.next(); !piece.empty(); piece = reader.next())
    crc = crc32_gzip_refl(crc, reinterpret_cast<const unsigned char*>(piece.data()), piece.size());
  return crc;
}

}  // namespace

FastDeflate::FastDeflate(Blob content)
    : content_(std::move(content)),
      is_stored_(is_large_noise(content_.view())),
      crc_(crc_of(content_)),
      reader_(content_) {}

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
      start_deflate(*stream_, workspace_);
      reader_ = PassingReader(content_);
      piece_ = {};
      offered_ = block_left_ = 0;
      block_header_.clear();
      return 0;
    case ZIP_SOURCE_READ: return is_stored_ ? store_into(static_cast<char*>(data), size) : deflate_into(data, size);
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
      reader_.next();  // lets go of the last piece
      stream_.reset();
      workspace_ = {};
      return 0;
    case ZIP_SOURCE_FREE: return 0;
    default: return -1;
  }
}

/// As deflate's stored blocks: a byte that marks the last one, the length, and the length's complement.
zip_int64_t FastDeflate::store_into(char* data, std::size_t size) {
  if (block_left_ == 0 && offered_ < content_.size()) {
    if (piece_.empty()) piece_ = reader_.next();
    block_left_ = std::min<std::size_t>(piece_.size(), UINT16_MAX);
    const auto low = static_cast<char>(block_left_);
    const auto high = static_cast<char>(block_left_ >> 8U);
    block_header_ = {offered_ + block_left_ == content_.size() ? '\1' : '\0', low, high, static_cast<char>(~low),
                     static_cast<char>(~high)};
  }
  const std::size_t of_header = block_header_.copy(data, size);
  block_header_.erase(0, of_header);
  const std::size_t of_block = piece_.copy(data + of_header, std::min(size - of_header, block_left_));
  piece_.remove_prefix(of_block);
  offered_ += of_block;
  block_left_ -= of_block;
  return static_cast<zip_int64_t>(of_header + of_block);
}

zip_int64_t FastDeflate::deflate_into(void* data, zip_uint64_t size) {
  constexpr std::size_t kLargestPiece = 1 << 30;
  const auto room = static_cast<std::uint32_t>(std::min<zip_uint64_t>(size, kLargestPiece));
  stream_->next_out = static_cast<std::uint8_t*>(data);
  stream_->avail_out = room;
  while (stream_->avail_out > 0 && stream_->internal_state.state != ZSTATE_END) {
    if (stream_->avail_in == 0 && offered_ < content_.size()) {
      piece_ = reader_.next();
      stream_->next_in = reinterpret_cast<std::uint8_t*>(const_cast<char*>(piece_.data()));
      stream_->avail_in = static_cast<std::uint32_t>(piece_.size());
      offered_ += stream_->avail_in;
      stream_->end_of_stream = offered_ == content_.size() ? 1 : 0;
    }
    if (isal_deflate(stream_.get()) != COMP_OK) return -1;
  }
  return room - stream_->avail_out;
}

}  // namespace clrepro

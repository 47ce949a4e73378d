#include "bundle/zip_writer.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <deque>

#include "bundle/fast_deflate.hpp"
#include "os/interrupt.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

/// From here up, zlib's best level takes too long.
constexpr std::size_t kSmallestFastEntry = 2 << 20;

/// In UTC, or the bytes would depend on the time zone.
void set_time(zip_t* archive, zip_uint64_t index, std::int64_t unix_time) {
  const std::time_t in_zip_range = std::clamp<std::int64_t>(unix_time, 315532800, 4354819198);
  std::tm utc{};
  gmtime_r(&in_zip_range, &utc);
  zip_file_set_dostime(archive, index, static_cast<zip_uint16_t>(utc.tm_hour << 11 | utc.tm_min << 5 | utc.tm_sec / 2),
                       static_cast<zip_uint16_t>((utc.tm_year - 80) << 9 | (utc.tm_mon + 1) << 5 | utc.tm_mday), 0);
}

}  // namespace

bool ZipWriter::is_cancelled() const {
  return is_cancelled_ || was_interrupted();
}

void ZipWriter::add(const FileTree& files) {
  if (files.empty()) return;
  std::deque<FastDeflate> large_entries;
  zip_source_t* whole = file_.source();
  zip_error_t error{};
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open_from_source(whole, is_empty_ ? ZIP_TRUNCATE : 0, &error), &zip_discard);
  if (!archive) {
    zip_source_free(whole);
    fail<std::runtime_error>("cannot write {}: {}", path_.string(), zip_error_strerror(&error));
  }
  is_empty_ = false;
  for (const auto& [name, content] : files) {
    const bool large = content.size() >= kSmallestFastEntry;
    zip_source_t* source = large ? large_entries.emplace_back(content).source_for(archive.get())
                                 : zip_source_buffer(archive.get(), content.data(), content.size(), 0);
    const zip_int64_t added = zip_file_add(archive.get(), name.c_str(), source, ZIP_FL_ENC_GUESS);
    if (added < 0) {
      zip_source_free(source);
      fail<std::runtime_error>("cannot add {} to {}: {}", name, path_.string(), zip_strerror(archive.get()));
    }
    const auto index = static_cast<zip_uint64_t>(added);
    const zip_uint32_t mode = S_IFREG | (name.ends_with(".sh") ? 0755U : 0644U);
    zip_file_set_external_attributes(archive.get(), index, 0, ZIP_OPSYS_UNIX, mode << 16U);
    set_time(archive.get(), index, unix_time_);
  }
  zip_register_cancel_callback_with_state(
      archive.get(), [](zip_t*, void* self) { return static_cast<ZipWriter*>(self)->is_cancelled() ? 1 : 0; }, nullptr,
      this);
  zip_t* closing = archive.release();
  if (zip_close(closing) == 0) return;
  archive.reset(closing);
  throw_if_interrupted();
  fail<std::runtime_error>("cannot write {}: {}", path_.string(), zip_strerror(closing));
}

}  // namespace clrepro

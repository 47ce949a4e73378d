#pragma once

#include <atomic>
#include <cstdint>

#include "bundle/growing_zip.hpp"

namespace clrepro {

/// Writes a plain deflate zip, whole or not at all. The same calls give the same bytes.
class ZipWriter {
 public:
  ZipWriter(const fs::path& path, std::int64_t unix_time) : path_(path), file_(path), unix_time_(unix_time) {}

  void add(const FileTree& files);
  void finish() { file_.put_in_place(); }
  /// From any thread: `add` soon fails.
  void cancel() { is_cancelled_ = true; }
  bool is_cancelled() const;

 private:
  fs::path path_;
  GrowingZip file_;
  std::int64_t unix_time_;
  bool is_empty_ = true;
  std::atomic<bool> is_cancelled_ = false;
};

}  // namespace clrepro

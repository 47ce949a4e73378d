#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "util/blob.hpp"
#include "util/text.hpp"

namespace clrepro {

namespace fs = std::filesystem;

/// Large files are mapped, not copied. A file that cannot be read is a UserError.
Blob read_file(const fs::path& path);
/// For facts that a system may or may not offer, such as those in /proc. Empty when unreadable.
std::string read_text_if_any(const fs::path& path);
/// Writes aside and renames, so that a kill or a full disk leaves the old file or none. Makes missing folders.
void write_file(const fs::path& path, std::string_view bytes);
/// Writes in place, for folders that are thrown away on any failure.
void write_tree(const fs::path& directory, const FileTree& files);
/// Makes a new folder aside and renames it, so that it appears whole or not at all.
void write_folder(const fs::path& directory, const FileTree& files);
/// Throws a UserError now for an output path that would fail after long work.
void check_writable(const fs::path& path);

/// Goes through bytes in pieces. Of a mapped file, only the latest piece takes memory.
class PassingReader {
 public:
  explicit PassingReader(Blob content) : rest_(std::move(content)) {}

  /// Empty at the end.
  std::string_view next();

 private:
  Blob piece_;
  Blob rest_;
};

bool is_file(const fs::path& path);
bool is_folder(const fs::path& path);
/// The entries' paths in name order; none when the folder cannot be read.
std::vector<fs::path> list_folder(const fs::path& directory);
/// Relative paths of all files below `directory`, sorted, without hidden files and folders.
Strings list_files_below(const fs::path& directory);
/// With links resolved where it exists, else merely absolute.
fs::path real_path(const fs::path& path);
/// True for a relative path with no `..`, backslash, drive or control character: one that stays in its folder anywhere.
bool stays_inside(std::string_view relative_path);

/// A private temporary folder, removed with its content on destruction.
class ScratchDirectory {
 public:
  ScratchDirectory();
  ScratchDirectory(const ScratchDirectory&) = delete;
  ScratchDirectory& operator=(const ScratchDirectory&) = delete;
  ~ScratchDirectory();

  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
};

}  // namespace clrepro

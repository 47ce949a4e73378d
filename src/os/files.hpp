#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "util/blob.hpp"
#include "util/path.hpp"
#include "util/text.hpp"

namespace clrepro {

/// A copy, which stays as it is when the file is saved again. A file that cannot be read is a UserError.
Blob read_file(const fs::path& path);
/// For a file that may be too large to copy. The bytes follow the file, so it must not change while they are in use.
Blob map_file(const fs::path& path);
/// For facts that a system may or may not offer, such as those in /proc. Empty when unreadable.
std::string read_text_if_any(const fs::path& path);
/// Has `make` write a file or a folder at a path aside, then syncs it, gives it the old one's mode and renames it. A
/// kill or a full disk therefore leaves the old one or none. Makes missing folders.
void commit_file(const fs::path& path, const std::function<void(const fs::path& draft)>& make);
/// Commits these bytes.
void write_file(const fs::path& path, std::string_view bytes);
/// Writes in place, for folders that are thrown away on any failure.
void write_tree(const fs::path& directory, const FileTree& files);
/// Commits a new folder.
void write_folder(const fs::path& directory, const FileTree& files);
/// Throws a UserError now for an output path that would fail after long work.
void check_writable(const fs::path& path);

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

/// Whether both name one file or folder that exists, through whatever links.
bool is_same_file(const fs::path& left, const fs::path& right);

/// Whether scratch folders lie on a file system that is mounted noexec.
bool scratch_forbids_programs();
/// Removes this user's scratch folders whose process was killed.
void clear_dead_scratch_folders();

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
  int lock_ = -1;  ///< a descriptor whose lock shows that the folder is in use
};

}  // namespace clrepro

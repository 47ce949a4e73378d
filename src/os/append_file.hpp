#pragma once

#include <string_view>

#include "os/descriptor.hpp"
#include "os/files.hpp"

namespace clrepro {

/// A file that one process adds to. Opening one that another process holds is a UserError.
class AppendFile {
 public:
  explicit AppendFile(fs::path path);

  void truncate(std::size_t size);
  void append(std::string_view bytes);
  /// What was appended will outlast a reboot.
  void sync();

 private:
  fs::path path_;
  Descriptor file_;
};

/// Waits for other holders, then holds a folder for as long as the descriptor is open. Where the file system has no
/// locks, it holds nothing.
Descriptor lock_folder(const fs::path& folder);
/// How many processors this process may use, which in a batch job is fewer than the machine has.
std::size_t usable_processors();

}  // namespace clrepro

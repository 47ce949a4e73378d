#pragma once

#include <cstdint>

#include "os/files.hpp"
#include "util/blob.hpp"

namespace clrepro {

/// Writes a plain deflate zip, whole or not at all. The same files and time give the same bytes.
void write_zip(const fs::path& path, const FileTree& files, std::int64_t unix_time);

/// Unpacks into memory. Damage, and entries that could reach outside a folder, are UserErrors that name the entry.
FileTree read_zip(const fs::path& path);

}  // namespace clrepro

#pragma once

#include "model/limits.hpp"
#include "os/files.hpp"
#include "util/blob.hpp"

namespace clrepro {

/// Unpacks into memory. Damage, and entries that could reach outside a folder, are UserErrors that name the entry.
FileTree read_zip(const fs::path& path, const Limits& limits);

}  // namespace clrepro

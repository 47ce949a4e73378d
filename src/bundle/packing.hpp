#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "bundle/bundle.hpp"

namespace clrepro {

struct Packed {
  fs::path path;
  std::uint64_t size = 0;
  std::map<std::string, std::size_t> removed;  ///< how often each kind of private value was taken out
  Strings warnings;
  Strings trimmed;  ///< what was left out of attachments, in sentences
};

/// Begins to write while the case is still to run. Nothing for a case that is timed, which that would disturb.
std::unique_ptr<BundleStart> start_packing(const Case& subject, const fs::path& path);

/// Redacts the bundle's new runs in place and writes it. Every bundle is written through here.
Packed pack_bundle(Bundle& bundle, const fs::path& path, const Templates& templates, bool keep_whole_tombstones = false,
                   std::unique_ptr<BundleStart> start = nullptr);

}  // namespace clrepro

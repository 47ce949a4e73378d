#pragma once

#include "commands/import/importer.hpp"

namespace clrepro {

bool is_saved_post(const fs::path& file);
/// A case from a post that holds an OpenCL C kernel. Any other gives a draft, which lacks kernel.cl and so never runs.
Imported import_post(const fs::path& file, const ImportSettings& settings);
Imported import_post_bytes(std::string_view bytes, const fs::path& file);

}  // namespace clrepro

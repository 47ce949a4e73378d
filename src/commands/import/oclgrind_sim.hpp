#pragma once

#include "commands/import/importer.hpp"

namespace clrepro {

bool is_oclgrind_sim(const fs::path& file);
/// The launch that `oclgrind-kernel` would make. The format states no results, so the case expects none.
Imported import_oclgrind_sim(const fs::path& file, const ImportSettings& settings);

}  // namespace clrepro

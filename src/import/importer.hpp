#pragma once

#include <string>
#include <vector>

#include "case/case.hpp"
#include "os/files.hpp"

namespace clrepro {

struct Imported {
  Case subject;
  Strings warnings;  ///< what could not be carried over
};

struct ImportSettings {
  bool strict = false;  ///< check all that a test states, also what its own tool lets through
};

/// What became of one file.
struct ImportRecord {
  fs::path file;
  std::string format;
  fs::path directory;  ///< empty when it was not imported
  std::size_t variants = 0;
  Strings warnings;
  std::string problem;
};

/// Writes the case of one file to a new folder. A file of no known format, or a bad one, is a UserError.
ImportRecord import_file(const fs::path& file, const fs::path& directory, const ImportSettings& settings);
/// Imports every file of a known format below `folder`, to the same place below `directory`. A bad file is recorded,
/// and the rest go on.
std::vector<ImportRecord> import_folder(const fs::path& folder, const fs::path& directory,
                                        const ImportSettings& settings);

}  // namespace clrepro

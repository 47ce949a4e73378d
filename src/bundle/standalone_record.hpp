#pragma once

#include <vector>

#include "model/limits.hpp"
#include "model/run.hpp"
#include "os/files.hpp"

namespace clrepro {

/// The runs in a file that `repro --record` wrote. One made with another program than the case's is a UserError.
std::vector<Run> read_standalone_record(const fs::path& file, const Case& subject, const Limits& limits);

}  // namespace clrepro

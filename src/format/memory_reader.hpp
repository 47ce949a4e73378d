#pragma once

#include <vector>

#include "format/case_source.hpp"
#include "model/memory.hpp"
#include "util/json_node.hpp"

namespace clrepro {

/// Reads the `memory` object of host.json.
std::vector<Memory> read_memory(const JsonNode& node, CaseSource& source);

}  // namespace clrepro

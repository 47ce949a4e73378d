#pragma once

#include <vector>

#include "format/case_source.hpp"
#include "model/step.hpp"
#include "util/json_node.hpp"

namespace clrepro {

/// Reads the `steps` list of host.json.
std::vector<Step> read_steps(const JsonNode& node, const std::vector<Memory>& memory, const Context& context,
                             CaseSource& source);

}  // namespace clrepro

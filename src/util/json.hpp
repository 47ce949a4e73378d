#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace clrepro {

/// Keeps keys in the order written: variants run in file order, and records read well.
using Json = nlohmann::ordered_json;

/// Indented, with short lists on one line, ending in a line break. Bytes that are not UTF-8 are replaced.
std::string pretty_json(const Json& value);

/// With no space at all. Unlike `dump`, it replaces bytes that are not UTF-8, and does not throw.
std::string compact_json(const Json& value);

}  // namespace clrepro

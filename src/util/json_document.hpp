#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "util/json.hpp"

namespace clrepro {

/// Deeper nesting would overflow the stack of what walks the values.
constexpr std::size_t kDeepestJson = 2000;

/// A JSON file as people write it (comments, trailing commas, a byte-order mark) that knows where its values are.
class JsonDocument {
 public:
  /// Throws a UserError with file and line for bad syntax, a doubled key or absurd nesting.
  JsonDocument(std::string name, std::string_view bytes, std::size_t most_depth);

  const std::string& name() const { return name_; }
  const Json& root() const { return root_; }
  /// The line of the value at a JSON Pointer, or else of the nearest value around it.
  std::size_t line_of(std::string pointer) const;
  /// The text with the strings at these pointers replaced, and comments and layout kept.
  std::string with_strings_replaced(const std::map<std::string, std::string>& by_pointer) const;

 private:
  std::string name_;
  std::string text_;
  Json root_;
  std::map<std::uint64_t, std::size_t> end_offsets_;  ///< by the hash of a value's pointer
  std::vector<std::size_t> line_ends_;
};

/// `key` as one part of a JSON Pointer, with its leading slash.
std::string pointer_part(std::string_view key);

}  // namespace clrepro

#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "util/json_document.hpp"
#include "util/text.hpp"

namespace clrepro {

/// Where the values of a JSON tree were written. A tree that was patched after reading brings its own.
struct JsonOrigin {
  std::string file;
  std::function<std::size_t(const std::string& pointer)> line_of;
  std::string context;  ///< said before the message, such as which variant is meant

  static JsonOrigin of(const JsonDocument& document);
};

/// A typed view of one JSON value. Every accessor throws a UserError with file, line and what was wanted.
/// The value and the origin must outlive it.
class JsonNode {
 public:
  JsonNode(const Json& value, const JsonOrigin& origin, std::string pointer = "")
      : value_(&value), origin_(&origin), pointer_(std::move(pointer)) {}

  const Json& json() const { return *value_; }
  const std::string& pointer() const { return pointer_; }
  std::size_t line() const { return origin_->line_of(pointer_); }
  [[noreturn]] void reject(std::string_view message) const;

  /// Checks that this is an object with none but these keys.
  void allow_keys(const Strings& known) const;
  /// A key that holds null counts as absent, so that a variant can take a value away.
  std::optional<JsonNode> find(const std::string& key) const;
  JsonNode at(const std::string& key) const;
  std::vector<std::pair<std::string, JsonNode>> members() const;
  std::vector<JsonNode> items() const;
  JsonNode item(std::size_t index) const;

  std::string text() const;
  Strings texts() const;
  bool boolean() const;
  double number() const;
  std::uint64_t whole_number(std::uint64_t least = 0) const;

  std::string text_or(const std::string& key, const std::string& fallback = "") const;
  bool boolean_or(const std::string& key, bool fallback) const;
  std::uint64_t whole_number_or(const std::string& key, std::uint64_t fallback, std::uint64_t least = 0) const;

 private:
  void expect(bool holds, std::string_view wanted) const;

  const Json* value_;
  const JsonOrigin* origin_;
  std::string pointer_;
};

}  // namespace clrepro

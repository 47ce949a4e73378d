#include "util/json.hpp"

#include <algorithm>

namespace clrepro {
namespace {

constexpr std::size_t kLineWidth = 110;

/// Gives up, with a result that is too long, as soon as the value cannot fit a line.
std::string dump_on_one_line(const Json& value) {
  if (!value.is_structured()) return compact_json(value);
  std::string line = value.is_array() ? "[" : "{";
  for (auto item = value.begin(); item != value.end() && line.size() <= kLineWidth; ++item) {
    if (item != value.begin()) line += ", ";
    if (value.is_object()) line += compact_json(item.key()) + ": ";
    line += dump_on_one_line(*item);
  }
  return line + (value.is_array() ? "]" : "}");
}

void append_pretty(std::string& text, const Json& value, std::size_t depth) {
  const auto column = [&] { return text.size() - (text.rfind('\n') + 1); };
  const std::string line = dump_on_one_line(value);
  if (!value.is_structured() || value.empty() || (depth > 0 && column() + line.size() <= kLineWidth)) {
    text += line;
    return;
  }
  const bool numbers =
      value.is_array() && std::any_of(value.begin(), value.end(), [](const Json& item) { return item.is_number(); });
  text += value.is_array() ? '[' : '{';
  for (auto item = value.begin(); item != value.end(); ++item) {
    const bool first = item == value.begin();
    if (!first) text += ',';
    text += numbers && !first && column() < kLineWidth - 10 ? " " : "\n" + std::string(2 * depth + 2, ' ');
    if (value.is_object()) text += compact_json(item.key()) + ": ";
    append_pretty(text, *item, depth + 1);
  }
  text += "\n" + std::string(2 * depth, ' ') + (value.is_array() ? ']' : '}');
}

}  // namespace

std::string pretty_json(const Json& value) {
  std::string text;
  append_pretty(text, value, 0);
  return text + "\n";
}

std::string compact_json(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace clrepro

#include "format/printed_array.hpp"

#include <algorithm>
#include <cctype>
#include <map>
#include <utility>
#include <vector>

#include "format/number_text.hpp"
#include "source/c_tokens.hpp"
#include "source/source_text.hpp"
#include "util/error.hpp"
#include "util/pattern.hpp"
#include "util/text.hpp"

namespace clrepro {
namespace {

using Sizes = std::vector<std::size_t>;

template <typename Array>
const Array& chosen_array(const std::map<std::string, Array>& arrays, const std::string& file,
                          const std::string& name) {
  if (name.empty() && arrays.size() == 1) return arrays.begin()->second;
  if (arrays.contains(name)) return arrays.at(name);
  Strings names;
  for (const auto& entry : arrays) names.push_back(entry.first);
  fail("{}: this holds {}; choose one with \"array\": NAME", file, shorten(join(names, ", "), 200));
}

struct BracketedList {
  std::string_view values;
  std::size_t declared_count = 0;
};

/// Up to the end of the text when it is not closed.
std::size_t bracketed_length(std::string_view text) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += text[at] == '{' || text[at] == '[' ? 1 : text[at] == '}' || text[at] == ']' ? -1 : 0;
    if (depth == 0) return at + 1;
  }
  return text.size();
}

std::map<std::string, BracketedList> find_lists(std::string_view code) {
  constexpr std::size_t kLongestHead = 200;
  static const Pattern kDeclared(R"((\w+)\s*((\[[^]]*\]\s*)*)=?\s*((np\.|numpy\.)?array\(\s*)?$)");
  static const Pattern kBare(R"(^\s*((np\.|numpy\.)?(array|tensor)\(\s*)?[[{][[{([:space:]]*[-+.0-9nNiI])");
  std::map<std::string, BracketedList> lists;
  if (kBare.is_in(code) && !contains(code.substr(0, code.find("dtype")), "=") && !contains(code, "]:")) {
    const std::string_view list = code.substr(code.find_first_of("{["));
    const bool is_call = contains(code.substr(0, code.size() - list.size()), "(");
    return {
        {"", {is_call ? list.substr(0, bracketed_length(list)) : code.substr(0, code.find_last_not_of("; \r\n") + 1)}}};
  }
  std::size_t start = 0;
  for (std::size_t at = code.find_first_of("{["); at != std::string_view::npos; at = code.find_first_of("{[", at + 1)) {
    const std::size_t from = std::max(start, at - std::min(at, kLongestHead));
    const std::string_view head = trim(code.substr(from, at - from));
    if (!head.ends_with('=') && !head.ends_with("array(")) continue;
    const auto declared = kDeclared.find(head);
    if (!declared) continue;
    BracketedList list{code.substr(at, bracketed_length(code.substr(at))), 1};
    for (const std::string& extent : split(declared->groups[2], "[] "))
      list.declared_count *=
          static_cast<std::size_t>(std::max<std::int64_t>(0, constant_value(c_tokens(extent)).value_or(0)));
    const std::string& name = declared->groups[1];
    lists[lists.contains(name) ? fmt::format("{} again", name) : name] = list;
    start = at + list.values.size();
    at = start - 1;
  }
  return lists;
}

class ListReader {
 public:
  ListReader(const std::string& file, std::size_t line, Scalar scalar)
      : file_(file), line_(line), scalar_(scalar), place_(fmt::format("{}:{}", file, line)) {}

  DataReading read(std::string_view text) {
    is_c_ = trim(text).starts_with('{');
    while (!text.empty()) {
      const std::size_t length = std::min(text.find_first_of("{}[](), \t\r\n"), text.size());
      if (length == 0) take_mark(text[0]);
      if (length > 0) take_word(text.substr(0, length));
      text.remove_prefix(std::max<std::size_t>(length, 1));
    }
    if (!open_.empty()) fail("{}: the list is not closed, so its end may be cut off", place_);
    return {Blob(std::move(lanes_)), doubt_};
  }

 private:
  void take_mark(char mark) {
    if (mark == '\n') place_ = fmt::format("{}:{}", file_, ++line_);
    if (mark == ',' && std::exchange(follows_comma_, true)) fail("{}: a value is missing before a comma", place_);
    if (mark == '{' || mark == '[') open_.push_back(lanes_.size());
    if (mark != '}' && mark != ']') return;
    if (open_.empty()) fail("{}: this {} closes nothing", place_, mark);
    const std::size_t length = lanes_.size() - open_.back();
    if (row_lengths_.try_emplace(open_.size(), length).first->second != length && doubt_.empty())
      doubt_ = place_ + ": this row has another length than the first; give every row all its values";
    open_.pop_back();
    follows_comma_ = false;
  }

  void take_word(std::string_view word) {
    if (is_type(word)) return;
    if (is_c_ && !follows_comma_ && !lanes_.empty())
      fail("{}: \"{}\" follows a value with no comma; write each value as one number", place_, shorten(word, 60));
    follows_comma_ = false;
    const std::size_t sign = word.starts_with('-') ? 1 : 0;
    const std::string_view digits = word.substr(sign, word.find_last_not_of("uUlL") + 1 - sign);
    const auto octal = is_c_ && digits.size() > 1 && digits[0] == '0' ? parse_unsigned(digits, 8) : std::nullopt;
    append_printed_number(lanes_, octal ? fmt::format("{}{}", word.substr(0, sign), *octal) : word, scalar_, place_);
  }

  /// As in `(float2)(1, 2)`, or NumPy's `np.float32(1.5)`.
  static bool is_type(std::string_view word) {
    return word.starts_with("np.float") || word.starts_with("np.int") || word.starts_with("np.uint") ||
           (std::isalpha(static_cast<unsigned char>(word[0])) != 0 && element_type_named(word));
  }

  const std::string& file_;
  std::size_t line_;
  Scalar scalar_;
  std::string place_;
  bool is_c_ = false;
  bool follows_comma_ = false;
  std::string lanes_;
  std::string doubt_;
  Sizes open_;                                      ///< where each open list starts in `lanes_`
  std::map<std::size_t, std::size_t> row_lengths_;  ///< by depth
};

struct IndexedValue {
  Sizes indices;
  std::string text;
  std::size_t line = 0;
};

std::map<std::string, std::vector<IndexedValue>> find_indexed_values(const std::string& text, const std::string& file) {
  static const Pattern kValue(
      R"(([[:alpha:]_][[:alnum:]_.]*)? ?((\[ *[0-9]{1,9} *\]){1,3})\s*[=:]\s*([^;,[:space:]]*)[;,[:space:]]*)");
  std::map<std::string, std::vector<IndexedValue>> arrays;
  if (!contains(text, "]")) return arrays;
  std::size_t number = 0;
  for (const std::string& line : split_lines(text)) {
    ++number;
    std::string_view rest = trim(std::string_view(line).substr(0, line.find("//")));
    if (rest.starts_with('#')) continue;
    for (bool is_first = true; !rest.empty(); is_first = false) {
      const auto match = kValue.find(rest);
      if (!is_first && (!match || match->start > 0))
        fail("{}:{}: \"{}\" follows the value; leave one number after each =, with a decimal point", file, number,
             shorten(rest, 40));
      if (!match) break;
      IndexedValue value{{}, match->groups[4], number};
      for (const std::string& index : split(match->groups[2], "[] ")) value.indices.push_back(*parse_unsigned(index));
      arrays[match->groups[1]].push_back(std::move(value));
      rest.remove_prefix(match->end);
    }
  }
  return arrays;
}

}  // namespace

std::optional<DataReading> read_initialiser(const std::string& text, const std::string& name, Scalar scalar,
                                            const std::string& array) {
  if (text.find_first_of("{[") == std::string::npos) return std::nullopt;
  const std::string code = strip_comments(text);
  const std::map<std::string, BracketedList> lists = find_lists(code);
  if (lists.empty()) return std::nullopt;
  const BracketedList& list = chosen_array(lists, name, array);
  const auto first_line = 1 + std::count(code.data(), list.values.data(), '\n');
  DataReading reading = ListReader(name, static_cast<std::size_t>(first_line), scalar).read(list.values);
  const std::size_t count = reading.lanes.size() / size_of(scalar);
  if (count == 0) fail("{}: there are no numbers in this file", name);
  if (list.declared_count > count && reading.doubt.empty())
    reading.doubt =
        fmt::format("{}:{}: the array is declared with {} elements, and C fills the rest with zeros; write them out",
                    name, first_line, list.declared_count);
  return reading;
}

std::optional<DataReading> read_indexed_lines(const std::string& text, const std::string& name, Scalar scalar,
                                              const std::string& array) {
  const std::map<std::string, std::vector<IndexedValue>> arrays = find_indexed_values(text, name);
  if (arrays.empty()) return std::nullopt;
  std::vector<IndexedValue> values = chosen_array(arrays, name, array);
  std::ranges::stable_sort(values, {}, &IndexedValue::indices);
  Sizes extents(values[0].indices.size());
  for (const IndexedValue& value : values) {
    if (value.indices.size() != extents.size())
      fail("{}:{}: this has another number of indices than the other lines", name, value.line);
    for (std::size_t axis = 0; axis < extents.size(); ++axis)
      extents[axis] = std::max(extents[axis], value.indices[axis] + 1);
  }
  const auto flat_index = [&](const IndexedValue& value) {
    std::size_t index = 0;
    for (std::size_t axis = 0; axis < extents.size(); ++axis) index = index * extents[axis] + value.indices[axis];
    return index;
  };
  std::string lanes;
  std::size_t next = flat_index(values[0]);
  for (const IndexedValue& value : values) {
    const std::string place = fmt::format("{}:{}", name, value.line);
    if (flat_index(value) < next) fail("{}: this index is given twice; keep the lines of one run", place);
    if (flat_index(value) > next) fail("{}: the index before this one is missing; give every index in between", place);
    append_printed_number(lanes, value.text, scalar, place);
    ++next;
  }
  return DataReading{.lanes = Blob(std::move(lanes)), .first_index = flat_index(values[0])};
}

}  // namespace clrepro

#include "format/data_file.hpp"

#include <algorithm>
#include <filesystem>
#include <map>

#include "format/npy.hpp"
#include "model/literal.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

Blob convert_exactly(const NumpyArray& array, const std::string& name, Scalar scalar) {
  if (array.scalar == scalar) return array.lanes;
  const LaneView source(array.scalar, array.lanes.view());
  std::string converted;
  for (std::size_t index = 0; index < source.size(); ++index) {
    const auto lane = exact_lane(real_value(array.scalar, source[index]), scalar);
    if (!lane) {
      fail("{}: holds {} values, and {} at index {} would change as {}; save the array as that type", name,
           name_of(array.scalar), format_lane(array.scalar, source[index]), index, name_of(scalar));
    }
    append_lane(converted, scalar, *lane);
  }
  return Blob(std::move(converted));
}

bool is_number(const std::string& field) {
  return parse_lane(field, Scalar::f64).has_value();
}

/// A title or a row of column names. One bad cell among numbers, or a mistyped number, is data and must not be skipped.
bool is_heading(const Strings& fields) {
  const std::string& first = fields[0];
  const bool has_letter = to_lower(first) != to_upper(first);
  const bool is_like_number = contains("0123456789+-.", first.substr(0, 1)) ||
                              (!has_letter && first.find_first_of("0123456789") != std::string::npos) ||
                              first.starts_with("\xEF\xBC") ||  // full-width digits
                              has(Strings{"n/a", "na", "null", "none", "nil", "?", "true", "false"}, to_lower(first));
  const bool rest_is_numbers = fields.size() > 1 && std::all_of(fields.begin() + 1, fields.end(), is_number);
  return !is_like_number && !is_number(first) && !rest_is_numbers;
}

std::string without_comment(const std::string& line, const std::string& place) {
  const std::size_t start = std::min(line.find('#'), line.size());
  for (const char* error : {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}) {
    if (std::string_view(line).substr(start).starts_with(error))
      fail("{}: {} stands in place of a number", place, error);
  }
  return line.substr(0, start);
}

/// In quotes, or where `;` or a tab separates the values, a comma is a decimal or a thousands mark, and nothing says
/// which.
void refuse_ambiguous_commas(const std::string& line, const std::string& place) {
  if (line.find_first_of(";\t\"") == std::string::npos) return;
  const bool commas_separate = line.find_first_of(";\t") == std::string::npos;
  bool in_quotes = false;
  std::string cells = line;
  for (char& letter : cells) {
    if (letter == '"') in_quotes = !in_quotes;
    if (letter == ',' && commas_separate && !in_quotes) letter = ' ';
  }
  for (const std::string& field : split(cells, ";\t \"")) {
    if (split(field, ",").size() > 1) {
      fail("{}: \"{}\" has a comma inside a number; write a decimal point, and no thousands marks", place, field);
    }
  }
}

/// An empty cell would shift all that follow it.
class GapFinder {
 public:
  /// Outside a table, tabs line values up and rows may be of any length.
  explicit GapFinder(bool is_table) : is_table_(is_table) {}

  void check(const std::string& line, std::size_t value_count, const std::string& place) {
    // A spreadsheet writes this for the empty cell of a single column.
    if (value_count == 0 && trim(line) == "\"\"") empty_cell_ = place;
    if (value_count == 0) return;
    std::string cells = replace_all(join(split(line, " \""), ""), ";", ",");
    const bool tabs_separate = is_table_ && !contains(cells, ",");
    cells = replace_all(cells, "\t", tabs_separate ? "," : "");
    if (!empty_cell_.empty()) fail("{}: the cell is empty; give it a value, or remove the row", empty_cell_);
    if (contains("," + cells.substr(0, cells.find_last_not_of(',') + 1), ",,")) {
      fail("{}: a value is missing before a separator", place);
    }
    const auto separators = static_cast<std::size_t>(std::count(cells.begin(), cells.end(), ','));
    if (!is_table_ || separators == 0) return;
    Row& like = rows_.try_emplace(separators, Row{value_count, place}).first->second;
    if (like.value_count < value_count) fail("{}: a value is missing at the end of the row", like.place);
    if (like.value_count > value_count) like = {value_count, place};
  }

 private:
  struct Row {
    std::size_t value_count = 0;
    std::string place;
  };

  bool is_table_;
  std::string empty_cell_;
  std::map<std::size_t, Row> rows_;  ///< the shortest so far, by its number of separators; only the last may be short
};

Blob read_numbers(const Blob& file, const std::string& name, Scalar scalar, bool is_table) {
  std::string lanes;
  std::size_t line_number = 0;
  GapFinder gaps(is_table);
  const std::string text = with_line_feeds(decode_text(file.view(), name));
  for (const std::string& whole_line : split_lines(replace_all(replace_all(text, "\u00A0", " "), "\u2212", "-"))) {
    const std::string place = fmt::format("{}:{}", name, ++line_number);
    const std::string line = without_comment(whole_line, place);
    const Strings fields = split(line, ",; \t\r\"");
    if (!fields.empty() && (line.starts_with("```") || (lanes.empty() && is_heading(fields)))) continue;
    refuse_ambiguous_commas(line, place);
    gaps.check(line, fields.size(), place);
    const char* hint = lanes.empty() ? ". If this line is a heading, start it with #" : "";
    for (const std::string& field : fields) {
      const auto lane = parse_lane(field, scalar);
      if (!lane) fail("{}: {}{}", place, literal_problem(field, scalar), is_number(field) ? "" : hint);
      append_lane(lanes, scalar, *lane);
    }
  }
  if (lanes.empty()) fail("{}: there are no numbers in this file", name);
  return Blob(std::move(lanes));
}

}  // namespace

Blob read_data_file(const Blob& file, const std::string& name, Scalar scalar) {
  const std::string ending = to_lower(std::filesystem::path(name).extension().string());
  if (ending == ".npy") return convert_exactly(read_npy(file, name), name, scalar);
  if (ending == ".txt" || ending == ".csv" || ending == ".tsv")
    return read_numbers(file, name, scalar, ending != ".txt");
  if (ending != ".bin") fail("{}: a data file's name ends in .npy, .bin, .txt or .csv", name);
  if (file.size() % size_of(scalar) != 0) {
    fail("{}: {} bytes are not a whole number of {} values", name, file.size(), name_of(scalar));
  }
  return file;
}

}  // namespace clrepro

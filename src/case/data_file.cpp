#include "case/data_file.hpp"

#include <algorithm>
#include <filesystem>

#include "case/literal.hpp"
#include "case/npy.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"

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
                              (!has_letter && first.find_first_of("0123456789") != std::string::npos);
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

/// An empty cell would shift all that follow.
void refuse_gaps(const std::string& line, const std::string& place) {
  const std::string dense = join(split(line, " \""), "");
  const std::string values = "," + dense.substr(0, dense.find_last_not_of(",;") + 1);
  if (contains(replace_all(values, ";", ","), ",,")) fail("{}: a value is missing before a separator", place);
}

Blob read_numbers(const Blob& file, const std::string& name, Scalar scalar) {
  std::string lanes;
  std::size_t line_number = 0;
  std::string text = decode_text(file.view(), name);
  if (!contains(text, "\n")) text = replace_all(text, "\r", "\n");
  for (const std::string& whole_line : split_lines(replace_all(text, "\xC2\xA0", " "))) {
    const std::string place = fmt::format("{}:{}", name, ++line_number);
    const std::string line = without_comment(whole_line, place);
    const Strings fields = split(line, ",; \t\r\"");
    if (fields.empty() || (lanes.empty() && is_heading(fields))) continue;
    refuse_ambiguous_commas(line, place);
    refuse_gaps(line, place);
    for (const std::string& field : fields) {
      const auto lane = parse_lane(field, scalar);
      if (!lane) fail("{}: {}", place, literal_problem(field, scalar));
      append_lane(lanes, scalar, *lane);
    }
  }
  return Blob(std::move(lanes));
}

}  // namespace

Blob read_data_file(const Blob& file, const std::string& name, Scalar scalar) {
  const std::string ending = to_lower(std::filesystem::path(name).extension().string());
  if (ending == ".npy") return convert_exactly(read_npy(file, name), name, scalar);
  if (ending == ".txt" || ending == ".csv" || ending == ".tsv") return read_numbers(file, name, scalar);
  if (ending != ".bin") fail("{}: a data file's name ends in .npy, .bin, .txt or .csv", name);
  if (file.size() % size_of(scalar) != 0) {
    fail("{}: {} bytes are not a whole number of {} values", name, file.size(), name_of(scalar));
  }
  return file;
}

}  // namespace clrepro

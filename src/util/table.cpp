#include "util/table.hpp"

#include <algorithm>

#include "util/encoding.hpp"

namespace clrepro {
namespace {

std::size_t character_count(std::string_view utf8) {
  return static_cast<std::size_t>(std::count_if(
      utf8.begin(), utf8.end(), [](char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) != 0x80U; }));
}

}  // namespace

Strings align_columns(const std::vector<Strings>& rows) {
  std::vector<std::size_t> widths;
  for (const Strings& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], character_count(printable_line(row[column])));
    }
  }
  Strings lines;
  for (const Strings& row : rows) {
    std::string line;
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::string cell = printable_line(row[column]);
      if (widths[column] > 0) line.append(cell).append(widths[column] - character_count(cell) + 2, ' ');
    }
    lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
  }
  return lines;
}

Strings wrap(std::string_view text, std::size_t width) {
  Strings lines;
  while (text.size() > width) {
    std::size_t end = text.rfind(' ', width);
    if (end == std::string_view::npos) end = text.rfind('/', width);
    if (end == std::string_view::npos || end == 0) end = shorten(text.substr(0, width + 1), width).size() - 3;
    lines.emplace_back(text.substr(0, std::max<std::size_t>(end, 1)));
    text = trim(text.substr(lines.back().size()));
  }
  lines.emplace_back(text);
  return lines;
}

std::string indent(std::string_view text, std::string_view prefix) {
  Strings lines = split_lines(text);
  for (std::string& line : lines) line.insert(0, line.empty() ? "" : prefix);
  return join(lines, "\n");
}

}  // namespace clrepro

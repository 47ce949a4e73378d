#include "commands/import/line_pattern.hpp"

#include <vector>

#include "util/error.hpp"

namespace clrepro {

LinePattern::LinePattern(const std::string& pattern, Letters letters) {
  if (regcomp(&compiled_, pattern.c_str(), REG_EXTENDED | (letters == Letters::any_case ? REG_ICASE : 0)) != 0) {
    fail<std::logic_error>("the pattern {} is not valid", pattern);
  }
}

bool LinePattern::is_in(std::string_view line, std::size_t reach) const {
  return regexec(&compiled_, std::string(line.substr(0, reach)).c_str(), 0, nullptr, 0) == 0;
}

std::optional<LinePattern::Match> LinePattern::find(std::string_view line, std::size_t reach) const {
  const std::string text(line.substr(0, reach));
  std::vector<regmatch_t> places(compiled_.re_nsub + 1);
  if (regexec(&compiled_, text.c_str(), places.size(), places.data(), 0) != 0) return std::nullopt;
  Match match{static_cast<std::size_t>(places[0].rm_so), static_cast<std::size_t>(places[0].rm_eo)};
  for (const regmatch_t& place : places) {
    const auto start = static_cast<std::size_t>(place.rm_so);
    match.groups.push_back(place.rm_so < 0 ? "" : text.substr(start, static_cast<std::size_t>(place.rm_eo) - start));
  }
  return match;
}

}  // namespace clrepro

#include "util/pattern.hpp"

#include <fnmatch.h>
#include <regex.h>

namespace clrepro {

std::optional<bool> matches_pattern(const std::string& text, const std::string& pattern) {
  constexpr std::size_t kLongestPattern = 200;
  if (pattern.empty()) return true;
  regex_t compiled;
  if (pattern.size() > kLongestPattern || regcomp(&compiled, pattern.c_str(), REG_EXTENDED | REG_NOSUB) != 0) {
    return std::nullopt;
  }
  const bool found = regexec(&compiled, text.c_str(), 0, nullptr, 0) == 0;
  regfree(&compiled);
  return found;
}

bool matches_wildcards(const std::string& text, const std::string& pattern) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

}  // namespace clrepro

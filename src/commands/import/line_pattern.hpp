#pragma once

#include <regex.h>

#include <optional>
#include <string>
#include <string_view>

#include "util/text.hpp"

namespace clrepro {

/// A POSIX extended regular expression of our own, with GNU's `\b` and `\w`. Unlike std::regex, it does not recurse.
class LinePattern {
 public:
  enum class Letters { exact, any_case };
  struct Match {
    std::size_t start = 0;
    std::size_t end = 0;
    Strings groups;  ///< the whole match first
  };

  explicit LinePattern(const std::string& pattern, Letters letters = Letters::exact);
  LinePattern(const LinePattern&) = delete;
  LinePattern& operator=(const LinePattern&) = delete;
  ~LinePattern() { regfree(&compiled_); }

  /// A search takes quadratic time at worst, so both look no further than `reach`.
  bool is_in(std::string_view line, std::size_t reach = 300) const;
  std::optional<Match> find(std::string_view line, std::size_t reach = 300) const;

 private:
  regex_t compiled_{};
};

}  // namespace clrepro

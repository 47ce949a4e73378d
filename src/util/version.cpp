#include "util/version.hpp"

#include "util/text.hpp"

namespace clrepro {

Version version_in(std::string_view text) {
  const auto start = text.find_first_of("0123456789");
  if (start == std::string_view::npos) return {};
  Version version;
  for (const std::string& part : split(text.substr(start, text.find_first_not_of("0123456789.", start) - start), ".")) {
    version.push_back(parse_unsigned(part).value_or(UINT64_MAX));
  }
  while (version.size() > 1 && version.back() == 0) version.pop_back();
  return version;
}

}  // namespace clrepro

#include "util/windows_names.hpp"

#include <algorithm>
#include <set>

#include "util/lookup.hpp"
#include "util/text.hpp"

namespace clrepro {
namespace {

/// A device's name counts with any ending, and a dot or space at the end is dropped.
bool is_misread(const std::string& part) {
  if (part == "." || part == "..") return false;
  const std::string stem = to_upper(trim(part.substr(0, part.find('.'))));
  const bool is_port = (stem.starts_with("COM") || stem.starts_with("LPT")) &&
                       has(split("0 1 2 3 4 5 6 7 8 9 \u00B9 \u00B2 \u00B3"), stem.substr(3));
  return is_port || has(split("CON PRN AUX NUL CONIN$ CONOUT$"), stem) || part.ends_with('.') || part.ends_with(' ') ||
         part.find_first_of("<>:\"|?*\\") != std::string::npos;
}

}  // namespace

std::string name_that_windows_misreads(const FileTree& files) {
  std::set<std::string> lower_names;
  for (const auto& [name, content] : files) {
    if (std::ranges::any_of(split(name, "/"), is_misread) || !lower_names.insert(to_lower(name)).second) return name;
  }
  return "";
}

}  // namespace clrepro

#include "format/case_source.hpp"

#include "util/error.hpp"

namespace clrepro {

std::string CaseSource::display_name(const std::string& name) const {
  return (directory_.value_or(shown_as_) / name).lexically_normal().string();
}

bool CaseSource::has(const std::string& name) const {
  return used_.contains(name) || (directory_ ? is_file(*directory_ / name) : offered_.contains(name));
}

Strings CaseSource::list(const std::string& folder) const {
  const std::string prefix = folder.empty() ? "" : folder + "/";
  Strings names;
  if (directory_) {
    for (const std::string& name : list_files_below(*directory_ / folder)) names.push_back(prefix + name);
  }
  for (const auto& [name, content] : offered_) {
    if (name.starts_with(prefix)) names.push_back(name);
  }
  return names;
}

const Blob& CaseSource::use(const std::string& name) {
  if (!has(name)) fail("{}: no such file", display_name(name));
  if (!stays_inside(name)) fail("{}: a bundle cannot hold a file of this name; rename it", display_name(name));
  if (!used_.contains(name)) used_[name] = directory_ ? read_file(*directory_ / name) : offered_.at(name);
  return used_.at(name);
}

std::string CaseSource::use_named_by(const JsonNode& path) {
  std::string name = fs::path(replace_all(path.text(), "\\", "/")).lexically_normal().string();
  if (!stays_inside(name)) {
    path.reject(fmt::format("\"{}\" is not a file inside the case; copy the file into the case's folder", path.text()));
  }
  if (!has(name)) path.reject(fmt::format("the case has no file \"{}\". {}", name, suggestion(name, list(""))));
  use(name);
  return name;
}

}  // namespace clrepro

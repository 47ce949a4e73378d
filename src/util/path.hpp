#pragma once

#include <filesystem>

#ifndef _WIN32
namespace clrepro {
namespace fs = std::filesystem;
}
#else
#include <algorithm>
#include <concepts>
#include <string>

namespace clrepro::fs {

using namespace std::filesystem;

/// A path that reads as it does on Linux: in UTF-8, with `/` between folders. Names in a case and a bundle are made
/// from paths, and must be the same on every system.
class path : public std::filesystem::path {
 public:
  using Native = std::filesystem::path;

  path() = default;
  template <std::convertible_to<Native> Source>
  path(const Source& source) : Native(source) {}  // NOLINT(google-explicit-constructor): as in the base

  std::string string() const {
    std::string text = Native::string();
    std::ranges::replace(text, '\\', '/');
    return text;
  }
  operator std::string() const { return string(); }  // NOLINT(google-explicit-constructor): as on Linux

  path parent_path() const { return Native::parent_path(); }
  path relative_path() const { return Native::relative_path(); }
  path filename() const { return Native::filename(); }
  path stem() const { return Native::stem(); }
  path extension() const { return Native::extension(); }
  path lexically_normal() const { return Native::lexically_normal(); }
  path lexically_relative(const path& base) const { return Native::lexically_relative(base); }
  path replace_extension(const path& ending = {}) { return Native::replace_extension(ending); }
  path replace_filename(const path& name) { return Native::replace_filename(name); }
  friend path operator/(const path& left, const path& right) { return Native(left) /= right; }
};

inline path absolute(const path& relative) {
  return std::filesystem::absolute(relative);
}

}  // namespace clrepro::fs
#endif

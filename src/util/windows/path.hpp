#pragma once

#include <algorithm>
#include <concepts>
#include <filesystem>
#include <string>
#include <string_view>

namespace clrepro::fs {

using std::filesystem::directory_iterator;
using std::filesystem::temp_directory_path;

/// A path that reads as it does on Linux: in UTF-8, with `/` between folders. Names in a case and a bundle are made
/// from paths, and must be the same on every system.
class path : public std::filesystem::path {
 public:
  using Native = std::filesystem::path;

  path() = default;
  // NOLINTBEGIN(google-explicit-constructor): as in the base
  template <std::convertible_to<Native> Source>
  path(const Source& source) : Native(as_native(source)) {}
  // NOLINTEND(google-explicit-constructor)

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
  path& operator/=(const path& right) { return *this = *this / right; }
  friend bool operator==(const path& left, const path& right) { return left.compare(right) == 0; }

 private:
  /// The base takes the bytes of a narrow string for Latin-1.
  template <typename Source>
  static Native as_native(const Source& source) {
    if constexpr (std::convertible_to<Source, std::string_view>) {
      const std::string_view text = source;
      return std::u8string(text.begin(), text.end());
    } else {
      return source;
    }
  }
};

// The library's functions would convert a string themselves, so each is offered for this class alone.
#define CLREPRO_ON_PATH(Result, name)              \
  template <typename... More>                      \
  Result name(const path& first, More&&... more) { \
    return std::filesystem::name(first, more...);  \
  }
CLREPRO_ON_PATH(path, absolute)
CLREPRO_ON_PATH(path, canonical)
CLREPRO_ON_PATH(auto, create_directories)
CLREPRO_ON_PATH(auto, create_directory)
CLREPRO_ON_PATH(auto, create_directory_symlink)
CLREPRO_ON_PATH(auto, create_symlink)
CLREPRO_ON_PATH(auto, current_path)
CLREPRO_ON_PATH(auto, equivalent)
CLREPRO_ON_PATH(auto, exists)
CLREPRO_ON_PATH(auto, file_size)
CLREPRO_ON_PATH(auto, is_directory)
CLREPRO_ON_PATH(auto, is_empty)
CLREPRO_ON_PATH(auto, is_regular_file)
CLREPRO_ON_PATH(auto, is_symlink)
CLREPRO_ON_PATH(auto, last_write_time)
CLREPRO_ON_PATH(auto, remove)
CLREPRO_ON_PATH(auto, remove_all)
CLREPRO_ON_PATH(auto, symlink_status)
#undef CLREPRO_ON_PATH

}  // namespace clrepro::fs

#pragma once

#include <algorithm>
#include <array>
#include <string_view>

namespace clrepro {

/// Whether the file at this path is a part of the C library, or of Windows.
inline bool is_c_library(std::string_view path) {
  constexpr std::array<std::string_view, 14> kStarts{"libc.so",   "libc-2.",     "libc.musl", "libm.so",  "libpthread",
                                                     "libdl.so",  "ld-linux",    "ld-musl",   "[vdso]",   "ntdll.",
                                                     "kernel32.", "kernelbase.", "msvcrt.",   "ucrtbase."};
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return std::ranges::any_of(kStarts, [&](std::string_view start) { return name.starts_with(start); });
}

}  // namespace clrepro

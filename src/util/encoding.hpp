#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace clrepro {

/// UTF-8 from a text file's bytes: a byte-order mark is dropped, and UTF-16 and UTF-32 are converted.
std::string decode_text(std::string_view bytes, std::string_view file_name);
/// The text with each CR that ends a line alone turned into LF.
std::string with_line_feeds(std::string text);

/// UTF-8 from bytes in the named encoding. Nothing when the name is unknown, or the bytes are not in it.
std::optional<std::string> to_utf8(std::string_view bytes, const std::string& encoding);

/// Valid UTF-8 that cannot steer a terminal: control characters other than LF and tab, direction overrides and
/// stray bytes become visible escapes such as `\x1b`.
std::string printable(std::string_view text);

/// As `printable`, with runs of white space and line breaks turned into one space.
std::string printable_line(std::string_view text);

}  // namespace clrepro

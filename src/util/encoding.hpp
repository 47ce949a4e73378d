#pragma once

#include <string>
#include <string_view>

namespace clrepro {

/// UTF-8 from a text file's bytes, without a byte-order mark. ICU recognises UTF-8, UTF-16 and UTF-32. Other bytes are
/// in `legacy_encoding`; without one they stay as they are, since a driver must get the bytes that showed its bug.
std::string decode_text(std::string_view bytes, std::string_view file_name, const std::string& legacy_encoding = "");
/// The legacy encoding of a page or a mail that names this charset, or none.
std::string legacy_encoding_for(const std::string& charset);
/// The text with each CR that ends a line alone turned into LF.
std::string with_line_feeds(std::string text);

/// Valid UTF-8 that cannot steer a terminal: control characters other than LF and tab, direction overrides and
/// stray bytes become visible escapes such as `\x1b`.
std::string printable(std::string_view text);

/// As `printable`, with runs of white space and line breaks turned into one space.
std::string printable_line(std::string_view text);

}  // namespace clrepro

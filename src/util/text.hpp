#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace clrepro {

using Strings = std::vector<std::string>;

bool contains(std::string_view text, std::string_view part);
bool is_word_character(char character);
bool is_identifier(std::string_view text);
/// Finds `word` where it is not part of a longer name.
std::size_t find_word(std::string_view text, std::string_view word, std::size_t from = 0);
bool contains_word(std::string_view text, std::string_view word);

std::string_view trim(std::string_view text);
std::string to_lower(std::string_view text);
std::string to_upper(std::string_view text);
std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// The non-empty pieces between any of `separators`.
Strings split(std::string_view text, std::string_view separators = " \t\r\n");
/// Every line, empty ones too, without its LF or CRLF.
Strings split_lines(std::string_view text);
std::string join(const Strings& parts, std::string_view separator);
/// The last `count` lines that are not blank.
std::string last_lines(std::string_view text, std::size_t count);
/// At most `limit` bytes, cut between characters and ending in "..." when cut.
std::string shorten(std::string_view text, std::size_t limit);
/// Letters, digits and single dashes: safe in a file name on any system.
std::string slug(std::string_view text, std::size_t limit);

std::string to_hex(std::string_view bytes);
std::optional<std::string> from_hex(std::string_view digits);
/// The whole of `text` as a number, or nothing.
std::optional<std::uint64_t> parse_unsigned(std::string_view text, int base = 10);

/// "1 lane", "2 lanes".
std::string counted(std::uint64_t count, std::string_view noun);
/// "3.2 MB", in powers of ten as upload limits are.
std::string readable_size(std::uint64_t bytes);
/// A sentence that offers the nearest of `known`, or lists them when none is near.
std::string suggestion(std::string_view word, const Strings& known);

}  // namespace clrepro

#include "source/source_text.hpp"

#include <algorithm>
#include <utility>

#include "util/encoding.hpp"

namespace clrepro {
namespace {

bool continues_line(std::string_view source, std::size_t line_break) {
  const std::string_view before = source.substr(0, line_break);
  return before.ends_with('\\') || before.ends_with("\\\r");
}

/// Where the line that `at` is in ends, past any continuation.
std::size_t end_of_line(std::string_view source, std::size_t at) {
  std::size_t end = source.find('\n', at);
  while (end != std::string_view::npos && continues_line(source, end)) end = source.find('\n', end + 1);
  return std::min(end, source.size());
}

std::size_t end_of_literal(std::string_view source, std::size_t quote) {
  const std::size_t limit = end_of_line(source, quote);
  for (std::size_t at = quote + 1; at < limit; at += source[at] == '\\' ? 2U : 1U) {
    if (source[at] == source[quote]) return at + 1;
  }
  return quote + 1;  // a lone apostrophe, as in the text of an #error
}

std::size_t line_breaks_in(std::string_view text) {
  return static_cast<std::size_t>(std::count(text.begin(), text.end(), '\n'));
}

}  // namespace

std::string strip_comments(std::string_view written) {
  const std::string text = with_line_feeds(std::string(written));
  const std::string_view source = text;
  std::string stripped;
  // The line breaks inside a comment come after its line, or they would end a #define early.
  std::size_t owed_breaks = 0;
  for (std::size_t at = 0; at < source.size();) {
    std::size_t end = at + 1;
    if (source.substr(at, 2) == "//" || source.substr(at, 2) == "/*") {
      end = source[at + 1] == '/' ? end_of_line(source, at) : std::min(source.find("*/", at + 2), source.size()) + 2;
      owed_breaks += line_breaks_in(source.substr(at, end - at));
      stripped += ' ';
    } else {
      if (source[at] == '"' || source[at] == '\'') end = end_of_literal(source, at);
      stripped += source.substr(at, end - at);
      if (source[at] == '\n' && !continues_line(source, at)) stripped.append(std::exchange(owed_breaks, 0), '\n');
    }
    at = end;
  }
  return stripped.append(owed_breaks, '\n');
}

std::string strip_assembly_comments(std::string_view source) {
  std::string stripped;
  for (const std::string& line : split_lines(source)) {
    std::size_t end = 0;
    while (end < line.size() && line[end] != ';') end = line[end] == '"' ? end_of_literal(line, end) : end + 1;
    stripped += (line.starts_with("; Version: ") ? line : line.substr(0, end)) + "\n";
  }
  return stripped;
}

std::vector<IncludeDirective> include_directives(std::string_view source) {
  const std::string code = strip_comments(source);
  std::vector<IncludeDirective> directives;
  std::size_t line_number = 1;
  for (std::size_t start = 0; start < code.size();) {
    const std::string_view whole = std::string_view(code).substr(start, end_of_line(code, start) - start);
    const std::string joined = replace_all(replace_all(whole, "\\\r\n", ""), "\\\n", "");
    const std::string_view line = trim(joined);
    if (line.starts_with('#') && trim(line.substr(1)).starts_with("include")) {
      const std::string_view directive = trim(line.substr(1));
      const std::string_view operand = trim(directive.substr(directive.starts_with("include_next") ? 12 : 7));
      const bool literal = operand.starts_with('"') || operand.starts_with('<');
      directives.push_back(
          {literal ? std::string(operand.substr(1, operand.find_first_of("\">", 1) - 1)) : "", line_number});
    }
    line_number += 1 + line_breaks_in(whole);
    start += whole.size() + 1;
  }
  return directives;
}

std::vector<OptionWord> option_words(std::string_view options) {
  std::vector<OptionWord> words;
  bool quoted = false;
  bool in_word = false;
  for (std::size_t at = 0; at < options.size(); ++at) {
    const bool separates = !quoted && trim(options.substr(at, 1)).empty();
    if (!separates && !in_word) words.push_back({"", at, at});
    in_word = !separates;
    if (separates) continue;
    words.back().end = at + 1;
    if (options[at] == '"') {
      quoted = !quoted;
    } else {
      words.back().text += options[at];
    }
  }
  return words;
}

}  // namespace clrepro

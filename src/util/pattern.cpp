#include "util/pattern.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>
#include <re2/re2.h>

#include <array>
#include <cctype>
#include <vector>

#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

std::string escape_for_re2(char letter) {
  if (letter == '<' || letter == '>') return "\\b";
  if (letter == '`') return "^";
  if (letter == '\'') return "$";
  if (letter >= '1' && letter <= '9') return {'\\', 'g', '{', letter, '}'};  // RE2 would read `\12` as one character
  const bool is_letter = std::isalpha(static_cast<unsigned char>(letter)) != 0 || letter == '0';
  if (is_letter && !contains("bBsSwW", {&letter, 1})) return {letter};
  return {'\\', letter};
}

/// Even in its POSIX mode RE2 reads a few things otherwise: a backslash in brackets, `[.x.]`, `{,n}`, a `)` that
/// closes nothing, and escapes such as `\d`.
std::string in_re2_syntax(std::string_view pattern) {
  static const RE2 kPiece(R"((?s)\[\^?\]?(?:\[:\w+:\]|\[[.=].[.=]\]|[^\]])*\]|\\.|\{,|.)", RE2::Latin1);
  static const RE2 kCollatingElement(R"(\[[.=](\w)[.=]\])", RE2::Latin1);
  static const RE2 kCollatingSign(R"(\[[.=](\W)[.=]\])", RE2::Latin1);
  std::string translated;
  int depth = 0;
  re2::StringPiece found;
  while (kPiece.Match({pattern.data(), pattern.size()}, 0, pattern.size(), RE2::ANCHOR_START, &found, 1)) {
    std::string piece(pattern.substr(0, found.size()));
    pattern.remove_prefix(found.size());
    if (piece[0] == '[') {
      piece = replace_all(piece, "\\", "\\\\");
      RE2::GlobalReplace(&piece, kCollatingElement, R"(\1)");
      RE2::GlobalReplace(&piece, kCollatingSign, R"(\\\1)");
    } else if (piece[0] == '\\' && piece.size() == 2) {
      piece = escape_for_re2(piece[1]);
    }
    if (piece == "{,") piece = "{0,";
    if (piece == ")" && depth == 0) piece = "\\)";
    if (piece == "(") ++depth;
    if (piece == ")") --depth;
    translated += piece;
  }
  return translated;
}

/// To POSIX, `a+?` repeats `a+`. PCRE2 gives a second sign another meaning, so it needs `(?:a+)?`.
std::string with_repeats_grouped(std::string_view pattern) {
  static const RE2 kPiece(R"((?s)([*+?]|\{[0-9,]+\})|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\\g\{.\}|\\.|.)", RE2::Latin1);
  std::string grouped;
  std::vector<std::size_t> open_groups;
  std::size_t operand = 0;
  bool follows_repeat = false;
  std::array<re2::StringPiece, 2> found;
  while (kPiece.Match({pattern.data(), pattern.size()}, 0, pattern.size(), RE2::ANCHOR_START, found.data(), 2)) {
    const std::string_view piece = pattern.substr(0, found[0].size());
    pattern.remove_prefix(piece.size());
    const bool is_repeat = !found[1].empty();
    if (is_repeat && follows_repeat) grouped.insert(operand, "(?:").push_back(')');
    if (!is_repeat) operand = grouped.size();
    if (piece == "(") open_groups.push_back(operand);
    if (piece == ")" && !open_groups.empty()) {
      operand = open_groups.back();
      open_groups.pop_back();
    }
    follows_repeat = is_repeat;
    grouped += piece;
  }
  return grouped;
}

/// For what RE2 lacks: back-references, and counts above 1000. The search gives up after a fixed amount of work.
std::optional<bool> matches_by_backtracking(const std::string& text, const std::string& pattern) {
  constexpr std::uint32_t kMostSteps = 10'000'000;
  constexpr std::uint32_t kMostKibibytes = 32 << 10;
  const auto bytes = [](const std::string& letters) { return reinterpret_cast<PCRE2_SPTR>(letters.data()); };
  const std::string limited = fmt::format("(*LIMIT_MATCH={})(*LIMIT_HEAP={})", kMostSteps, kMostKibibytes) +
                              with_repeats_grouped(in_re2_syntax(pattern));
  int error = 0;
  PCRE2_SIZE place = 0;
  const std::unique_ptr<pcre2_code, decltype(&pcre2_code_free)> compiled(
      pcre2_compile(bytes(limited), limited.size(), PCRE2_DOTALL | PCRE2_DOLLAR_ENDONLY, &error, &place, nullptr),
      pcre2_code_free);
  if (!compiled) return std::nullopt;
  const std::unique_ptr<pcre2_match_data, decltype(&pcre2_match_data_free)> groups(pcre2_match_data_create(1, nullptr),
                                                                                   pcre2_match_data_free);
  const int result = pcre2_match(compiled.get(), bytes(text), text.size(), 0, 0, groups.get(), nullptr);
  if (result < PCRE2_ERROR_NOMATCH) return std::nullopt;
  return result != PCRE2_ERROR_NOMATCH;
}

std::shared_ptr<const RE2> compile_pattern(const std::string& pattern, Pattern::Letters letters) {
  RE2::Options options(RE2::POSIX);
  options.set_encoding(RE2::Options::EncodingLatin1);
  options.set_case_sensitive(letters == Pattern::Letters::exact);
  options.set_perl_classes(true);
  options.set_word_boundary(true);
  options.set_one_line(true);
  options.set_dot_nl(true);
  options.set_log_errors(false);
  return std::make_shared<const RE2>(in_re2_syntax(pattern), options);
}

}  // namespace

Pattern::Pattern(const std::string& pattern, Letters letters) : compiled_(compile_pattern(pattern, letters)) {
  if (!compiled_->ok()) fail<std::logic_error>("the pattern {} is not valid: {}", pattern, compiled_->error());
}

bool Pattern::is_in(std::string_view line, std::size_t reach) const {
  return RE2::PartialMatch({line.data(), std::min(line.size(), reach)}, *compiled_);
}

std::optional<Pattern::Match> Pattern::find(std::string_view line, std::size_t reach) const {
  line = line.substr(0, reach);
  const int count = compiled_->NumberOfCapturingGroups() + 1;
  std::vector<re2::StringPiece> groups(static_cast<std::size_t>(count));
  if (!compiled_->Match({line.data(), line.size()}, 0, line.size(), RE2::UNANCHORED, groups.data(), count))
    return std::nullopt;
  const auto start = static_cast<std::size_t>(groups[0].data() - line.data());
  Match match{start, start + groups[0].size()};
  for (const re2::StringPiece group : groups) match.groups.emplace_back(group.begin(), group.end());
  return match;
}

std::optional<bool> matches_pattern(const std::string& text, const std::string& pattern) {
  constexpr std::size_t kLongestPattern = 200;
  if (pattern.size() > kLongestPattern) return std::nullopt;
  const std::shared_ptr<const RE2> compiled = compile_pattern(pattern, Pattern::Letters::exact);
  if (compiled->ok()) return RE2::PartialMatch(text, *compiled);
  const bool is_beyond_re2 =
      has(std::array{RE2::ErrorBadEscape, RE2::ErrorRepeatSize, RE2::ErrorPatternTooLarge}, compiled->error_code());
  return is_beyond_re2 ? matches_by_backtracking(text, pattern) : std::nullopt;
}

bool matches_wildcards(const std::string& text, const std::string& pattern) {
  static const RE2 kPiece(R"((?s)(\[[!^]?\]?(?:\[:\w+:\]|[^\]])*\]|\\.|.))", RE2::Latin1);
  std::string translated;
  re2::StringPiece rest(pattern);
  for (std::string piece; RE2::Consume(&rest, kPiece, &piece);) {
    if (piece.starts_with("[!")) piece[1] = '^';
    if (piece == "*" || piece == "?") {
      translated += piece == "*" ? ".*" : ".";
    } else {
      translated += piece.size() > 2 ? piece : RE2::QuoteMeta(piece.substr(piece.size() - 1));
    }
  }
  RE2::Options options(RE2::Latin1);
  options.set_log_errors(false);
  return RE2::FullMatch(text, RE2("(?s)" + translated, options));
}

}  // namespace clrepro

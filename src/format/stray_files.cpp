#include "format/stray_files.hpp"

#include <algorithm>
#include <set>

#include "os/files.hpp"
#include "source/c_lexer.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"
#include "util/pattern.hpp"

namespace clrepro {
namespace {

/// The first `//` comment that goes on to a line of code after a byte outside ASCII and a backslash; 0 for none.
std::size_t line_of_joining_comment(std::string_view text) {
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t blank = c_blank_length(rest);
    const std::string_view piece = rest.substr(0, blank > 0 ? blank : c_token_length(rest));
    const Strings lines = piece.starts_with("//") ? split_lines(piece) : Strings{};
    for (std::size_t index = 1; index < lines.size(); ++index) {
      const std::string& before = lines[index - 1];
      const std::string_view next = trim(lines[index]);
      if (before.size() > 1 && static_cast<unsigned char>(before[before.size() - 2]) > 0x80 && !next.empty() &&
          !next.starts_with("//"))
        return index + static_cast<std::size_t>(std::count(text.data(), piece.data(), '\n'));
    }
    rest.remove_prefix(piece.size());
  }
  return 0;
}

}  // namespace

void use_notes_and_attachments(CaseSource& source) {
  if (source.has("issue.md")) source.use("issue.md");
  for (const std::string& attachment : source.list("attachments")) source.use(attachment);
  if (!source.directory()) return;
  for (const fs::path& entry : list_folder(*source.directory())) {
    const std::string name = entry.filename().string();
    if (is_file(entry) && has(Strings{"issue.md", "issue.md.txt"}, to_lower(name)) && !source.has("issue.md"))
      source.add("issue.md", read_file(entry));
    if (to_lower(name) != "attachments") continue;
    for (const std::string& file : list_files_below(entry)) {
      if (!stays_inside(file)) fail("{}: a bundle cannot hold a file of this name; rename it", (entry / file).string());
      if (!source.has("attachments/" + file)) source.add("attachments/" + file, read_file(entry / file));
    }
  }
}

Strings cautions_about_unread_files(const CaseSource& source) {
  constexpr auto kAnyCase = Pattern::Letters::any_case;
  static const Pattern kExpected(
      R"(^ex[cpe]+[a-z]*t(ed|s|ations?)?([-_ ]?(values|results?|outputs?|copy|\([0-9]\)))* ?(\.(json[a-z5]?|jsn|js|txt|ya?ml))*$)",
      kAnyCase);
  static const Pattern kIssue(R"(^issues?( \([0-9]\))?(\.(md|markdown|txt|rst|html))*$)", kAnyCase);
  static const Pattern kAttachments(R"(^at+ache?(ments?|d)?$)", kAnyCase);
  if (!source.directory()) return {};
  Strings cautions;
  for (const fs::path& entry : list_folder(*source.directory())) {
    const std::string name = entry.filename().string();
    const std::string lower = to_lower(name);
    if (source.used().contains(name)) continue;
    const auto caution = [&](const char* right) {
      cautions.push_back(fmt::format("{} is not read; if it is meant to be, rename it to {}", name, right));
    };
    if (!source.has("expected.json") && has(Strings{"expected.json", "expected.json.txt"}, lower))
      fail("{}: rename this to expected.json, or it is not checked", source.display_name(name));
    if (is_file(entry) && !source.has("expected.json") && kExpected.is_in(name)) caution("expected.json");
    if (is_file(entry) && !source.has("issue.md") && kIssue.is_in(name)) caution("issue.md");
    if (is_folder(entry) && lower != "attachments" && kAttachments.is_in(name)) caution("attachments");
  }
  return cautions;
}

Strings cautions_about_sources(const Case& subject) {
  std::set<std::string> names;
  for (const Variant& variant : subject.variants) {
    for (const Program* unit : units_of(variant)) {
      if (unit->language == Language::opencl_c) names.insert(unit->file);
      names.insert(unit->headers.begin(), unit->headers.end());
    }
  }
  Strings cautions;
  for (const std::string& name : names) {
    if (const std::size_t line = line_of_joining_comment(decode_text(subject.files.at(name).view(), name)))
      cautions.push_back(fmt::format(
          "{}:{}: the last character of this comment ends in the byte of a backslash, as some do in Shift-JIS, Big5 "
          "and "
          "GBK, so a compiler takes the next line as comment too; save the file as UTF-8, or add a full stop",
          name, line));
  }
  return cautions;
}

}  // namespace clrepro

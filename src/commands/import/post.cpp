#include "commands/import/post.hpp"

#include "commands/import/commented_host.hpp"
#include "commands/import/post_facts.hpp"
#include "commands/import/post_parts.hpp"
#include "commands/import/post_text.hpp"
#include "format/case_reader.hpp"
#include "source/source_text.hpp"
#include "util/encoding.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"
#include "util/pattern.hpp"

namespace clrepro {
namespace {

PostText read_post(std::string_view bytes, const fs::path& file) {
  constexpr std::size_t kLargestPost = 32 << 20;
  const std::string name = file.string();
  if (bytes.size() > kLargestPost)
    fail("{}: {} is too much for a post; save the one post alone", name, readable_size(bytes.size()));
  const std::string plain = with_line_feeds(decode_text(bytes, name));
  if (contains(plain, std::string_view("\0", 1)))
    fail("{}: this is not text; save the post as text, HTML or mail", name);
  if (looks_like_mail(plain)) return read_mail_post(plain, name);
  static const Pattern kCharset(R"(charset=["']?([[:alnum:]_-]+))", Pattern::Letters::any_case);
  const auto charset = kCharset.find(plain, 4096);
  std::string text = with_line_feeds(decode_text(bytes, name, legacy_encoding_for(charset ? charset->groups[1] : "")));
  const std::string ending = to_lower(file.extension().string());
  const bool is_html =
      ending.ends_with("html") || ending == ".htm" || (looks_like_html(text) && !contains(text, kCodeFence));
  return is_html ? read_html_post(text) : PostText{"", std::move(text)};
}

/// What a patch's files hold afterwards, as far as it shows them.
Strings patched_lines(std::string_view patch) {
  Strings lines;
  for (const std::string& line : split_lines(patch)) {
    const bool stays = (line.starts_with('+') && !line.starts_with("+++ ")) || line.starts_with(' ');
    if (!line.starts_with('-')) lines.push_back(stays ? line.substr(1) : line.empty() ? "" : "@@");
  }
  return lines;
}

class PostImport {
 public:
  PostImport(PostText post, const fs::path& file) : post_(std::move(post)) {
    draft_.name = file.stem().string();
    repair_post(post_);
    const Strings lines = restore_line_breaks(split_lines(post_.text), post_.repairs);
    parts_ = split_post(lines);
    facts_ = find_facts(lines);
    parts_.kernel = repair_code(parts_.kernel, post_.repairs);
    for (const auto& [name, content] : post_.enclosed) {
      parts_.attachments[(parts_.attachments.contains("attachments/" + name) ? "attachments/mail-" : "attachments/") +
                         name] = content;
    }
  }

  Imported make() {
    take_attached_kernel();
    describe();
    Program program;
    program.options = facts_.options;
    if (!program.options.empty()) guess("build options", program.options);
    if (!contains(program.options, "-cl-std"))
      program.options = trim(needed_options(parts_.kernel) + " " + program.options);
    if (program.options != facts_.options) guess("build options, with what the built-ins need", program.options);
    draft_.files = parts_.attachments;
    draft_.files["issue.md"] = Blob(parts_.prose);
    HostGuess host = parts_.kernel.empty() ? host_without_kernel() : host_with_kernel(program);
    draft_.files["host.json"] = Blob(commented_host(draft_, program, host));
    guesses_.insert(guesses_.end(), host.guesses.begin(), host.guesses.end());
    if (draft_.reported_on.device.empty()) host.missing.emplace_back("the device, for \"reported_on\"");
    if (draft_.reported_on.driver.empty()) host.missing.emplace_back("the driver's version, for \"reported_on\"");
    host.missing.emplace_back("expected values; write expected.json, or let `clrepro bless` do it");
    if (!parts_.kernel.empty()) draft_ = read_case(CaseSource(draft_.files, draft_.name), draft_.name);
    return {draft_, {}, guesses_, host.missing, post_.repairs};
  }

 private:
  void guess(const char* what, const std::string& value) {
    if (!value.empty()) guesses_.push_back(fmt::format("{}: {}", what, value));
  }

  /// A kernel that was sent as a file has suffered nothing, and so comes before one in the text.
  void take_attached_kernel() {
    for (const auto& [name, content] : post_.enclosed) {
      if (!name.ends_with(".cl") || source_signatures(decode_text(content.view(), name)).empty()) continue;
      if (!parts_.kernel.empty()) parts_.attachments["attachments/kernel-in-text.cl"] = Blob(parts_.kernel);
      parts_.prose = replace_all(parts_.prose, "(See kernel.cl.)", "(See attachments/kernel-in-text.cl.)");
      parts_.kernel = content.text();
      parts_.is_cut_off = false;
      parts_.attachments.erase("attachments/" + name);
      return guess("the kernel", "the attached " + name);
    }
    for (const auto& [name, content] : parts_.attachments) {
      if (!parts_.kernel.empty() || (!name.ends_with(".diff") && !name.ends_with(".patch"))) continue;
      const PostParts patched = split_post(patched_lines(content.view()));
      if (patched.kernel.empty() || patched.is_cut_off) continue;
      parts_.kernel = patched.kernel;
      guess("the kernel", "what " + name + " adds");
    }
  }

  void describe() {
    static const Pattern kMailTags(R"(^((re|fwd?|aw): *|\[[^]]*\] *)+)", Pattern::Letters::any_case);
    std::string title = printable_line(post_.title.empty() ? find_title(parts_.prose) : post_.title);
    if (const auto tags = kMailTags.find(title)) title.erase(0, tags->end);
    draft_.title = title.empty() ? draft_.name : shorten(title, 120);
    draft_.reported_on = facts_.reported_on;
    draft_.links = facts_.links;
    guess("title", draft_.title);
    guess("device", draft_.reported_on.device);
    guess("driver", draft_.reported_on.driver);
    guess("system", draft_.reported_on.os);
    guess("global size", fmt::to_string(fmt::join(facts_.global, "x")));
    guess("local size", fmt::to_string(fmt::join(facts_.local, "x")));
  }

  HostGuess host_with_kernel(const Program& program) {
    draft_.files[program.file] = Blob(parts_.kernel);
    const std::string source = decode_text(parts_.kernel, program.file);
    Strings missing;
    FileTree headers;
    for (const IncludeDirective& include : include_directives(source)) {
      if (include.name.empty()) continue;
      if (post_.enclosed.contains(include.name)) {
        headers[include.name] = draft_.files[include.name] = post_.enclosed.at(include.name);
      } else {
        missing.push_back(fmt::format("the header {}, which the kernel includes", shorten(include.name, 100)));
      }
    }
    if (parts_.is_cut_off) missing.emplace_back("the end of the kernel: its braces do not close");
    for (const std::string& line : split_lines(strip_comments(source))) {
      if (trim(line) == "...") note_repair(missing, "the parts of the kernel that the post leaves out as \"...\"");
    }
    if (!divides_global()) {
      guesses_.emplace_back("that the local size belongs to another launch, as it does not divide the global size");
      facts_.local.clear();
    }
    HostGuess host = guess_host(source_signatures(source, program.options, headers), facts_.global, facts_.local);
    host.missing.insert(host.missing.begin(), missing.begin(), missing.end());
    return host;
  }

  bool divides_global() const {
    for (std::size_t axis = 0; !facts_.global.empty() && axis < facts_.local.size(); ++axis) {
      if (axis >= facts_.global.size() || facts_.global[axis] % facts_.local[axis] != 0) return false;
    }
    return true;
  }

  HostGuess host_without_kernel() const {
    HostGuess host;
    std::string gap = "the kernel: the post holds no whole OpenCL C kernel. Save it in the case as kernel.cl";
    const FileTree& kept = parts_.attachments;
    if (kept.contains("attachments/llvm-ir.ll") || kept.contains("attachments/spirv.spvasm")) {
      gap += ", or name a whole module of the IR that the post quotes under \"il\"";
    }
    static const Pattern kArchive(R"([[:alnum:]_.-]+\.(zip|tgz|tar\.gz|7z|rar)\b)");
    for (const std::string& line : split_lines(parts_.prose)) {
      const auto archive = kArchive.find(line, 2000);
      if (!archive) continue;
      gap += "; the post mentions " + archive->groups[0] + ", which may hold it";
      break;
    }
    host.missing = {gap, "the launch's arguments and memory; `clrepro new` writes them from the kernel"};
    if (!facts_.global.empty())
      host.launches.push_back(
          {"name_of_the_kernel", facts_.global, facts_.local.size() == facts_.global.size() ? facts_.local : Sizes{}});
    return host;
  }

  PostText post_;
  PostParts parts_;
  PostFacts facts_;
  Case draft_;
  Strings guesses_;
};

}  // namespace

bool is_saved_post(const fs::path& file) {
  return has(Strings{"", ".txt", ".text", ".log", ".md", ".markdown", ".html", ".htm", ".xhtml", ".mht", ".mhtml",
                     ".eml", ".mbox"},
             to_lower(file.extension().string()));
}

Imported import_post_bytes(std::string_view bytes, const fs::path& file) {
  PostText post = read_post(bytes, file);
  if (trim(post.text).empty() && post.enclosed.empty()) fail("{}: there is no text in this file", file.string());
  return PostImport(std::move(post), file).make();
}

Imported import_post(const fs::path& file, const ImportSettings& /*settings*/) {
  return import_post_bytes(map_file(file).view(), file);
}

}  // namespace clrepro

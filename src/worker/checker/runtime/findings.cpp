#include "worker/checker/runtime/findings.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/files.hpp"

namespace clrepro::checker {
namespace {

constexpr std::size_t kMostLinesForRule = 8;
constexpr std::size_t kWidestExcerpt = 160;

struct RuleText {
  const char* name;
  Weight weight;
  const char* remedy;
};

RuleText text_of(Rule rule) {
  using enum Weight;
  switch (rule) {
    case Rule::invalid_program:
      return {"invalid-program", defect, "Correct the line. Some drivers accept it, but none has to."};
    case Rule::unsequenced: return {"unsequenced", defect, "Give each change of the variable a statement of its own."};
    case Rule::recursion: return {"recursion", defect, "Rewrite the function as a loop."};
    case Rule::divergence:
      return {"barrier-divergence", witness, "Move the call out of the condition, so that every work-item reaches it."};
    case Rule::unequal_arguments: return {"barrier-divergence", witness, "Pass the same value in every work-item."};
    case Rule::out_of_bounds:
      return {"stray-access", witness, "Check the index before the access, or make the memory larger."};
    case Rule::array_index: return {"stray-access", witness, "Keep each index within its own dimension."};
    case Rule::misaligned:
      return {"misaligned", witness, "Use vloadn and vstoren, or pad the data to the alignment of the type."};
    case Rule::read_only_write:
      return {"read-only-write", witness, "Remove the write, or create the memory with CL_MEM_READ_WRITE."};
    case Rule::write_only_read: return {"write-only-read", witness, "Create the memory with CL_MEM_READ_WRITE."};
    case Rule::image_access:
      return {"image-access", witness, "Use the function and the sampler that fit the image's format."};
    case Rule::missing_wait:
      return {"missing-wait", witness, "Call wait_group_events before the memory is used, and before the kernel ends."};
    case Rule::data_race:
      return {"data-race", witness, "Put a barrier between the two accesses, or make both of them atomic."};
    case Rule::broken_restrict: return {"restrict", witness, "Remove restrict, or pass memory that does not overlap."};
    case Rule::type_punning:
      return {"type-punning", witness, "Access the memory with one type, and convert the value with as_type."};
    case Rule::signed_overflow:
      return {"signed-overflow", witness, "Compute in an unsigned or a wider type, or use add_sat and its like."};
    case Rule::missing_return: return {"missing-return", witness, "Return a value on every path."};
    case Rule::unreachable: return {"unreachable", witness, "Handle the values that lead here."};
    case Rule::absent_work_item:
      return {"absent-work-item", witness, "Compare the index with get_sub_group_size() before the value is used."};
    case Rule::uninitialised: return {"uninitialised-value", witness, "Give it a value before it is read."};
    case Rule::unwritten_read: return {"unwritten-read", witness, "Write the memory first, or give it an \"init\"."};
    case Rule::unknown_to_clang:
      return {"unknown-to-clang", doubt, "If this is a vendor's extension, replace it with standard OpenCL C."};
    case Rule::component_race:
      return {"component-race", doubt, "Write through a pointer to the scalar type, or let one work-item write all."};
    case Rule::padding_in_result:
      return {"padding-in-result", doubt, "Leave the padding out of the expected values, or make it a member."};
    case Rule::equal_values: return {"equal-values", hint, "This is harmless in practice."};
    case Rule::first_guess: return {"first-guess", hint, "This is harmless in practice."};
    case Rule::test_before_update:
      return {"test-before-update", hint, "This is harmless if an old value does no harm."};
    case Rule::evident_punning:
      return {"evident-punning", hint, "Compilers let this pass, but as_type is the lawful way."};
    case Rule::clang_warning: return {"clang-warning", hint, ""};
  }
  return {};
}

bool on_same_line(const Finding& left, const Finding& right) {
  return left.rule == right.rule && left.file == right.file && left.line == right.line;
}

}  // namespace

void Sources::add(const std::string& file, std::string_view text) {
  lines_[file] = split_lines(text);
}

const Strings& Sources::lines_of(const std::string& file) {
  // A module's line tables may name any file, and only the case's own may be quoted.
  if (!lines_.contains(file)) add(file, stays_inside(file) ? read_text_if_any(file) : "");
  return lines_[file];
}

std::string Sources::excerpt(const Place& place) {
  const Strings& lines = lines_of(place.file);
  if (place.line == 0 || place.line > lines.size()) return {};
  const std::string line = replace_all(lines[place.line - 1], "\t", " ");
  const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
  const std::size_t column = std::clamp<std::size_t>(place.column, indent + 1, line.size() + 1) - 1;
  const std::size_t start = column - indent < kWidestExcerpt ? indent : column - kWidestExcerpt / 2;
  return fmt::format("{}\n{:>{}}", shorten(line.substr(start), kWidestExcerpt + 3), '^', column - start + 1);
}

Place Sources::find(const Place& start, const std::string& word) {
  constexpr std::uint32_t kLinesSearched = 64;
  const Strings& lines = lines_of(start.file);
  for (std::uint32_t line = start.line; line > 0 && line <= lines.size() && line < start.line + kLinesSearched;
       ++line) {
    const std::size_t at = word.empty() ? std::string::npos : find_word(lines[line - 1], word);
    if (at != std::string::npos) return {start.file, line, static_cast<std::uint32_t>(at + 1)};
  }
  return start;
}

void Findings::add(Rule rule, const Place& place, Details details, Sources& sources) {
  if (findings_.count(rule) >= kMostLinesForRule) return;
  const RuleText text = text_of(rule);
  const Place& other = details.other_place;
  if (other.line != 0) details.other += fmt::format(" at {}:{}", other.file, other.line);
  Finding finding{.rule = text.name,
                  .weight = text.weight,
                  .text = std::move(details.text),
                  .file = place.line == 0 ? "" : place.file,
                  .line = place.line,
                  .excerpt = sources.excerpt(place),
                  .work_item = std::move(details.work_item),
                  .memory = std::move(details.memory),
                  .other = std::move(details.other),
                  .other_line = other.line,
                  .remedy = details.remedy.empty() ? text.remedy : details.remedy};
  const auto [first, last] = findings_.equal_range(rule);
  if (std::none_of(first, last, [&](const auto& known) { return on_same_line(known.second, finding); }))
    findings_.emplace(rule, std::move(finding));
}

void Findings::add(Freedom freedom, const Place& place, const std::string& what) {
  std::size_t lines = 0;
  for (const FreedomUse& use : freedoms_) {
    if (use.freedom != freedom) continue;
    if (++lines == kMostLinesForRule || (use.line == place.line && use.what == what)) return;
  }
  // Which atomics meet first is chance, so they are listed as they stand in the source.
  const auto is_later = [&](const FreedomUse& use) {
    return freedom == Freedom::atomic_order && use.freedom == freedom && use.line > place.line;
  };
  freedoms_.insert(std::ranges::find_if(freedoms_, is_later),
                   {freedom, what, place.line == 0 ? "" : place.file, place.line});
}

void Findings::add_all(const Findings& others) {
  findings_.insert(others.findings_.begin(), others.findings_.end());
}

std::vector<Finding> Findings::sorted() const {
  std::vector<Finding> all;
  for (const auto& entry : findings_) {
    const auto repeats = [&](const Finding& known) {
      const bool is_idiom = entry.first >= Rule::first_guess && entry.first <= Rule::equal_values;
      return on_same_line(known, entry.second) || (is_idiom && known.line == entry.second.line);
    };
    if (std::ranges::none_of(all, repeats)) all.push_back(entry.second);
  }
  std::ranges::stable_sort(all, std::greater(), &Finding::weight);
  return all;
}

}  // namespace clrepro::checker

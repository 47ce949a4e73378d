#include "commands/import/post_facts.hpp"

#include "commands/import/post_machine.hpp"
#include "commands/import/post_stance.hpp"
#include "util/lookup.hpp"
#include "util/pattern.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kLongestParagraph = 2000;
constexpr auto kAnyCase = Pattern::Letters::any_case;

struct StatedSize {
  Sizes sizes;
  bool is_product = false;
};

/// `subject` stands before the numbers, and `unit` after them.
StatedSize stated_size(const Strings& lines, const std::string& subject, const std::string& unit) {
  constexpr long double kMostStatedItems = 0x1p26L;
  static const Pattern kLimit(R"(max|limit|prefer|CL_DEVICE|CL_KERNEL|support|up to|at most|allow|multiple)", kAnyCase);
  static const Pattern kThousands("^[0-9]{1,3},[0-9]{3}$");
  const std::string numbers = "(([0-9]+ *(x|\\*|,|by|\u00D7) *)*[0-9]+)";
  const Pattern after_subject("\\b(" + subject +
                                  R"()(\[[0-9]?\])?( *(is|of|to|was|are|=|:))* *(cl::NDRange)?[{(["`]* *)" + numbers +
                                  R"(\b( *[-+/<*])?)",
                              kAnyCase);
  const Pattern before_unit("()\\b" + numbers + " (" + unit + ")", kAnyCase);
  for (const Pattern* pattern : {&after_subject, &before_unit}) {
    for (const std::string& line : lines) {
      if (!pattern->is_in(line, kLongestParagraph)) continue;
      for (const std::string& clause : clauses_of(line)) {
        const auto match = pattern->find(clause, kLongestParagraph);
        if (!match || kLimit.is_in(clause, match->end) || stance_of(clause) == Stance::works) continue;
        // More arithmetic follows, so the numbers are not the size.
        if (pattern == &after_subject && !match->groups.back().empty() && !contains(clause.substr(match->end, 1), "*"))
          continue;
        std::string written = to_lower(match->groups[pattern == &after_subject ? match->groups.size() - 4 : 2]);
        if (kThousands.is_in(written) && !contains(match->groups[0], "{") && !contains(match->groups[0], "("))
          std::erase(written, ',');
        StatedSize stated{{}, contains(written, "*")};
        long double items = 1;
        for (const std::string& number : split(written, " x*,by\u00D7"))
          items *= stated.sizes.emplace_back(parse_unsigned(number).value_or(0));
        if (stated.sizes.size() <= 3 && items > 0 && items <= kMostStatedItems) return stated;
      }
    }
  }
  return {};
}

/// Sorts the options that the prose names into those of the failing build, and those that cure it.
void find_options(const Strings& lines, PostFacts& facts) {
  static const Pattern kOptions(
      R"re((^|[ "`'(*])((-cl-[[:alnum:]=.-]*[[:alnum:]] *|-D ?\w+(=-?\w+(\.\w+)?)? *|-O[0-3s]\b *)+))re");
  static const Pattern kAboutBuilding("option|flag|build|built|compil", kAnyCase);
  static const Pattern kOtherBuilds(R"(cmake|gcc|g\+\+|clang\+\+|\bcc |\bmake |-lOpenCL)", kAnyCase);
  static const Pattern kAbsent(
      R"(without|remov|drop|omit|leav\w+ out|turn\w* off|disabling|(not|n't) (pass|use|set|add))", kAnyCase);
  static const Pattern kAdvice(R"(\btr(y|ied)\b)", kAnyCase);
  for (const std::string& line : lines) {
    if (!contains(line, "-") || !kOptions.is_in(line, kLongestParagraph)) continue;
    const Strings clauses = clauses_of(line);
    for (std::size_t index = 0; index < clauses.size(); ++index) {
      const std::string& clause = clauses[index];
      const auto match = kOptions.find(clause, kLongestParagraph);
      if (!match || kOtherBuilds.is_in(clause)) continue;
      const std::string options(trim(match->groups[2]));
      const std::string words = clause.substr(0, match->start) + " " + clause.substr(match->end);
      Stance stance = stance_of(words);
      // "I tried X. That fixes it."
      const bool is_tried = kAdvice.is_in(words) || contains(options, "-cl-opt-disable");
      if (stance == Stance::none && is_tried && index + 1 < clauses.size()) stance = stance_of(clauses[index + 1]);
      const bool is_absent = kAbsent.is_in(clause, match->start + 1);
      if (stance == Stance::no_effect || (stance != Stance::works && kAdvice.is_in(words))) continue;
      if (stance == Stance::none && (is_absent || !kAboutBuilding.is_in(words))) continue;
      const bool is_cure = stance != Stance::none && (stance == Stance::works) != is_absent;
      if (is_cure && facts.cure.empty()) facts.cure = options;
      if (!is_cure && is_absent && facts.trigger.empty()) facts.trigger = options;
      if (!is_cure && (facts.options.empty() || (is_absent && !contains(facts.options, options))))
        facts.options = trim(facts.options + " " + options);
    }
  }
}

}  // namespace

PostFacts find_facts(const Strings& lines) {
  constexpr std::size_t kMostLinks = 10;
  static const Pattern kLink(R"(https?://[[:alnum:].-]+/[[:alnum:]_./?=&%#~+-]*[[:alnum:]/])");
  const StatedSize global =
      stated_size(lines, "global[ _-]?(work[ _-]?)?(sizes?|range|threads)?|gws|ndrange size",
                  R"((work[ -]?items|threads)( in (all|total))?($|[.,]| in (work[ -]?)?groups| with))");
  const StatedSize local = stated_size(
      lines, "local[ _-]?(work[ _-]?)?(sizes?|range|threads)?|lws|(work[ _-]?)?group[ _-]?size|(work[ -]?)?groups? of",
      "(work[ -]?items|threads) (per|in each|in a|in one|a|each) (work[ -]?)?group");
  PostFacts facts{.reported_on = find_machine(lines),
                  .global = global.sizes,
                  .local = local.sizes,
                  .is_global_a_product = global.is_product};
  find_options(lines, facts);
  for (const std::string& line : lines) {
    const auto link = contains(line, "://") ? kLink.find(line, kLongestParagraph) : std::nullopt;
    if (link && facts.links.size() < kMostLinks && !has(facts.links, link->groups[0]))
      facts.links.push_back(link->groups[0]);
  }
  return facts;
}

std::string find_title(const std::string& prose) {
  for (const std::string& line : split_lines(prose)) {
    const std::string_view text =
        trim(std::string_view(line).substr(std::min(line.find_first_not_of("#*> "), line.size())));
    const bool is_greeting = text.ends_with(',') || text.ends_with("wrote:");
    if (!line.starts_with("# ") && (split(text).size() < 3 || is_greeting || text.starts_with("(See "))) continue;
    const std::string_view sentence = text.substr(0, text.find(". "));
    return std::string(sentence.substr(0, sentence.find_last_not_of(".:*") + 1));
  }
  return "";
}

}  // namespace clrepro

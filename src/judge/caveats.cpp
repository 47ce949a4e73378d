#include "judge/caveats.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr const char* kToConfirm = "Make host.json like the application, and remove the entry under \"guessed\"";

/// Of the first of these kinds that the case has.
const Guess* first_guess(const Case& subject, std::initializer_list<GuessKind> kinds) {
  for (const GuessKind kind : kinds) {
    if (const Guess* guess = find_by(subject.guesses, &Guess::kind, kind)) return guess;
  }
  return nullptr;
}

}  // namespace

std::string unchecked_results(const Variant& variant) {
  const Expectation& expected = variant.expected;
  Strings parts;
  for (const ExpectedMemory& part : expected.memory) {
    const std::size_t lanes = memory_named(variant.memory, part.name).lane_count();
    if (part.count < lanes) parts.push_back(fmt::format("{} of the {} elements of {}", part.count, lanes, part.name));
  }
  if (!parts.empty()) return fmt::format("only {} were checked", shorten(join(parts, " and "), 300));
  const bool expects_something = !expected.memory.empty() || expected.printed_lines || expected.build_error ||
                                 expected.error || expected.time || !expected.events.empty();
  return expects_something || variant.steps.empty()
             ? ""
             : "the case has no expected values, so nothing was checked in its results";
}

std::string standing_guesses(const Case& subject) {
  if (subject.guesses.empty()) return "";
  Strings texts;
  for (const Guess& guess : subject.guesses) texts.push_back(guess.text);
  return fmt::format("the case holds guesses, listed under \"guessed\" in host.json: {}",
                     shorten(join(texts, "; "), 240));
}

void note_caveats(Run& run, const Case& subject, const Variant& variant) {
  if (run.rounds == 0 && !run.failed()) return;
  run.notes.insert(run.notes.end(), subject.cautions.begin(), subject.cautions.end());
  if (const std::string gap = unchecked_results(variant);
      run.outcome == Outcome::pass && !run.accepted_error && !gap.empty())
    run.notes.push_back(gap);
  if (const Guess* guess = run.failed() ? guess_behind(subject, run) : nullptr)
    run.notes.push_back(
        fmt::format("a guess can cause this, so nobody is blamed yet: {}. {}", guess->text, kToConfirm));
}

const Guess* guess_behind(const Case& subject, const Finding& finding) {
  using enum GuessKind;
  const std::string& rule = finding.rule;
  if (has(Strings{"recursion", "unsequenced"}, rule)) return nullptr;
  if (finding.weight == Weight::defect) return first_guess(subject, {program});
  // Neither a larger buffer nor other values would mend these.
  if (has(Strings{"data-race", "barrier-divergence", "missing-wait", "type-punning", "restrict", "absent-work-item"},
          rule))
    return first_guess(subject, {program, work_size, argument, indices});
  if (has(Strings{"stray-access", "misaligned", "uninitialised-value"}, rule)) {
    const bool is_in_variable = finding.memory.starts_with("private ") || finding.memory.starts_with("local ");
    return is_in_variable ? first_guess(subject, {program, work_size, argument, indices})
                          : first_guess(subject, {program, memory_size, work_size, argument, indices});
  }
  return first_guess(subject, {program, data, indices, argument, work_size, memory_size});
}

const Guess* guess_behind(const Case& subject, const Run& run) {
  using enum GuessKind;
  if (run.failure && run.failure->site.stage == Stage::build)
    return run.outcome == Outcome::build_error ? first_guess(subject, {program}) : nullptr;
  if (run.outcome == Outcome::mismatch) return first_guess(subject, {program, data, indices, argument, work_size});
  return first_guess(subject, {program, memory_size, work_size, argument, indices});
}

void excuse_guesses(Triage& triage, const Case& subject, const Run& tested) {
  const Guess* cause = nullptr;
  switch (triage.verdict) {
    case Blame::kernel_bug:
      for (const Finding& finding : triage.findings) {
        if (finding.weight != Weight::witness && (finding.weight != Weight::defect || !tested.failed())) continue;
        cause = guess_behind(subject, finding);
        if (cause != nullptr) continue;
        if (!triage.reason.ends_with(finding.text))
          triage.reason =
              finding.line == 0 ? finding.text : fmt::format("{}:{}: {}", finding.file, finding.line, finding.text);
        return;
      }
      break;
    case Blame::host_bug: cause = subject.guesses.empty() ? nullptr : subject.guesses.data(); break;
    case Blame::wrong_expectation: cause = guess_behind(subject, tested); break;
    // A driver is blamed only for a case that was shown to be valid, whoever chose its values.
    case Blame::driver_bug:
    case Blame::not_portable:
    case Blame::no_failure:
    case Blame::inconclusive: break;
  }
  if (cause == nullptr) return;
  triage.verdict = Blame::inconclusive;
  triage.reason = fmt::format("a guess can cause what was found, so nobody is blamed: {}. {}. What was found: {}",
                              cause->text, kToConfirm, triage.reason);
}

}  // namespace clrepro

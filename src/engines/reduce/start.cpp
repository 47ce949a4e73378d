#include "engines/reduce/start.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/judge/rules.hpp"
#include "core/judge/wording.hpp"
#include "engines/reduce/same_failure.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr double kLeastHangSeconds = 2;
constexpr double kHangFactor = 4;

bool must_be_the_drivers(const Run& run) {
  return run.outcome == Outcome::mismatch || run.outcome == Outcome::timeout;
}

void require_passing_reference(const Case& subject, const Criterion& criterion, JobWorkers& workers) {
  constexpr const char* kAdvice = "name a driver that passes with --reference or --reference-icd";
  if (workers.references.empty())
    fail<CannotRunError>(
        "a wrong result or a hang can only be reduced against another driver; install what the checker needs, or {}",
        kAdvice);
  const RunOptions once{.repeat = 1, .checker = criterion.checker.value_or(CheckerSettings())};
  Run run;
  for (const auto& reference : workers.references) {
    run = reference->run(subject, once, criterion.deadline);
    // Floats may differ by lawful rounding, which the first candidate's test tells apart.
    const bool only_floats_differ =
        run.outcome == Outcome::mismatch && run.unmet.empty() &&
        std::ranges::all_of(run.mismatches, [](const Mismatch& one) { return is_float(one.scalar); });
    if (run.outcome == Outcome::pass || only_floats_differ) return;
  }
  if (run.outcome == Outcome::mismatch)
    fail(
        "it fails on the reference {} too, so it is not shown to be the driver's bug: {}\nSee `clrepro triage`, or {}.",
        run.device.name, describe(run), kAdvice);
  fail<CannotRunError>("the reference {} cannot run the case ({}); {}", run.device.name, describe(run), kAdvice);
}

void weigh_findings(const std::vector<Finding>& findings, const Run& original, Strings& notes) {
  for (const Finding& finding : findings) {
    const std::string text = with_place(finding);
    if (is_error(finding) && must_be_the_drivers(original))
      fail("the kernel itself has a bug, so there is no driver bug to keep: {}\nSee `clrepro triage`.", text);
    if (finding.weight != Weight::hint) notes.push_back("the case may be at fault: " + text);
  }
}

/// Waiting out the whole limit for each hanging candidate would take hours.
double short_hang_limit(const Criterion& criterion, JobWorkers& workers, double reference_seconds) {
  const auto start = Clock::now();
  workers.suspect->warm_up(criterion.stated.variables, criterion.deadline);
  return std::min(criterion.stated.timeout_seconds,
                  std::ceil(std::max(kLeastHangSeconds, kHangFactor * (seconds_since(start) + reference_seconds))));
}

/// Only what was wrong is watched, so that the search cannot wander off to another difference.
Case watching_the_failure(Case subject, const Run& original) {
  Expectation& expected = subject.variants[0].expected;
  if (original.outcome != Outcome::mismatch) return subject;
  std::erase_if(expected.memory, [&](const ExpectedMemory& part) {
    return !original.unmet.empty() || find_by(original.mismatches, &Mismatch::memory, part.name) == nullptr;
  });
  // Of two memories that should be equal, either may be the wrong one.
  for (const ExpectedMemory& part : std::vector(expected.memory)) {
    if (!part.equals.empty() && find_by(expected.memory, &ExpectedMemory::name, part.equals) == nullptr)
      expected.memory.push_back({part.equals, part.offset, part.count});
  }
  if (original.unmet.empty()) expected.printed_lines.reset();
  return subject;
}

bool has_exact_floats(const Variant& variant, const Run& run) {
  return std::any_of(run.mismatches.begin(), run.mismatches.end(), [&](const Mismatch& mismatch) {
    return is_float(mismatch.scalar) &&
           find_by(variant.expected.memory, &ExpectedMemory::name, mismatch.memory)->tolerance.is_exact();
  });
}

}  // namespace

FailingCase failing_case_of(const Examination& examination) {
  const Run& run = examination.run();
  if (!run.failed()) {
    if (find_by(examination.runs(), &Run::outcome, Outcome::pass) == nullptr)
      fail<CannotRunError>("the case cannot run on {}: {}", run.device.name, run.reason);
    fail(
        "the case passes on {}, so there is no failure to keep. Choose the device with --device or --icd; for a "
        "failure that comes only sometimes, add --repeat",
        describe(run.device));
  }
  if (run.set_up_is_broken())
    fail<CannotRunError>("a trivial kernel fails here too, so the case is not the cause: {}", run.control->problem);
  if (run.outcome == Outcome::slow) fail("the case is too slow, and that cannot be reduced: a smaller one is faster");

  Variant chosen = examination.variant();
  chosen.name = "base";
  chosen.expected.time.reset();
  if (run.failures < run.rounds) chosen.repeat = std::max(chosen.repeat, rounds_to_rule_out(run, Confidence::sure));
  chosen.repeat = examination.settings().options.repeat.value_or(chosen.repeat);
  chosen.timeout_seconds = run.timeout_seconds;
  FailingCase failing{examination.subject(), run};
  failing.subject.variants = {chosen};
  // They are evidence about the large case.
  std::erase_if(failing.subject.files, [](const auto& file) { return file.first.starts_with("attachments/"); });
  return failing;
}

FailingCase settle_criterion(const FailingCase& failing, Criterion& criterion, JobWorkers& workers, Strings& notes) {
  const Run& original = criterion.original;
  const Variant& variant = failing.subject.variants[0];
  weigh_findings(criterion.findings, original, notes);
  weigh_findings(apply_rules(failing.subject, variant, original), original, notes);
  const auto start = Clock::now();
  if (must_be_the_drivers(original)) require_passing_reference(failing.subject, criterion, workers);
  if (original.outcome == Outcome::timeout)
    criterion.hang_seconds = short_hang_limit(criterion, workers, seconds_since(start));

  const Case candidate = as_candidate(watching_the_failure(failing.subject, original), criterion.runner.sandbox);
  std::optional<FailingCase> first = test_candidate(candidate, nullptr, criterion, workers);
  if (!first) {
    criterion.fresh_workers = true;
    criterion.hang_seconds = variant.timeout_seconds;
    first = test_candidate(candidate, nullptr, criterion, workers);
  }
  const bool may_be_rounding =
      has_exact_floats(variant, original) && (!first || first->has_objection(Objection::Kind::needs_loose_floats));
  if (may_be_rounding || (first && first->has_objection(Objection::Kind::lawful)))
    fail(
        "the device's result differs by no more than OpenCL allows, so there is no driver bug to keep. See `clrepro "
        "triage`");
  if (!first) fail("the failure did not come again in two more runs; give it more rounds with --repeat");

  if (first->has_objection(Objection::Kind::unchecked) && original.outcome == Outcome::mismatch) {
    const std::optional<FailingCase> second = test_candidate(candidate, nullptr, criterion, workers);
    criterion.wrong_values_repeat = second && stays_put(*second, *first, true);
  }
  return std::move(*first);
}

}  // namespace clrepro

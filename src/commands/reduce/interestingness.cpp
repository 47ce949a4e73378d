#include "commands/reduce/interestingness.hpp"

#include <fmt/format.h>

#include "commands/reduce/floats.hpp"
#include "commands/reduce/same_failure.hpp"
#include "commands/reduce/undefined_behaviour.hpp"
#include "judge/signature.hpp"
#include "judge/wording.hpp"
#include "model/step_order.hpp"
#include "reference/experiments.hpp"
#include "reference/oclgrind_check.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

/// Removing a loop's exit is a common edit, so a candidate gets only a few times what the best took.
constexpr double kPatience = 4;
constexpr double kLeastGuardSeconds = 0.5;
constexpr double kLeastSuspectSeconds = 4;
constexpr double kSuspectStartSeconds = 15;

/// A candidate's way through the guards. Each step returns false to drop it.
class CandidateTest {
 public:
  CandidateTest(const Case& candidate, const FailingCase* best, const Criterion& criterion, JobWorkers& workers)
      : found_{candidate}, best_(best), criterion_(criterion), workers_(workers) {
    if (best != nullptr) found_.seconds = best->seconds;
  }

  std::optional<FailingCase> run_all() {
    const bool holds = inspect() && take_expected_values() && fails_on_suspect() && is_pinned() && references_agree() &&
                       is_stable() && survives_controls();
    found_.failure.outputs.clear();
    return holds ? std::optional(std::move(found_)) : std::nullopt;
  }

 private:
  Variant& variant() { return found_.subject.variants[0]; }

  bool object(const std::string& text, Objection::Kind kind = Objection::Kind::other) {
    const Objection objection{text, kind};
    found_.objections.insert(objection);
    return best_ == nullptr || found_.objections.count(objection) <= best_->objections.count(objection);
  }

  bool object_all(const Strings& objections) {
    return std::all_of(objections.begin(), objections.end(), [&](const std::string& one) { return object(one); });
  }

  Run run_on(WarmWorker& worker, const std::string& role, const Case& subject, RunOptions options = {1}) {
    const bool is_suspect = &worker == workers_.suspect.get();
    options.keep_worker = !is_suspect || !criterion_.fresh_workers;
    options.timeout_seconds = criterion_.stated.timeout_seconds;
    if (is_suspect && criterion_.original.outcome == Outcome::timeout) {
      options.timeout_seconds = criterion_.hang_seconds;
    } else if (best_ != nullptr) {
      const double usual =
          std::max(is_suspect ? kLeastSuspectSeconds : kLeastGuardSeconds, kPatience * found_.seconds[role]);
      // A compiler's first build must not count against so short a limit. The suspect may not outlive one run.
      const double start = is_suspect && !worker.is_warm_for(subject) ? kSuspectStartSeconds : 0;
      options.timeout_seconds = std::min(*options.timeout_seconds, usual + start);
      if (!is_suspect && !worker.is_warm_for(subject))
        worker.warm_up(subject.variants[0].variables, criterion_.deadline);
    }
    const auto start = Clock::now();
    Run run = worker.run(subject, options, criterion_.deadline);
    if (run.outcome != Outcome::timeout) found_.seconds[role] = seconds_since(start);

    return run;
  }

  Run run_checked(WarmWorker& worker, const std::string& role, const Case& subject) {
    Run run = run_on(worker, role, subject);
    // Oclgrind falls silent after a thousand messages in one process.
    if (contains(run.driver_errors, "\n\t")) worker.stop();
    return run;
  }

  bool inspect() {
    const Case& subject = found_.subject;
    const std::optional<StepConflict> conflict = first_conflict(variant());
    if (conflict && !object("nothing orders two steps that use " + conflict->memory)) return false;
    const bool can_try = workers_.races && variant().program.language == Language::opencl_c;
    const Case watched = instrumented(subject);
    const Run races = can_try ? run_checked(*workers_.races, "races", watched) : Run();
    if (!object_all(oclgrind_objections(subject, races))) return false;
    if (!gives_values(races) || !oclgrind_obstacle(races).empty()) {
      const std::vector<const Program*> units = units_of(subject.variants[0]);
      return object("Oclgrind cannot check it", Objection::Kind::unchecked) &&
             std::all_of(units.begin(), units.end(), [&](const Program* unit) {
               return object_all(clang_objections(subject, *unit, criterion_.suspect, criterion_.runner.sandbox));
             });
    }
    checked_ = races;

    if (!object_all(warning_objections(races.build_log))) return false;
    if (variant().steps.empty()) return true;
    const Run values = run_checked(*workers_.values, "values", watched);
    Strings objections = oclgrind_objections(subject, values);
    if (!oclgrind_obstacle(values).empty()) objections.emplace_back("Oclgrind cannot check for uninitialised values");
    return object_all(objections);
  }

  bool take_expected_values() {
    std::optional<Run> trusted;
    for (; !trusted && asked_ < workers_.references.size(); ++asked_) {
      Run run = ask_reference(asked_, found_.subject);
      if (gives_values(run)) trusted = std::move(run);
      if (!trusted && !object(refusal(asked_))) return false;
    }
    giver_ = trusted ? workers_.references[asked_ - 1].get() : nullptr;
    // Oclgrind refuses some optimised programs that it runs unoptimised.
    const auto is_oclgrind = [&](const Device& device) { return device.identity == checked_->device; };
    if (!trusted && checked_ && std::any_of(criterion_.references.begin(), criterion_.references.end(), is_oclgrind))
      trusted = checked_;
    if (!trusted) {
      variant().expected.memory.clear();
      variant().expected.printed_lines.reset();
      return object("no reference runs it", Objection::Kind::no_reference);
    }
    expect_as_in(variant(), *trusted, criterion_.stated);
    trusted_ = std::move(*trusted);
    if (variant().expected.build_error &&
        !object("it is refused with: " + without_incidentals(first_error_line(trusted_.build_log))))
      return false;
    return !checked_ || meets_memory(widened(found_.subject), *checked_) ||
           object("Oclgrind's values differ without optimisation");
  }

  Run ask_reference(std::size_t index, const Case& subject) {
    return run_on(*workers_.references[index], fmt::format("reference {}", index), subject);
  }

  std::string refusal(std::size_t index) const { return refusal_by(criterion_.references[index]); }

  Run run_suspect(const Case& subject) {
    RunOptions options;
    options.stop_at_first_failure = true;
    return run_on(*workers_.suspect, "suspect", subject, options);
  }

  bool fails_on_suspect() {
    found_.failure = seek_failure(criterion_.original, variant().repeat, [&] { return run_suspect(found_.subject); });
    if (!is_same_failure(found_.failure, criterion_.original)) return false;
    if (found_.failure.outcome == Outcome::timeout) variant().timeout_seconds = criterion_.hang_seconds;
    if (found_.failure.mismatches.empty() || !found_.failure.unmet.empty()) {
      if (found_.failure.outcome != Outcome::mismatch) found_.subject = widened(found_.subject);
      return true;
    }
    if (only_unwritten_lanes_are_wrong(found_.failure) && !object("the wrong lanes are ones that nothing writes"))
      return false;
    Case wide = widened(found_.subject);
    if (meets_memory(wide, found_.failure))
      return object("the wrong floats are near the right ones", Objection::Kind::nearly_right);
    found_.subject = std::move(wide);
    return true;
  }

  bool is_pinned() { return checked_ || best_ == nullptr || stays_put(found_, *best_, criterion_.wrong_values_repeat); }

  bool references_agree() {
    for (std::size_t index = asked_; index < workers_.references.size(); ++index) {
      if (ask_reference(index, found_.subject).outcome != Outcome::pass && !object(refusal(index))) return false;
    }
    return true;
  }

  /// The values may not come to depend on what is up to the driver: memory that nothing wrote, or a free local size.
  bool is_stable() {
    if (giver_ == nullptr || variant().expected.memory.empty()) return true;
    const std::string role = fmt::format("reference {}", asked_ - 1);
    if (std::any_of(variant().memory.begin(), variant().memory.end(),
                    [](const Memory& memory) { return !memory.init; })) {
      RunOptions refilled{1};
      refilled.fill_byte = kOtherFillByte;
      const Run other = run_on(*giver_, role, found_.subject, refilled);
      const bool follows =
          !gives_values(other) || !memory_that_follows_the_fill(variant(), trusted_, other, kOtherFillByte).empty();
      if (follows && !object("its values depend on memory that nothing wrote")) return false;
    }
    const std::vector<Case> regrouped = with_chosen_local_sizes(found_.subject);
    const bool is_indifferent = std::all_of(regrouped.begin(), regrouped.end(), [&](const Case& other) {
      return run_on(*giver_, role, other).outcome == Outcome::pass;
    });
    return is_indifferent || object("its values depend on the local size that the driver chooses");
  }

  /// What the spec leaves open mostly stays without the optimiser, and goes with strict floats.
  bool survives_controls() {
    if (found_.failure.mismatches.empty() || program_files(found_.subject).empty()) return true;
    if (computes_with_floats(found_.subject) &&
        run_suspect(with_strict_floats(found_.subject)).outcome == Outcome::pass &&
        !object("it passes without contraction, inexact functions and relaxed math",
                Objection::Kind::needs_loose_floats))
      return false;
    const bool is_known = best_ != nullptr && best_->has_objection(Objection::Kind::not_the_optimiser);
    if (!is_known && run_suspect(with_options(found_.subject, "-cl-opt-disable")).outcome == Outcome::pass) return true;
    return object("it fails without optimisation too", Objection::Kind::not_the_optimiser);
  }

  FailingCase found_;
  const FailingCase* best_;
  const Criterion& criterion_;
  JobWorkers& workers_;
  std::optional<Run> checked_;  ///< on Oclgrind, if it got to the end
  Run trusted_;
  WarmWorker* giver_ = nullptr;
  std::size_t asked_ = 0;
};

}  // namespace

std::string refusal_by(const Device& reference) {
  return "it does not pass on " + describe(reference.identity);
}

JobWorkers::JobWorkers(const Criterion& criterion)
    : suspect(std::make_unique<WarmWorker>(criterion.suspect, criterion.runner)) {
  for (const Device& device : criterion.references)
    references.push_back(std::make_unique<WarmWorker>(device, criterion.runner.without_caches()));
  if (!criterion.oclgrind) return;
  races = std::make_unique<WarmWorker>(with_check(*criterion.oclgrind, "OCLGRIND_DATA_RACES"),
                                       criterion.runner.without_caches());
  values = std::make_unique<WarmWorker>(with_check(*criterion.oclgrind, "OCLGRIND_UNINITIALIZED"),
                                        criterion.runner.without_caches());
}

std::optional<FailingCase> test_candidate(const Case& candidate, const FailingCase* best, const Criterion& criterion,
                                          JobWorkers& workers) {
  return CandidateTest(candidate, best, criterion, workers).run_all();
}

}  // namespace clrepro

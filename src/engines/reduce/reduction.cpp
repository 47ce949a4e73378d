#include "engines/reduce/reduction.hpp"

#include <fmt/format.h>

#include <deque>

#include "core/format/case_writer.hpp"
#include "engines/reduce/outside_tools.hpp"
#include "engines/reduce/passes.hpp"
#include "engines/reduce/same_failure.hpp"
#include "engines/reduce/start.hpp"
#include "os/append_file.hpp"
#include "os/interrupt.hpp"
#include "services/device/checker_device.hpp"
#include "services/device/discovery.hpp"
#include "services/examine/causes.hpp"
#include "services/examine/cut.hpp"
#include "services/runner/time_left.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

/// Most edits of a round are made from one case, so more jobs than this mostly judge what is then thrown away.
constexpr std::size_t kMostJobsByDefault = 8;

Criterion criterion_for(const FailingCase& failing, Examination& examination) {
  const Device& suspect = *examination.device();
  Criterion criterion{failing.failure, failing.subject.variants[0], suspect};
  criterion.runner = examination.settings().runner;
  criterion.hang_seconds = criterion.stated.timeout_seconds;
  const CheckReport& report = *examination.checked().check;
  if (!criterion.stated.expected.error && !criterion.stated.expected.build_error) criterion.findings = report.findings;
  // What is too large now may be checked once it has shrunk.
  const bool can_check = report.is_whole() || report.unchecked->obstacle == Obstacle::out_of_time;
  if (can_check) criterion.checker = examination.checker().settings();
  if (examination.bench().names_references()) {
    criterion.references = examination.references();
    if (criterion.references.empty())
      fail("the reference is the device under test itself; name another device or driver");
  } else if (can_check && !suspect.is_checker()) {
    criterion.references = {checker_device()};
  } else if (const std::optional<Driver> oclgrind = find_oclgrind()) {
    criterion.references = examination.bench().runner().survey({*oclgrind}).devices;
    std::erase_if(criterion.references, [&](const Device& device) { return device.identity == suspect.identity; });
  }
  examination.bench().runner().keep_only({});  // each job has workers of its own
  return criterion;
}

bool is_large(const Case& subject) {
  constexpr std::size_t kManyItems = 1024;
  constexpr std::size_t kManyBytes = 64 << 10;
  const std::vector<Step>& steps = subject.variants[0].steps;
  return extent_of(subject).bytes > kManyBytes || std::any_of(steps.begin(), steps.end(), [](const Step& step) {
           return step.launch() != nullptr && work_item_count(*step.launch()) > kManyItems;
         });
}

class Reducer {
 public:
  Reducer(Criterion criterion, const RunOptions& options, const ReduceLimits& limits)
      : criterion_(std::move(criterion)), options_(options), limits_(limits) {
    const std::size_t processors = std::clamp<std::size_t>(usable_processors(), 1, kMostJobsByDefault);
    const std::size_t jobs = limits.jobs.value_or(criterion_.suspect.is_gpu() ? 1 : processors);
    while (workers_.size() < jobs) workers_.emplace_back(criterion_);
  }

  void reduce(const FailingCase& failing, Reduction& result) {
    show("checking that it is the driver's bug");
    const InterestingnessTest is_interesting = [this](const Case& candidate, const FailingCase& best,
                                                      std::size_t slot) {
      return test_candidate(candidate, &best, criterion_, workers_[slot]);
    };
    search_.emplace(settle_criterion(failing, criterion_, workers_[0], result.notes), is_interesting, workers_.size(),
                    criterion_.runner.sandbox);
    search_->on_progress = [this](const FailingCase& best, const SearchCounts& counts) {
      const std::string left = counts.waiting == 0 ? "" : pace_.time_left(counts.tried - 1, counts.waiting);
      show(fmt::format("{}{}: {}; {} tried, {} kept", activity_, left, describe(extent_of(best.subject)), counts.tried,
                       counts.kept));
    };
    search_within_budget(result);
    result.confirmed = confirm(search_->best(), result);
    if (result.confirmed || result.end == ReductionEnd::device_lost) return;
    // A short time limit, or what earlier candidates left in a worker, has passed for the failure.
    criterion_.fresh_workers = true;
    criterion_.hang_seconds = criterion_.stated.timeout_seconds;
    if (result.end == ReductionEnd::budget && criterion_.original.outcome == Outcome::timeout) return;
    search_->retreat([&](const FailingCase& earlier) { return confirm(earlier, result); });
    search_within_budget(result);
    result.confirmed = confirm(search_->best(), result);
  }

  /// Whatever ended the work.
  void report(Reduction& result) const {
    if (!search_) return;
    const FailingCase best = search_->best();
    result.smallest = best.subject;
    result.failure = best.failure;
    result.counts = search_->counts();
    if (result.confirmed) result.smallest.variants[0].timeout_seconds = criterion_.stated.timeout_seconds;
    for (const Device& device : criterion_.references) {
      if (!best.objections.contains(refusal_by(device))) result.passes_on.push_back(device.identity);
    }
    for (const Objection& objection : std::set(best.objections.begin(), best.objections.end())) {
      using enum Objection::Kind;
      if (objection.kind == not_the_optimiser) continue;
      const bool is_gap = objection.kind == unchecked || objection.kind == no_reference;
      result.notes.push_back((is_gap ? "" : "as in the original, ") + describe(objection));
    }
  }

 private:
  void show(const std::string& activity) const {
    if (options_.on_progress) options_.on_progress(activity);
  }

  bool run_all(const std::vector<Pass>& passes) {
    bool kept = false;
    for (const Pass& pass : passes) {
      activity_ = pass.name;
      kept |= search_->run(pass);
    }
    return kept;
  }

  std::map<std::string, Blob> snapshot(const Case& draft) {
    const Case prefix = as_candidate(draft, criterion_.runner.sandbox);
    const std::lock_guard lock(snapshot_mutex_);
    RunOptions options{1};
    options.read_all_memory = options.keep_worker = true;
    options.checker = criterion_.checker.value_or(CheckerSettings());
    if (!snapshot_workers_) snapshot_workers_.emplace(criterion_);
    // A reference may have a bug of its own in the first steps, and its wrong result must not become input.
    if (snapshot_workers_->checker) {
      Run run = snapshot_workers_->checker->run(prefix, options, criterion_.deadline);
      if (run.outcome == Outcome::pass) return std::move(run.outputs);
    }
    for (const auto& reference : snapshot_workers_->references) {
      Run run = reference->run(prefix, options, criterion_.deadline);
      if (run.outcome == Outcome::pass) return std::move(run.outputs);
    }
    return {};
  }

  bool is_short_enough() const {
    return limits_.short_enough_lines > 0 && extent_of(search_->best().subject).lines <= limits_.short_enough_lines;
  }

  void run_own_passes() {
    const std::vector<Pass> host = host_passes([this](const Case& prefix) { return snapshot(prefix); });
    for (bool kept = true; kept;) {
      kept = run_all(host);
      kept |= run_all(dead_code_passes());
      // Most of a small launch's time is the compiler's, and then it is the code that makes each try slow.
      if (is_large(search_->best().subject)) kept |= run_all(size_passes());
      kept |= run_all(statement_passes());
      if (is_short_enough()) {
        // Further rounds would double the time for a line or two.
        for (const auto& passes : {size_passes(), expression_passes(), dead_code_passes(), host}) run_all(passes);
        return;
      }
      if (!kept) kept = run_all(size_passes());
      if (!kept) kept = run_all(expression_passes());
    }
  }

  void search_within_budget(Reduction& result) {
    criterion_.deadline = limits_.deadline;
    try {
      run_own_passes();
      search_->restyle(formatted(search_->best().subject));
      const std::size_t kept = search_->counts().kept;
      activity_ = search_->best().subject.variants[0].program.is_il() ? "spirv-reduce" : "C-Vise";
      for (const auto tool : {reduce_with_cvise, reduce_with_spirv_reduce}) {
        if (is_short_enough()) break;
        if (const auto note = tool(*search_, criterion_.runner.sandbox, limits_.deadline);
            note && !has(result.notes, *note))
          result.notes.push_back(*note);
      }
      if (search_->counts().kept > kept) run_own_passes();
    } catch (const BudgetSpent&) {
      result.end = ReductionEnd::budget;
    } catch (const DeviceLost& loss) {
      result.end = ReductionEnd::device_lost;
      result.notes.emplace_back(loss.what());
    }
    criterion_.deadline = Deadline::max();
    if (result.end != ReductionEnd::device_lost) search_->restyle(formatted(search_->best().subject));
  }

  bool confirm(const FailingCase& failing, const Reduction& result) const {
    const bool would_overrun = result.end == ReductionEnd::budget && criterion_.original.outcome == Outcome::timeout;
    if (would_overrun || result.end == ReductionEnd::device_lost) return false;
    show("confirming the failure in a new process");
    RunOptions options{criterion_.stated.repeat, criterion_.stated.timeout_seconds, true};
    WarmWorker alone(criterion_.suspect, criterion_.runner);
    const auto attempt = [&] { return alone.run(failing.subject, options, Deadline::max()); };
    return is_same_failure(seek_failure(criterion_.original, criterion_.stated.repeat, attempt), criterion_.original);
  }

  Criterion criterion_;
  const RunOptions& options_;
  const ReduceLimits& limits_;
  std::deque<JobWorkers> workers_;
  std::mutex snapshot_mutex_;
  std::optional<JobWorkers> snapshot_workers_;
  std::optional<Search> search_;
  std::string activity_;
  Pace pace_;
};

/// A copy without the kernel's faults and open values, if the failure stays in that; else the case as it is.
Examination& without_suspects(Examination& examination, Strings& notes) {
  if (examination.clean() != nullptr) return *examination.clean();
  if (examination.run().triage) return examination;
  if (const std::optional<Cut> cut = cut_if_large(examination)) {
    notes.push_back("the case was first " + cut->words);
    examination.set_clean(examination.of_edited(cut->subject));
    return without_suspects(*examination.clean(), notes);
  }
  CauseTest test = test_causes(examination);
  if (!test.clean) return examination;
  for (const CauseTest::Removal& removal : test.removals)
    notes.push_back("this was removed first, because it is not the cause: " + with_place(removal.suspect));
  examination.set_clean(std::move(*test.clean));
  return *examination.clean();
}

}  // namespace

Reduction reduce(Examination& given, const ReduceLimits& limits) {
  const FailingCase as_given = failing_case_of(given);
  Strings notes;
  Examination& examination = without_suspects(given, notes);
  const FailingCase failing = failing_case_of(examination);
  Reduction result{failing.subject, as_given.failure, failing.failure, extent_of(as_given.subject)};
  result.notes = std::move(notes);
  std::optional<Reducer> reducer;
  try {
    reducer.emplace(criterion_for(failing, examination), examination.settings().options, limits)
        .reduce(failing, result);
  } catch (const Interrupted&) {
    result.end = ReductionEnd::interrupted;
  } catch (const DeviceLost& loss) {
    result.end = ReductionEnd::device_lost;
    result.notes.emplace_back(loss.what());
  }
  if (reducer) reducer->report(result);
  result.smallest = regenerate_case(result.smallest);
  return result;
}

}  // namespace clrepro

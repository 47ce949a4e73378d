#include "engines/triage/triage.hpp"

#include <fmt/format.h>

#include "core/judge/caveats.hpp"
#include "core/judge/reference_values.hpp"
#include "core/judge/rounds.hpp"
#include "core/judge/rules.hpp"
#include "core/judge/ruling.hpp"
#include "core/judge/unknowns.hpp"
#include "core/judge/watchdog.hpp"
#include "core/judge/wording.hpp"
#include "engines/triage/guard_zones.hpp"
#include "engines/triage/suspects.hpp"
#include "engines/triage/unstated_values.hpp"
#include "services/examine/cut.hpp"
#include "services/examine/large_case.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr const char* kExpectsChecker = "the case had no trusted values, so those of the checker are now expected";
/// A timeout is tried again with a longer limit, if this much settles whether it is a hang.
constexpr double kLongestWaitForHang = 60;

std::string in_brief(const Run& run) {
  return run.outcome == Outcome::pass ? "passes"
                                      : fmt::format("{} ({})", name_of(run.outcome), shorten(describe(run), 200));
}

const char* in_words(Standing standing) {
  switch (standing) {
    case Standing::lawful: return "within";
    case Standing::unsure: return "neither surely within nor surely outside";
    case Standing::outside: break;
  }
  return "outside";
}

/// Gathers evidence, the cheapest first, until there is a verdict.
class Investigation {
 public:
  explicit Investigation(Examination& examination)
      : examination_(examination),
        subject_(examination.subject()),
        variant_(examination.variant()),
        device_(examination.device()),
        options_{.repeat = 1,
                 .timeout_seconds = examination.settings().options.timeout_seconds,
                 .on_progress = examination.settings().options.on_progress},
        runner_(examination.bench().runner()) {}

  Triage conduct() {
    // A name that is wrong shows before the long work. The default ones are loaded only when they are needed.
    if (examination_.bench().names_references()) examination_.references();
    if (device_ == nullptr)
      note(fmt::format(
          "the recorded results of {} were judged, because that driver is not here or the failure does not show on it",
          describe(tested().device)));
    check();
    for (Finding& finding : apply_rules(subject_, variant_, tested())) triage_.findings.push_back(std::move(finding));
    // Once the kernel is known to be undefined, more runs of it prove nothing, and may harm a GPU.
    if (has_witness()) {
      test_faults();
    } else {
      examine_further();
    }
    evidence_.tested = tested();
    rule_on(triage_, variant_, evidence_);
    excuse_guesses(triage_, subject_, tested());
    if (triage_.verdict == Blame::not_portable && !evidence_.is_cured_by_fix)
      add_freedoms(evidence_.lawfulness->causes);
    return triage_;
  }

  /// The variant with values to expect, if it has none and its results may be wrong.
  std::optional<Variant> compare_unstated_values(Triage& triage) {
    if (triage.verdict != Blame::no_failure || !lacks_trusted_values(variant_)) return std::nullopt;
    if (in_parts_) return compare_in_parts(examination_, *in_parts_, triage);
    return compare_with_checker(examination_, *evidence_.checked, triage);
  }

  /// For a run that passed. Another device may fail it, and a reference that does so shows that it is not portable.
  void test_portability(Triage& triage) {
    const bool was_reported = !subject_.reported_on.device.empty() || !subject_.reported_on.driver.empty();
    const bool has_values = !lacks_trusted_values(variant_);
    if (triage.verdict != Blame::no_failure || !is_checked() || in_parts_ || !(has_values || was_reported)) return;
    const Run& checked = *evidence_.checked;
    if (checked.check->freedoms.empty() || checked.failure) return;
    const LawfulSamples samples = examination_.checker().sample(subject_, variant_, checked);
    triage.findings.insert(triage.findings.end(), samples.doubts.begin(), samples.doubts.end());
    if (const Finding* race = find_by(samples.doubts, &Finding::weight, Weight::witness)) {
      std::tie(triage.verdict, triage.reason) = std::pair(Blame::kernel_bug, with_place(*race));
      return;
    }
    const std::vector<FreedomUse> breaking =
        freedoms_that_break(has_values ? variant_ : expecting_roughly(tested()), samples);
    for (const FreedomUse& use : breaking) {
      Finding& warning = triage.findings.emplace_back(finding_for(use));
      warning.text = "another device may fail this case: " + warning.text;
    }
    if (breaking.empty()) return;
    const std::optional<Run> elsewhere = has_values ? lawful_failure_on_reference(samples) : std::nullopt;
    if (!elsewhere) {
      triage.reason += ", but another choice that OpenCL allows would break it";
      return;
    }
    triage.evidence.push_back(fmt::format("on {}: {}", describe(elsewhere->device), in_brief(*elsewhere)));
    triage.verdict = Blame::not_portable;
    triage.reason = fmt::format("it passes here, but fails on {}, whose result OpenCL allows: {}",
                                describe(elsewhere->device), with_place(finding_for(breaking[0])));
  }

 private:
  Run& tested() { return examination_.run(); }

  /// With no values from the user, a float that differs in its last digits breaks nothing.
  Variant expecting_roughly(const Run& run) const {
    constexpr double kShare = 1e-3;
    Variant expecting = expecting_all_results_of(run, variant_);
    for (ExpectedMemory& part : expecting.expected.memory) {
      if (is_float(memory_named(variant_.memory, part.name).type.scalar))
        part.tolerance = {.absolute = kShare, .relative = kShare};
    }
    return expecting;
  }

  std::optional<Run> lawful_failure_on_reference(const LawfulSamples& samples) {
    for (const Device& device : examination_.references()) {
      if (device.is_checker()) continue;
      Run run = runner_.run(subject_, variant_, device, labelled("on " + device.identity.name));
      if (run.outcome == Outcome::mismatch && judge_lawfulness(variant_, samples, run).result == Standing::lawful)
        return run;
    }
    return std::nullopt;
  }

  void add_freedoms(const std::vector<FreedomUse>& uses) {
    for (const FreedomUse& use : uses) {
      Finding finding = finding_for(use);
      const auto is_same = [&](const Finding& known) {
        return known.rule == finding.rule && known.line == finding.line;
      };
      if (std::ranges::none_of(triage_.findings, is_same)) triage_.findings.push_back(std::move(finding));
    }
  }

  void add_unknowns() {
    for (Finding& finding : find_unknowns(subject_, variant_, tested(), examination_.checker().settings()))
      triage_.findings.push_back(std::move(finding));
  }

  void test_faults() {
    if (!tested().failed() || !is_checked()) return;
    add_unknowns();
    // The device then adds nothing to what the checker shows, so no edit can make it the culprit.
    if (checker_shares_the_failure(examination_)) return;
    test_suspects();
    if (!evidence_.of_clean_case && !evidence_.is_cured_by_fix)
      evidence_.faults_are_elsewhere = faults_are_elsewhere(examination_);
    if (!evidence_.faults_are_elsewhere) return;
    note("the checker followed the values that the faults spoil: none reaches a wrong value");
    for (Finding& finding : triage_.findings) finding.is_cause.reset();
  }

  /// False when that has decided nothing.
  bool test_suspects() {
    CauseTest test = test_causes(examination_);
    if (test.clean) {
      const Triage& of_clean = triage(*test.clean);
      if (of_clean.verdict == Blame::driver_bug || of_clean.verdict == Blame::inconclusive) {
        evidence_.of_clean_case = of_clean;
      } else {
        test.result = CauseTest::Result::undecided;
      }
    }
    record_cause_test(test, triage_);
    evidence_.is_cured_by_fix = test.result == CauseTest::Result::cured && test.removals.back().keeps_meaning;
    if (!evidence_.of_clean_case) return evidence_.is_cured_by_fix;
    for (const std::string& tried : evidence_.of_clean_case->evidence) note("in that copy, " + tried);
    examination_.set_clean(std::move(*test.clean));
    return true;
  }

  void note(std::string evidence) { triage_.evidence.push_back(std::move(evidence)); }
  bool has_witness() const { return find_by(triage_.findings, &Finding::weight, Weight::witness) != nullptr; }
  bool is_checked() const { return evidence_.checked && evidence_.checked->check->is_whole(); }

  RunOptions labelled(const std::string& what) const {
    RunOptions options = options_;
    if (options_.on_progress)
      options.on_progress = [what, show = options_.on_progress](const std::string& activity) {
        show(what + ": " + activity);
      };
    return options;
  }

  void check() {
    if (variant_.expected.error) {
      note("the checker: nothing to check, as the case expects a call to be refused");
      return;
    }
    in_parts_ = check_in_parts(examination_);
    evidence_.checked = in_parts_ ? in_parts_->run : examination_.checked();
    evidence_.checker_seconds = examination_.checker_seconds();
    if (!variant_.expected.build_error) triage_.findings = evidence_.checked->check->findings;
    note(describe_check());
    const Finding* missing = find_by(triage_.findings, &Finding::rule, Rule::unlisted_feature);
    if (missing != nullptr && tested().outcome == Outcome::build_error)
      tested() = skipped(tested(), {SkipKind::missing_feature, missing->text});
  }

  std::string describe_check() const {
    const Run& checked = *evidence_.checked;
    if (variant_.expected.build_error) return "the checker: " + in_brief(checked);
    const CheckReport& report = *checked.check;
    const std::string coverage =
        fmt::format("{} of {}", report.groups_checked, counted(report.groups_total, "work-group"));
    if (report.is_whole()) {
      const std::string found = report.findings.empty() ? "nothing wrong" : counted(report.findings.size(), "finding");
      return fmt::format("the checker: {} in {}; {}", found, coverage, in_brief(checked));
    }
    const std::string done = report.groups_total > 0 ? "; it checked " + coverage : "";
    return "the checker could not check: " + report.unchecked->text + done;
  }

  void examine_further() {
    const bool passed_once = tested().outcome == Outcome::pass;
    if (passed_once && !in_parts_) measure_rate();
    if (evidence_.checked) add_unknowns();
    if (tested().failed() && is_checked()) {
      try_alternatives();
      if (!examination_.assessment().is_explained() && !has_witness() && test_suspects()) return;
    }
    const std::optional<Lawfulness>& lawfulness = evidence_.lawfulness;
    const bool is_allowed = lawfulness && lawfulness->result == Standing::lawful &&
                            lawfulness->expected == Standing::lawful && !lawfulness->causes.empty();
    if (is_allowed || (!tested().failed() && is_checked())) return;

    if (!passed_once) measure_rate();
    test_watchdog();
    others_ = examination_.references();
    std::erase_if(others_, [](const Device& device) { return device.is_checker(); });
    for (const Device& device : others_) {
      const Run& opinion = evidence_.references.emplace_back(
          runner_.run(subject_, variant_, device, labelled("on " + device.identity.name)));
      note(fmt::format("on {}{}: {}", describe(device.identity),
                       are_independent(device.identity, tested().device) ? "" : ", which is not independent",
                       in_brief(opinion)));
    }
    if (tested().outcome == Outcome::timeout) wait_longer();
    if (evidence_.checked && !is_checked()) watch_memory_on_devices();
  }

  void try_alternatives() {
    const Assessment& assessment = examination_.assessment();
    const LawfulSamples& samples = assessment.samples;
    triage_.findings.insert(triage_.findings.end(), samples.doubts.begin(), samples.doubts.end());
    if (!assessment.lawfulness) {
      add_freedoms(assessment.suspects(tested().outcome));
      return;
    }
    const Lawfulness& lawfulness = evidence_.lawfulness.emplace(*assessment.lawfulness);
    for (Finding& finding : triage_.findings) {
      if (finding.rule == Rule::padding_in_result && lawfulness.result == Standing::outside) finding.is_cause = false;
    }
    if (samples.freedoms.empty()) {
      note("OpenCL allows only one result here");
      return;
    }
    note(
        fmt::format("{} with the choices that OpenCL allows{}: the device's result is {} their range, and the expected "
                    "one is {} it",
                    counted(samples.samples.size(), "run"), samples.is_complete ? "" : " (not all of them ended)",
                    in_words(lawfulness.result), in_words(lawfulness.expected)));
  }

  void measure_rate() {
    Run& run = tested();
    if (device_ != nullptr && run.rounds > 0 && run.rounds < kRoundsForRate && !run.met(Outcome::timeout)) {
      RunOptions more = labelled("repeating the case to see how often it fails");
      more.repeat = kRoundsForRate - run.rounds;
      Run later = runner_.run(subject_, variant_, *device_, more);
      // A later round may fail, and then the details are that round's.
      later.environment = run.environment;
      later.program_binary = run.program_binary;
      add_rounds(run, std::move(later));
    }
    note(fmt::format("on the device under test: {}; {}", name_of(run.outcome), describe_rate(run)));
  }

  void test_watchdog() {
    if (device_ == nullptr || !is_checked()) return;
    const std::optional<Variant> control = watchdog_control(variant_, tested(), *evidence_.checked->check);
    if (!control) return;
    RunOptions options = labelled("without optimisation, to see whether a watchdog ends the kernel");
    options.repeat = kRoundsForRate;
    options.stop_at_first_failure = true;
    const Run run = runner_.run(subject_, *control, *device_, options);
    const bool finishes = run.outcome == Outcome::pass;
    note(fmt::format("without optimisation: {}{}", in_brief(run), finishes ? ", so no watchdog ends the kernel" : ""));
    if (finishes) forget_long_call(tested());
  }

  void wait_longer() {
    const double needed = seconds_to_call_it_a_hang(evidence_);
    if (device_ == nullptr || needed <= tested().timeout_seconds || needed > kLongestWaitForHang) return;
    RunOptions patient = labelled("with a longer time limit");
    patient.timeout_seconds = needed;
    const Run again = runner_.run(subject_, variant_, *device_, patient);
    note(fmt::format("with a limit of {} s: {}", needed, in_brief(again)));
    if (again.met(Outcome::timeout) || again.met(Outcome::crash)) tested().timeout_seconds = needed;
  }

  void watch_memory_on_devices() {
    std::vector<Watcher> watchers;
    if (device_ != nullptr && ran_to_the_end(tested())) watchers.push_back({device_, &tested()});
    for (std::size_t index = 0; index < others_.size() && watchers.size() < 2; ++index) {
      const bool adds_a_view =
          watchers.empty() || are_independent(watchers[0].device->identity, others_[index].identity);
      if (adds_a_view && ran_to_the_end(evidence_.references[index]))
        watchers.push_back({&others_[index], &evidence_.references[index]});
    }
    const Experiment attempt = [&](const std::string& what, const Variant& variant, const Device& device,
                                   unsigned char fill_byte) {
      RunOptions options = labelled(what);
      options.fill_byte = fill_byte;
      return runner_.run(subject_, variant, device, options);
    };
    watch_memory(variant_, watchers, attempt, triage_);
  }

  Examination& examination_;
  const Case& subject_;
  const Variant& variant_;
  const Device* device_;
  RunOptions options_;
  Runner& runner_;
  Evidence evidence_;
  std::optional<LaunchCheck> in_parts_;  ///< of a case that is too large for a complete check
  std::vector<Device> others_;
  Triage triage_;
};

/// A difference from the checker that a second run does not show is still no all-clear.
void doubt_a_pass(Triage& triage) {
  triage.evidence.insert(triage.evidence.begin(), kExpectsChecker);
  if (triage.verdict != Blame::no_failure) return;
  triage.verdict = Blame::inconclusive;
  triage.reason = "the results differed from the checker's in one run, and not in the next ones; add --repeat 100";
}

/// A smaller copy that proves the driver's bug spares the check of a large case. It proves nothing else about it.
bool blames_driver_in_cut(Examination& examination) {
  const std::optional<Cut> cut = cut_if_large(examination);
  if (!cut) return false;
  Examination small = examination.of_edited(cut->subject);
  Triage found = triage(small);
  if (found.verdict != Blame::driver_bug) return false;
  found.reason = fmt::format("the failure stays when the case is {}. For that copy, {}", cut->words, found.reason);
  for (std::string& tried : found.evidence) tried.insert(0, "in that copy, ");
  examination.run().triage = std::move(found);
  examination.set_clean(small.clean() != nullptr ? *small.clean() : small);
  return true;
}

}  // namespace

const Triage& triage(Examination& examination) {
  if (blames_driver_in_cut(examination)) return *examination.run().triage;
  Investigation investigation(examination);
  Triage found = investigation.conduct();
  if (const std::optional<Variant> expecting = investigation.compare_unstated_values(found)) {
    examination.expect(*expecting);
    triage(examination);
    doubt_a_pass(*examination.run().triage);
    return *examination.run().triage;
  }
  investigation.test_portability(found);
  return examination.run().triage.emplace(std::move(found));
}

}  // namespace clrepro

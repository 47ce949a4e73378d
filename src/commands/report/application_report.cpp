#include "commands/report/application_report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "commands/shared/application.hpp"
#include "os/foreground_process.hpp"
#include "os/interrupt.hpp"
#include "util/error.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
namespace {

/// Keeps the case that is most worth a verdict.
CaseSink keep_best_in(std::optional<CapturedCase>& best) {
  return [&best](CapturedCase found) -> std::optional<std::string> {
    if (!best || is_weightier(found, *best)) best = std::move(found);
    return std::nullopt;
  };
}

std::shared_ptr<Workbench> bench_until(Deadline end, RunSettings settings, const References& references) {
  settings.runner.give_up_at = end;
  return std::make_shared<Workbench>(settings, references, std::vector<Device>());
}

/// After Ctrl-C, a launch that was already found wrong is still worth one run.
Examination examine(const CapturedCase& suspect, const std::shared_ptr<Workbench>& bench) {
  std::optional<InterruptPause> pause;
  if (was_interrupted()) pause.emplace();
  Examination examination = Examination::on(bench, *suspect.device, suspect.content);
  examination.add_environments();
  return examination;
}

/// A finding is its own verdict, and needs a case only for a post.
bool is_worth_examining(const CapturedCase& suspect, const CaptureResult& seen, bool always_post) {
  if (!suspect.device) return false;
  if (suspect.suspicion == Suspicion::spoiled_result)
    return always_post || std::ranges::any_of(seen.kernel_findings, is_error) || seen.launches_unknown() > 0;
  return always_post ||
         (suspect.suspicion != Suspicion::hosts_mistake && suspect.suspicion != Suspicion::kernels_fault);
}

/// The case's findings get their places in the application, and those of its other launches are added.
void add_findings_of_application(Triage& triage, const CaptureResult& seen, const CapturedCase& suspect) {
  std::vector<Finding>& findings = triage.findings;
  for (Finding& finding : findings) {
    if (!is_in_host_code(finding.rule) && !suspect.kernel.empty())
      std::tie(finding.kernel, finding.launch) = std::tie(suspect.kernel, suspect.launch);
  }
  const auto source_line = [](const Finding& finding) { return finding.excerpt.substr(0, finding.excerpt.find('\n')); };
  for (Finding finding : seen.findings()) {
    const auto same = std::ranges::find_if(findings, [&](const Finding& known) {
      return known.rule == finding.rule && known.kernel == finding.kernel &&
             source_line(known) == source_line(finding) && (!is_in_host_code(known.rule) || known.text == finding.text);
    });
    if (same == findings.end()) {
      findings.push_back(std::move(finding));
      continue;
    }
    triage.reason = replace_all(triage.reason, with_place(*same), with_place(finding));
    std::tie(finding.is_cause, finding.edit) = std::tie(same->is_cause, same->edit);
    *same = std::move(finding);
  }
}

ProgramChange change_for(const Change& change, const CapturedCase& suspect) {
  return std::visit(
      Overloaded{
          [&](const AddedOption& added) { return ProgramChange{.code = suspect.code, .added_option = added.option}; },
          [&](const RemovedOption& removed) {
            return ProgramChange{.code = suspect.code, .removed_option = removed.option};
          },
          [&](const OtherLocalSize& size) { return ProgramChange{.kernel = suspect.kernel, .local = size.local}; },
          [](const DriverSwitch& set) {
            return ProgramChange{.variables = {{set.name, set.value}}};
          },
          [](const EditedSource& edit) {
            return ProgramChange{.code = edit.original.text(), .new_source = edit.edited.text()};
          }},
      change);
}

DeviceIdentity identity_of(const SeenDevice& device) {
  return {.platform = device.platform,
          .name = device.name,
          .driver_version = device.driver_version,
          .library = device.library};
}

/// A case that passes does not clear an application that failed.
void hold_against_application(Triage& triage, const CaptureResult& seen, const CapturedCase& suspect) {
  add_findings_of_application(triage, seen, suspect);
  if (triage.verdict != Blame::no_failure) return;
  if (const Triage of_findings = verdict_without_case(seen);
      of_findings.verdict == Blame::kernel_bug && !seen.wrong_launch && seen.failures.empty()) {
    triage = of_findings;
    return;
  }
  triage.verdict = Blame::inconclusive;
  const std::string what = seen.failures.empty() || seen.wrong_launch ? suspect.subject + " is wrong in the application"
                                                                      : seen.failures.back();
  triage.reason =
      fmt::format("{}, but {} passes outside it. Try it with the launches before it: clrepro capture --launch 1-{}",
                  what, suspect.subject, std::max<std::uint64_t>(suspect.launch, 1));
}

/// Why nothing can be said, or nothing when all is clear.
std::optional<std::string> gap_in(const CaptureResult& seen) {
  if (!seen.layer_was_loaded) return describe_unseen_calls(seen);
  if (seen.was_stopped) return "comparing was stopped before a wrong launch was found";
  if (seen.launch_count == 0 && !seen.has_transfers) return "the application launched no kernel";
  if (seen.launches_unknown() > 0) {
    return "no launch that was compared is wrong, but not all could be compared. Another reference may run them: name "
           "it with --reference";
  }
  const auto is_warning = [](const Finding& finding) { return finding.weight == Weight::doubt; };
  const auto likely = std::ranges::find_if(seen.host_findings, is_warning);
  if (likely != seen.host_findings.end() && !seen.status.succeeded())
    return "no launch is wrong, but the application failed, and its host code may have a mistake: " +
           with_place(*likely);
  return std::nullopt;
}

/// The decisions and the runs for one application.
class ApplicationReporter {
 public:
  ApplicationReporter(CaptureSettings capturing, const RunSettings& run, const References& references,
                      ReportSettings settings)
      : capturing_(std::move(capturing)), run_(run), references_(references), settings_(std::move(settings)) {
    capturing_.aim = Aim::verdict;
    capturing_.compares = true;
    capturing_.makes_cases_of_findings = settings_.always_post;
    capturing_.jobs = settings_.jobs;
    capturing_.keep_caches = run.runner.keep_caches;
    capturing_.timeout_seconds = run.options.timeout_seconds.value_or(kDefaultTimeoutSeconds);
    if (settings_.deadline != Deadline::max()) capturing_.deadline = settings_.deadline;
  }

  ApplicationReport report(const fs::path& output, const Templates& templates) {
    if (settings_.on_stage) settings_.on_stage("Running the application, and comparing each launch");
    seen_ =
        capture(capturing_, bench_until(end_of_grace(capturing_.deadline), run_, references_), keep_best_in(suspect_));
    runs_ = seen_.application_runs;
    if (suspect_ && !is_worth_examining(*suspect_, seen_, settings_.always_post)) suspect_.reset();
    Strings notes = notes_on(seen_, Aim::verdict);
    std::optional<Report> report;
    try {
      if (suspect_) report = report_on_suspect(output, templates);
    } catch (const CannotRunError& error) {
      notes.push_back(fmt::format("No verdict on {}: {}.", suspect_->subject, error.what()));
    } catch (const OutOfTime&) {
      notes.push_back(fmt::format("The budget ended before {} could be examined.", suspect_->subject));
      seen_.was_stopped = true;
    }
    if (!report) report = report_without_case();
    if (report->end == ReportEnd::interrupted && !was_interrupted()) report->end = ReportEnd::budget;
    report->notes.insert(report->notes.end(), notes.begin(), notes.end());
    report->application = {.launch = launch_,
                           .coverage = describe_coverage(seen_),
                           .status = seen_.status,
                           .timed_out = seen_.timed_out,
                           .ending = seen_.status.succeeded() ? "" : describe_ending(seen_),
                           .runs = runs_};
    return {std::move(*report), seen_};
  }

 private:
  OnApplication try_on_application(const Change& change) {
    if (!input_.restore()) return OnApplication::not_tried;
    CaptureSettings again = capturing_;
    again.is_rerun = true;
    again.change = change_for(change, *suspect_);
    std::optional<CapturedCase> its_suspect;
    const CaptureResult trial =
        capture(again, bench_until(end_of_grace(again.deadline), run_, references_), keep_best_in(its_suspect));
    runs_ += trial.application_runs;
    throw_if_interrupted();
    return outcome_of_trial(seen_, trial, its_suspect ? &*its_suspect : nullptr);
  }

  Report report_on_suspect(const fs::path& output, const Templates& templates) {
    // The application may outlast the budget, and a launch that is known to be wrong is still worth a verdict.
    constexpr double kLeastSecondsForVerdict = 8;
    const Deadline end = std::max(end_of_grace(capturing_.deadline), deadline_in(kLeastSecondsForVerdict));
    std::ranges::copy_if(seen_.host_findings, std::back_inserter(settings_.host_findings), is_error);
    settings_.is_hosts_case = suspect_->suspicion == Suspicion::hosts_mistake && !settings_.host_findings.empty();
    if (capturing_.may_rerun)
      settings_.try_on_application = [this](const Change& change) { return try_on_application(change); };
    Report report = report_case(examine(*suspect_, bench_until(end, run_, references_)), output, templates, settings_);
    Triage& triage = *report.run.triage;
    hold_against_application(triage, seen_, *suspect_);
    capturing_.accepted.remove_from(triage.findings);
    if (!capturing_.may_rerun && !triage.workarounds.empty()) {
      report.notes.emplace_back(
          "The workarounds were tried on this launch alone. With --rerun, clrepro runs the application again to see "
          "whether they fix it.");
    }
    for (const auto& [name, value] : suspect_->content.variants[0].variables)
      report.notes.push_back(
          fmt::format("The application sets {}={}, so the case does too. Try it without that switch.", name, value));
    std::tie(report.kernel, launch_) = std::tie(suspect_->kernel, suspect_->launch);
    return report;
  }

  Report report_without_case() {
    Report report;
    const Triage& triage = report.run.triage.emplace(verdict_without_case(seen_));
    if (!seen_.kernels.empty()) report.run.device = identity_of(seen_.kernels[0].record.device);
    if (seen_.was_stopped) report.end = ReportEnd::interrupted;
    if (settings_.always_post)
      report.notes.emplace_back("There is no case that shows this, so there is nothing to post.");
    if (triage.verdict == Blame::kernel_bug || triage.verdict == Blame::host_bug) {
      std::tie(report.kernel, launch_) = std::tie(triage.findings[0].kernel, triage.findings[0].launch);
    } else if (seen_.wrong_launch) {
      std::tie(report.kernel, launch_) = std::tie(seen_.wrong_launch->kernel.name, seen_.wrong_launch->number);
    }
    return report;
  }

  CaptureSettings capturing_;
  const RunSettings& run_;
  const References& references_;
  ReportSettings settings_;
  InputPosition input_;
  CaptureResult seen_;
  std::optional<CapturedCase> suspect_;
  std::uint64_t launch_ = 0;  ///< that the verdict is about
  std::size_t runs_ = 1;
};

}  // namespace

bool is_weightier(const CapturedCase& one, const CapturedCase& other) {
  // Applications try builds that may fail, so a launch says more.
  const auto rank = [](const CapturedCase& each) {
    return std::tuple(each.suspicion, each.kernel.empty(), each.launch);
  };
  return rank(one) < rank(other);
}

Triage verdict_without_case(const CaptureResult& seen) {
  std::vector<Finding> findings = seen.findings();
  const auto with_findings = [&](Blame verdict, std::string reason) {
    return Triage{verdict, std::move(reason), findings};
  };
  if (std::ranges::any_of(seen.host_findings, is_error)) return host_bug(findings);
  if (seen.wrong_launch) {
    return with_findings(Blame::inconclusive,
                         fmt::format("launch {} of {} is wrong, but it could not be examined outside the application",
                                     seen.wrong_launch->number, seen.wrong_launch->kernel.name));
  }
  if (std::ranges::any_of(findings, is_error)) return with_findings(Blame::kernel_bug, with_place(findings[0]));
  if (!seen.failures.empty())
    return with_findings(Blame::inconclusive, seen.failures.back() + ", and no case could be made of that");
  if (const std::optional<std::string> gap = gap_in(seen)) return with_findings(Blame::inconclusive, *gap);
  if (seen.launch_count == 0) {
    return with_findings(Blame::no_failure,
                         seen.agreeing > 0
                             ? "the application launched no kernel, and its transfers give what the reference gives"
                             : "the application launched no kernel, and no mistake was seen in the host's calls. Its "
                               "transfers were not compared");
  }
  return with_findings(
      Blame::no_failure,
      fmt::format("{} that OpenCL allows, and no mistake was seen in the host's calls. Transfers, and what the host "
                  "itself computes, were not compared",
                  seen.launches_sampled + seen.launches_not_chosen == 0 ? "every launch gives a result"
                                                                        : "all that was compared is a result"));
}

OnApplication outcome_of_trial(const CaptureResult& before, const CaptureResult& trial, const CapturedCase* suspect) {
  const bool still_fails =
      trial.wrong_launch || (suspect != nullptr && suspect->suspicion <= Suspicion::unexplained_result);
  if (still_fails) return OnApplication::not_cured;
  // A launch that was compared before, and is not now, may still be wrong.
  if (trial.was_stopped || trial.set_apart.size() > before.set_apart.size() ||
      trial.launches_compared + trial.launches_sampled < before.launches_compared + before.launches_sampled)
    return OnApplication::not_tried;
  return trial.status.succeeded() && !trial.timed_out ? OnApplication::cured : OnApplication::not_cured;
}

ApplicationReport report_application(CaptureSettings capturing, const RunSettings& run, const References& references,
                                     const fs::path& output, const Templates& templates, ReportSettings settings) {
  return ApplicationReporter(std::move(capturing), run, references, std::move(settings)).report(output, templates);
}

}  // namespace clrepro

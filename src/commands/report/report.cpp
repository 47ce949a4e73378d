#include "commands/report/report.hpp"

#include <fmt/format.h>

#include "commands/report/application_report.hpp"
#include "commands/shared/answers.hpp"
#include "commands/shared/application.hpp"
#include "commands/shared/safeguards.hpp"
#include "core/format/run_json.hpp"
#include "core/format/versions_json.hpp"
#include "core/judge/reference_values.hpp"
#include "core/judge/wording.hpp"
#include "os/interrupt.hpp"
#include "os/overwrite_guard.hpp"
#include "services/render/post_view.hpp"
#include "services/render/report.hpp"
#include "services/render/versions_view.hpp"
#include "util/error.hpp"
#include "util/table.hpp"

namespace clrepro {
namespace {

/// `launches` is null for a case.
Json report_json(const Report& report, const Json& launches) {
  Json document = triage_to_json(*report.run.triage);
  document.update({{"kernel", report.kernel.empty() ? Json() : Json(report.kernel)},
                   {"launch", nullptr},
                   {"launches", launches},
                   {"application", nullptr},
                   {"bundle", nullptr},
                   {"post", nullptr},
                   {"outcome", name_of(report.run.outcome)},
                   {"device", device_to_json(report.run.device)},
                   {"end", kReportEndNames[static_cast<std::size_t>(report.end)]},
                   {"notes", report.notes}});
  if (const std::optional<ApplicationFacts>& application = report.application) {
    document["launch"] = application->launch == 0 ? Json() : Json(application->launch);
    document["application"] =
        application_json(application->status, application->timed_out, application->runs, launches.at("seen"));
  }
  if (!report.versions.rows.empty()) document["versions"] = versions_to_json(report.versions);
  if (const std::optional<Written>& written = report.written) {
    document.update({{"post", written->post.string()},
                     {"reduced", written->reduced_from.has_value()},
                     {"kernel_lines", written->extent.lines},
                     {"still_yours", written->own_data}});
  }
  return document;
}

Json answer_view(const Report& report) {
  const Triage& triage = *report.run.triage;
  Strings findings;
  Strings cleared;
  for (const Finding& finding : triage.findings) {
    if (finding.weight == Weight::hint && triage.verdict != Blame::not_portable) continue;
    (finding.is_cause == false ? cleared : findings).push_back(describe(finding));
  }
  Json view{{"verdict", name_of(triage.verdict)},
            {name_of(triage.verdict), true},
            {std::string(kReportEndNames[static_cast<std::size_t>(report.end)]), true},
            {"reason", triage.reason},
            {"cause", cause_view(triage, report.run.device)},
            {"kernel", report.kernel},
            {"launch",
             report.application && report.application->launch != 0 ? std::to_string(report.application->launch) : ""},
            {"device", describe(report.run.device)},
            {"failure", report.run.failed() ? describe(report.run) : ""},
            {"findings", indent(join(findings, "\n"), "  ")},
            {"cleared", indent(join(cleared, "\n"), "  ")},
            {"workarounds", indent(describe_workarounds(triage.workarounds), "  ")},
            {"application", report.application.has_value()},
            {"coverage", report.application ? report.application->coverage : ""},
            {"ending", report.application ? report.application->ending : ""},
            {"notes", report.notes}};
  if (!report.versions.rows.empty()) view["versions"] = versions_view(report.versions);
  if (const std::optional<Written>& written = report.written) {
    view["written"] = {{"bundle", shell_word(written->bundle.path)},
                       {"post", shell_word(written->post)},
                       {"extent", describe(written->extent)},
                       {"reduced_from", written->reduced_from ? describe(*written->reduced_from) : ""},
                       {"own_data", written->own_data}};
  }
  return view;
}

int print_report(Console& console, const Report& report, const Json& launches = nullptr) {
  Json document = report_json(report, launches);
  if (report.written) document.update(announce_bundle(console, report.written->bundle));
  if (console.json) {
    console.print_json(document);
  } else {
    console.print_template("answer.txt", answer_view(report));
  }
  throw_if_interrupted();
  if (report.end == ReportEnd::device_lost) return kExitOwnFailure;
  return report.run.triage->verdict == Blame::inconclusive ? kExitFailed : kExitPassed;
}

/// A pass on a driver that merely stands in for the recorded one does not clear the recorded failure.
void hold_against_record(Report& report, const RunSettings& settings) {
  Triage& triage = *report.run.triage;
  const Run* recorded = default_record(settings);
  if (triage.verdict != Blame::no_failure || recorded == nullptr || !recorded->failed()) return;
  if (same_driver(report.run.device, recorded->device)) return;
  triage.verdict = Blame::inconclusive;
  triage.reason = fmt::format("the case passes here, but the bundle's failure is from {}, which is not on this machine",
                              describe(recorded->device));
}

/// A fault that the user has accepted is no verdict on a case that passes. It may still be the cause of a failure.
void accept_findings(Report& report, const AcceptedFindings& accepted, bool has_trusted_values) {
  Triage& triage = *report.run.triage;
  const std::size_t count = std::erase_if(triage.findings, [&](const Finding& finding) {
    return accepted.has(finding) && (!report.run.failed() || finding.is_cause == false || !is_error(finding));
  });
  if (count == 0) return;
  report.notes.push_back(fmt::format("You chose to ignore {}.", counted(count, "finding")));
  if (triage.verdict != Blame::kernel_bug || report.run.failed()) return;
  if (const auto error = std::ranges::find_if(triage.findings, is_error); error != triage.findings.end()) {
    triage.reason = with_place(*error);
    return;
  }
  triage.verdict = has_trusted_values ? Blame::no_failure : Blame::inconclusive;
  triage.reason =
      has_trusted_values
          ? "it passes, and has no fault but those that you ignore"
          : "the case runs, but it has no expected values, and a kernel with a fault is not compared with the checker";
}

Report report_on_case(Console& console, ReportCommandOptions& options) {
  ReportSettings& settings = options.settings;
  const Strings& words = options.capturing.application;
  if (words.size() > 1)
    fail("report takes one case. For an application, put -- before it: clrepro report -- {}", join(words, " "));
  if (options.capturing.chooses_launches()) fail("--kernel and --launch are for an application");
  Bundle input = read_to_run(console, words[0], options.run);
  check_report_output(options.output);
  settings.original = input;
  settings.on_stage("Running the case");
  Examination examination = Examination::find(std::move(input.subject), options.run, options.references);
  const bool has_trusted_values = !lacks_trusted_values(examination.variant());
  Report report = report_case(std::move(examination), options.output, console.templates(), settings);
  hold_against_record(report, options.run);
  accept_findings(report, options.capturing.accepted, has_trusted_values);
  return report;
}

int report_on_application(Console& console, ReportCommandOptions& options) {
  RunSettings& run = options.run;
  if (run.is_remote) fail("--remote is for a case. An application on another machine cannot be captured");
  if (!run.devices.empty() || !run.variants.empty())
    fail(
        "--device and --variant are for a case. An application chooses its own device; to give it one driver, use "
        "--icd");
  protect_application_files(options.capturing.application);
  check_report_output(options.output);
  apply_safeguards(console, false, run.runner);
  talk_through(console, options.capturing);
  const auto [report, seen] = report_application(options.capturing, run, options.references, options.output,
                                                 console.templates(), options.settings);
  return print_report(console, report, launches_json(seen));
}

}  // namespace

int make_report(Console& console, ReportCommandOptions& options) {
  if (options.budget_seconds) options.settings.deadline = deadline_in(*options.budget_seconds);
  console.progress.set_deadline(options.settings.deadline);
  options.settings.on_stage = [&console](const std::string& stage) { console.note(stage + "..."); };
  options.capturing.accepted = read_accepted(options.ignored);
  const bool is_application = console.has_separator && !is_folder(options.capturing.application[0]);
  return is_application ? report_on_application(console, options)
                        : print_report(console, report_on_case(console, options));
}

}  // namespace clrepro

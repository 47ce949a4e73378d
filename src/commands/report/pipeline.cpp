#include "commands/report/pipeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/format/case_writer.hpp"
#include "core/judge/wording.hpp"
#include "engines/triage/triage.hpp"
#include "engines/triage/workaround_search.hpp"
#include "engines/versions/versions.hpp"
#include "os/interrupt.hpp"
#include "services/bundle/added_variant.hpp"
#include "services/bundle/own_data.hpp"
#include "services/bundle/post_file.hpp"
#include "services/bundle/record.hpp"
#include "services/render/report.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

/// A kernel of this length is easy to read, so the slow outside reducers are not started for it.
constexpr std::size_t kShortKernelLines = 20;
/// The rest of a budget is for checking the reduced case.
constexpr double kReducingShare = 0.85;

constexpr const char* kWorkaroundVariant = "workaround";

class Pipeline {
 public:
  Pipeline(Examination examination, const ReportSettings& settings)
      : settings_(settings), whole_(std::move(examination)) {}

  Report report(const fs::path& output, const Templates& templates) {
    const Run& run = whole_.run();
    if (!run.failed() && run.outcome != Outcome::pass)
      fail<CannotRunError>("the case cannot run on {}: {}", describe(run.device), run.reason);
    report_.kernel = failing_kernel(whole_.variant(), run);
    whole_.add_environments();
    try {
      examine();
    } catch (const Interrupted&) {
      if (!run.failed()) throw;
      report_.end = ReportEnd::interrupted;
      if (!run.triage) whole_.run().triage = Triage{.reason = "it was interrupted before the cause was found"};
    } catch (const DeviceLost& loss) {
      if (!run.triage) throw;
      note_loss(loss);
    }
    report_.run = run;
    const Blame verdict = run.triage->verdict;
    const bool may_be_drivers = verdict == Blame::driver_bug || (verdict == Blame::inconclusive && run.failed());
    if (may_be_drivers || settings_.always_post) write(output, templates);
    return std::move(report_);
  }

 private:
  /// What would be packed now.
  Examination& best() {
    if (reduced_) return *reduced_;
    return whole_.clean() != nullptr ? *whole_.clean() : whole_;
  }

  void start(const std::string& stage) const {
    if (settings_.on_stage) settings_.on_stage(stage);
  }

  /// What was proved before the other machine went away still holds, and is written.
  void note_loss(const DeviceLost& loss) {
    if (report_.end != ReportEnd::device_lost) report_.notes.push_back(fmt::format("Stopped early: {}", loss.what()));
    report_.end = ReportEnd::device_lost;
  }

  bool has_time() {
    if (Clock::now() >= settings_.deadline) report_.end = ReportEnd::budget;
    return Clock::now() < settings_.deadline;
  }

  void examine() {
    find_verdict();
    if (!needs_workaround(whole_)) return;
    if (has_time()) seek_workarounds();
    if (settings_.reduces && whole_.run().triage->verdict == Blame::driver_bug && has_time()) shrink();
    if (has_time()) try_other_versions();
  }

  void find_verdict() {
    const std::vector<Finding>& of_host = settings_.host_findings;
    if (settings_.is_hosts_case) {
      whole_.run().triage = host_bug(of_host);
      return;
    }
    start("Finding out whose fault it is");
    const Triage of_case = triage(whole_);
    if (whole_.clean() != nullptr) {
      whole_.clean()->add_environments();
      report_.notes.emplace_back("The bundle holds the changed copy of the case on which the bug was proved.");
    }
    if (of_host.empty() || outweighs_host_errors(of_case.verdict, whole_.run().outcome)) return;
    std::vector<Finding>& findings = whole_.run().triage.emplace(host_bug(of_host)).findings;
    findings.insert(findings.end(), of_case.findings.begin(), of_case.findings.end());
  }

  void seek_workarounds() {
    start("Looking for a workaround");
    find_workarounds(whole_, settings_.deadline);
    std::vector<Workaround>& workarounds = whole_.run().triage->workarounds;
    if (!has_time() || !settings_.try_on_application || workarounds.empty()) return;
    start("Trying the workarounds on the application");
    // An application may run for long, so the first that cures it is enough.
    for (Workaround& workaround : workarounds) {
      workaround.on_application = settings_.try_on_application(workaround.change);
      if (workaround.on_application == OnApplication::cured || !has_time()) break;
    }
    sort_by_cost(workarounds);
  }

  std::optional<Reduction> try_to_reduce() {
    ReduceLimits limits{.jobs = settings_.jobs, .short_enough_lines = kShortKernelLines};
    if (settings_.deadline != Deadline::max()) {
      const std::chrono::duration<double> left = settings_.deadline - Clock::now();
      limits.deadline = deadline_in(kReducingShare * left.count());
    }
    try {
      return reduce(whole_, limits);
    } catch (const UserError& error) {
      report_.notes.push_back(fmt::format("The case was not reduced: {}", error.what()));
    } catch (const CannotRunError& error) {
      report_.notes.push_back(fmt::format("The case was not reduced: {}", error.what()));
    }
    return std::nullopt;
  }

  void shrink() {
    start("Reducing the case");
    const std::optional<Reduction> reduction = try_to_reduce();
    if (!reduction) return;
    if (reduction->end == ReductionEnd::budget) report_.end = ReportEnd::budget;
    if (reduction->end == ReductionEnd::device_lost && whole_.settings().is_remote)
      report_.end = ReportEnd::device_lost;
    for (const std::string& note : reduction->notes) report_.notes.push_back("Reducing: " + note);
    reduced_ = as_reducer_left_it(*reduction);
    extent_before_ = reduction->before;
    throw_if_interrupted();
    if (reduction->end == ReductionEnd::device_lost || !has_time()) return;

    // The post makes its claims about the case in the bundle, so each is checked on that.
    start("Checking the reduced case");
    Examination again = whole_.of_edited(reduction->smallest);
    if (triage(again).verdict != Blame::driver_bug) {
      report_.notes.emplace_back("The reduced case does not prove a driver bug, so the bundle has the original case.");
      reduced_.reset();
      return;
    }
    again.add_environments();
    reduced_ = std::move(again);
    retry_workarounds(*reduced_, whole_.run().triage->workarounds, settings_.deadline);
  }

  /// For when there is no time to examine it. Nothing of the whole case's code may come with it.
  Examination as_reducer_left_it(const Reduction& reduction) const {
    Run run = reduction.failure;
    run.variant = reduction.smallest.variants[0].name;
    run.environment = whole_.run().environment;
    std::erase_if(run.environment.sections,
                  [](const Environment::Section& section) { return section.name == kMacrosSection; });
    run.triage = {.verdict = Blame::driver_bug,
                  .reason = "before the case was reduced, " + whole_.run().triage->reason};
    return whole_.of_edited(reduction.smallest, std::move(run));
  }

  void try_other_versions() {
    // The added versions are on this machine, and say nothing about another one.
    if (whole_.settings().is_remote || drivers_to_try().empty()) return;
    start("Trying the added versions of this driver");
    report_.versions = versions_around(best());
  }

  void write(const fs::path& output, const Templates& templates) {
    start("Writing the bundle and the post");
    const RunSettings& run_settings = whole_.settings();
    std::optional<AppliedWorkaround> workaround;
    try {
      if (run_settings.options.save_binary && report_.end == ReportEnd::finished) best().add_program_binary();
      const bool has_one = find_by(best().subject().variants, &Variant::name, kWorkaroundVariant) != nullptr;
      if (!has_one && report_.end != ReportEnd::interrupted) workaround = apply_cheapest_workaround(best());
    } catch (const Interrupted&) {
      report_.end = ReportEnd::interrupted;
    } catch (const DeviceLost& loss) {
      note_loss(loss);
    }
    const InterruptPause pause;
    Bundle bundle{best().subject(), best().runs()};
    bundle.versions = report_.versions;
    if (reduced_) {
      // The author's title is about code that is no longer there.
      bundle.subject.title = failure_title(reduced_->variant(), reduced_->run());
      bundle.subject = regenerate_case(bundle.subject);
    }
    const Extent extent = extent_of(bundle.subject);
    if (workaround) add_variant(bundle, kWorkaroundVariant, workaround->subject, workaround->variant, workaround->run);
    if (&best() == &whole_) keep_record(bundle, settings_.original, run_settings.options.save_binary);
    Written& written = report_.written.emplace();
    written.bundle = pack_bundle(bundle, output, templates, run_settings.runner.sandbox);
    written.post = post_path(output);
    if (reduced_) written.reduced_from = extent_before_;
    written.extent = extent;
    written.own_data = list_own_data(bundle);
    const std::string post = render_report(
        templates, bundle.subject, bundle.runs,
        {.format = ReportFormat::markdown, .bundle_name = shell_word(output.filename()), .versions = bundle.versions});
    write_file(written.post, seal_post(post));
  }

  const ReportSettings& settings_;
  Examination whole_;
  std::optional<Examination> reduced_;
  Extent extent_before_;
  Report report_;
};

}  // namespace

Triage host_bug(std::vector<Finding> findings) {
  std::string reason = with_place(findings.at(0));
  return {Blame::host_bug, std::move(reason), std::move(findings)};
}

fs::path post_path(const fs::path& bundle) {
  return fs::path(bundle).replace_extension(".md");
}

void check_report_output(const fs::path& bundle) {
  const fs::path post = post_path(bundle);
  if (post == bundle) fail("-o {}: name the bundle, such as bug.zip; the post is written beside it", bundle.string());
  check_writable(bundle);
  check_writable(post);
}

Report report_case(Examination examination, const fs::path& output, const Templates& templates,
                   const ReportSettings& settings) {
  return Pipeline(std::move(examination), settings).report(output, templates);
}

bool outweighs_host_errors(Blame verdict, Outcome outcome) {
  return verdict == Blame::driver_bug || (verdict == Blame::inconclusive && outcome == Outcome::mismatch);
}

}  // namespace clrepro

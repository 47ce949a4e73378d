#include "commands/triage/investigation.hpp"

#include <fmt/format.h>

#include "judge/rounds.hpp"
#include "judge/rules.hpp"
#include "judge/ruling.hpp"
#include "judge/wording.hpp"
#include "reference/experiments.hpp"
#include "reference/oclgrind_check.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kRoundsForRate = 5;

bool ran_to_the_end(const Run& run) {
  return run.rounds > 0 && !run.failure && !run.outputs.empty() && !run.set_up_is_broken();
}

std::string in_brief(const Run& run) {
  return run.outcome == Outcome::pass ? "passes"
                                      : fmt::format("{} ({})", name_of(run.outcome), shorten(describe(run), 200));
}

class Investigation {
 public:
  Investigation(const Case& subject, const Variant& variant, const Device& suspect, const RunSettings& settings)
      : subject_(subject), variant_(variant), suspect_(suspect), options_(settings.options), runner_(settings.runner) {
    options_.repeat = 1;
  }

  Triage conduct(Run run, const References& references) {
    const std::vector<Device> others = reference_devices(runner_, references, suspect_);
    ask_oclgrind();
    // Once the kernel is known to be undefined, more runs prove nothing, and may harm a GPU.
    std::vector<Run> opinions;
    if (find_by(triage_.findings, &Finding::weight, Weight::witness) == nullptr) {
      measure_rate(run);
      for (const Device& device : others) {
        const Run& opinion = opinions.emplace_back(attempt("a reference", variant_, device, options_));
        note(fmt::format("on {}{}: {}", describe(device.identity),
                         are_independent(device.identity, suspect_.identity) ? "" : ", which is not independent",
                         in_brief(opinion)));
      }
      if (run.failed()) vary_the_launch();
      watch_memory(run, others, opinions);
    }
    for (Finding& finding : apply_rules(subject_, variant_, run)) triage_.findings.push_back(std::move(finding));
    rule_on(triage_, variant_, run, opinions);
    return triage_;
  }

 private:
  void note(std::string evidence) { triage_.evidence.push_back(std::move(evidence)); }

  Run attempt(const std::string& what, const Variant& variant, const Device& device, RunOptions options) {
    if (options_.on_progress) {
      options.on_progress = [&](const std::string& activity) {
        options_.on_progress(fmt::format("{}: {} on {}", what, activity, device.identity.name));
      };
    }
    return runner_.run(subject_, variant, device, options);
  }

  void ask_oclgrind() {
    if (kernel_names(variant_.steps).empty() || variant_.expected.error || variant_.expected.build_error) {
      return note("Oclgrind: nothing to check, as no kernel is meant to run");
    }
    const OclgrindReport report = check_with_oclgrind(subject_, variant_, runner_.settings(), options_);
    triage_.findings = report.findings;
    if (!report.findings.empty()) return note("Oclgrind: " + counted(report.findings.size(), "finding"));
    note(report.obstacle.empty() ? "Oclgrind: no race, stray access, divergent barrier or uninitialised value"
                                 : "Oclgrind could not check: " + report.obstacle);
  }

  void measure_rate(Run& run) {
    if (run.rounds > 0 && run.rounds < kRoundsForRate && run.outcome != Outcome::timeout) {
      RunOptions more = options_;
      more.repeat = kRoundsForRate - run.rounds;
      add_rounds(run, attempt("for the rate", variant_, suspect_, more));
    }
    note(fmt::format("on the suspect: {}; {}", in_brief(run), describe_rate(run)));
  }

  void vary_the_launch() {
    std::vector<Variant> variants = with_other_local_sizes(subject_, variant_);
    if (variants.empty()) note("other local sizes were not tried: the case depends on its own");
    if (!contains(variant_.program.options, "-cl-opt-disable")) {
      Variant& unoptimised = variants.emplace_back(variant_);
      for (Program* unit : units_of(unoptimised)) unit->options += " -cl-opt-disable";
      unoptimised.changes = "-cl-opt-disable";
    }
    for (const Variant& variant : variants) {
      note(fmt::format("on the suspect with {}: {}", variant.changes,
                       in_brief(attempt(variant.changes, variant, suspect_, options_))));
    }
  }

  /// What one device shows may be its own miscompile, so it takes two independent ones to convict the kernel.
  void watch_memory(const Run& run, const std::vector<Device>& others, const std::vector<Run>& opinions) {
    std::vector<std::pair<const Device*, const Run*>> watchers;
    if (ran_to_the_end(run)) watchers.emplace_back(&suspect_, &run);
    for (std::size_t index = 0; index < others.size() && watchers.size() < 2; ++index) {
      const bool adds_a_view = watchers.empty() || are_independent(watchers[0].first->identity, others[index].identity);
      if (adds_a_view && ran_to_the_end(opinions[index])) watchers.emplace_back(&others[index], &opinions[index]);
    }
    const std::optional<Variant> guarded = with_guard_zones(variant_);
    const bool has_fill = std::any_of(variant_.memory.begin(), variant_.memory.end(), [](const Memory& memory) {
      return !memory.init && memory.sub_buffer() == nullptr;
    });
    std::vector<Strings> overruns;
    std::vector<Strings> unwritten_reads;
    for (const auto& [device, usual] : watchers) {
      const Run zoned = guarded ? attempt("guard zones", *guarded, *device, options_) : Run();
      if (ran_to_the_end(zoned)) overruns.push_back(overrun_buffers(*guarded, zoned));
      RunOptions refilled = options_;
      refilled.fill_byte = kOtherFillByte;
      const Run other = has_fill ? attempt("another fill byte", variant_, *device, refilled) : Run();
      if (!ran_to_the_end(other)) continue;
      Strings changed = memory_that_follows_the_fill(variant_, *usual, other, kOtherFillByte);
      if (!changed.empty()) {
        // Results that vary on their own say nothing about the fill.
        const Run again = attempt("the usual fill byte", variant_, *device, options_);
        if (again.outputs != usual->outputs) continue;
      }
      unwritten_reads.push_back(std::move(changed));
    }
    weigh("guard zones", overruns, "stray-write", "the kernel writes outside {}; check the index against the size");
    if (has_fill)
      weigh("another fill byte", unwritten_reads, "unwritten-read",
            "{} depends on memory that nothing wrote; give that memory an \"init\"");
  }

  void weigh(const std::string& check, const std::vector<Strings>& seen, const std::string& rule,
             std::string_view text) {
    const auto showing = std::find_if(seen.begin(), seen.end(), [](const Strings& names) { return !names.empty(); });
    if (showing == seen.end())
      return note(check +
                  (seen.empty() ? ": could not check" : ": nothing shows on " + counted(seen.size(), "device")));
    const bool confirmed = seen.size() == 2 && seen[0] == seen[1];
    const Weight weight = confirmed ? Weight::witness : seen.size() == 1 ? Weight::doubt : Weight::hint;
    triage_.findings.push_back(
        {rule, weight,
         replace_all(text, "{}", join(*showing, " and ")) + (confirmed ? "" : ". Only one device shows this")});
    note(check + ": 1 finding");
  }

  const Case& subject_;
  const Variant& variant_;
  const Device& suspect_;
  RunOptions options_;
  Runner runner_;
  Triage triage_;
};

}  // namespace

const Run& triage_runs(const Case& subject, std::vector<Run>& runs, Session& session, const References& references,
                       const RunSettings& settings) {
  const auto failed = std::find_if(runs.begin(), runs.end(), [](const Run& run) { return run.failed(); });
  Run& run = failed == runs.end() ? runs.at(0) : *failed;
  const Variant& variant = *find_by(subject.variants, &Variant::name, run.variant);
  const Device& device = *session.device_of(subject, run);
  run.triage = Investigation(subject, variant, device, settings).conduct(run, references);
  return run;
}

}  // namespace clrepro

#include "engines/capture/capture.hpp"

#include "core/format/case_writer.hpp"
#include "core/judge/comparison.hpp"
#include "engines/capture/failures.hpp"
#include "engines/capture/launch_comparison.hpp"
#include "engines/capture/reference.hpp"
#include "engines/capture/refused_calls.hpp"
#include "os/interrupt.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

void yield_observed(CaseMaker& maker, CaseDraft draft, const SavedLaunches& launches) {
  const Device* device = maker.find_device(draft.portion.kernel.device);
  std::optional<Strings>& printed = draft.variant().expected.printed_lines;
  if (printed && printed->empty()) printed.reset();
  // Another thread's lines would be among them, and are not ours to pass on.
  if (printed && compare_printed_lines(*printed, split_lines(maker.try_draft(draft.subject, device).printed))) {
    printed.reset();
    draft.notes.emplace_back("the printed lines are not expected, for the replay printed others");
  }
  for (const SavedLaunch* launch : launches) {
    if (launch->has_outputs()) continue;
    draft.notes.push_back(fmt::format(
        "nothing is expected, for the outputs of {} are missing: {}", portion_of({launch}).words,
        launch->end && !launch->end->obstacle.empty() ? launch->end->obstacle : "it was not seen to end well"));
  }
  const std::string title = draft.portion.words;
  maker.hand_over(std::move(draft), title, {});
}

void yield_draft(CaseMaker& maker, CaseDraft draft, const SavedLaunches& launches) {
  if (!maker.settings().compares) {
    yield_observed(maker, std::move(draft), launches);
    return;
  }
  draft.subject = regenerate_case(draft.subject);
  const Agreement agreement = compare_with_reference(maker, std::move(draft));
  if (agreement != Agreement::set_apart) maker.result().launches_compared += launches.size();
  if (agreement == Agreement::exact || agreement == Agreement::lawful) ++maker.result().agreeing;
}

/// False, with a note, when a case cannot hold the commands.
bool yield_commands(CaseMaker& maker, const Trace& trace, const SavedLaunches& launches) {
  const auto give_up = [&](const char* reason) {
    maker.result().notes.push_back(std::string("the queues, events and transfers could not be kept: ") + reason);
    return false;
  };
  try {
    CaseDraft draft = maker.draft_launches(trace, launches, CaseMaker::Commands::kept);
    regenerate_case(draft.subject);
    maker.attempt(draft.portion.words, [&] { yield_draft(maker, draft, launches); });
    return true;
  } catch (const NotCapturable& obstacle) {
    return give_up(obstacle.what());
  } catch (const UserError& error) {
    return give_up(error.what());
  }
}

void yield_launches(CaseMaker& maker, const Trace& trace, const SavedLaunches& launches) {
  const SavedLaunch& first = *launches[0];
  if (launches.size() == 1 && (first.end ? first.end->error != 0 : trace.died())) {
    yield_failed_launch(maker, trace, first);
    return;
  }
  maker.attempt(portion_of(launches).words,
                [&] { yield_draft(maker, maker.draft_launches(trace, launches), launches); });
}

/// One case if all of it can be captured; else one for each stretch of launches from one program.
void yield_range(CaseMaker& maker, const Trace& trace) {
  SavedLaunches all;
  std::vector<SavedLaunches> stretches;
  for (const SavedLaunch& launch : trace.launches) {
    const LaunchRecord* before = all.empty() ? nullptr : &all.back()->record;
    if (before == nullptr || before->kernel.build != launch.record.kernel.build ||
        before->kernel.device != launch.record.kernel.device || !before->obstacle.empty() ||
        !launch.record.obstacle.empty()) {
      stretches.emplace_back();
    }
    stretches.back().push_back(all.emplace_back(&launch));
  }
  const bool has_one_device = std::ranges::all_of(
      all, [&](const SavedLaunch* launch) { return launch->record.kernel.device == all[0]->record.kernel.device; });
  if (!all.empty() && !trace.commands.empty() && has_one_device && yield_commands(maker, trace, all)) return;
  if (stretches.size() > 1) {
    try {
      if (!has_one_device) throw NotCapturable("it uses several devices");
      const CaseDraft draft = maker.draft_launches(trace, all);
      maker.attempt(portion_of(all).words, [&] { yield_draft(maker, draft, all); });
      return;
    } catch (const NotCapturable& obstacle) {
      maker.result().notes.push_back(
          fmt::format("the range is split into {} cases: {}", stretches.size(), obstacle.what()));
    }
  }
  for (const SavedLaunches& stretch : stretches) yield_launches(maker, trace, stretch);
}

void yield_first_launches(CaseMaker& maker, const Trace& trace) {
  const Strings& chosen = maker.settings().kernels;
  for (const DistinctKernel& kernel : trace.kernels) {
    if (!chosen.empty() && !has(chosen, kernel.record.name)) continue;
    const auto launch = std::find_if(trace.launches.begin(), trace.launches.end(), [&](const SavedLaunch& saved) {
      return is_same_kernel(saved.record.kernel, kernel.record);
    });
    if (launch != trace.launches.end()) {
      yield_launches(maker, trace, {&*launch});
    } else {
      maker.result().not_captured.push_back(
          {fmt::format("launch {} of {}", kernel.record.first_launch, kernel.record.name),
           "the application ended before its inputs were saved"});
    }
  }
}

/// A choice that matched nothing is an error, unless other things were captured.
void check_choice(const CaptureSettings& settings, const Trace& trace, CaptureResult& result) {
  Strings known;
  for (const DistinctKernel& kernel : trace.kernels) known.push_back(kernel.record.name);
  Strings misses;
  for (const std::string& name : settings.kernels) {
    if (has(known, name)) continue;
    misses.push_back(fmt::format("--kernel {}: the application launched no such kernel. {}", name,
                                 known.empty() ? "" : suggestion(name, known)));
  }
  if (settings.last_launch > trace.launch_count) {
    misses.push_back(fmt::format("--launch: the application's last launch was number {}; --list shows what there is",
                                 trace.launch_count));
  }
  if (!misses.empty() && trace.launches.empty() && describe_failures(trace).empty()) fail("{}", misses[0]);
  result.notes.insert(result.notes.end(), misses.begin(), misses.end());
}

/// An application that launches nothing may still meet a bug in a copy or a mapping.
void capture_transfers(CaseMaker& maker, Application& application, const Trace& first) {
  const CaptureSettings& settings = maker.settings();
  if (first.launch_count > 0 || !first.has_transfers || !settings.kernels.empty() || first.was_interrupted) return;
  if (!settings.may_rerun) {
    maker.result().not_captured.push_back(
        {"the transfers", "they are saved only in a second run of the application; add --rerun to allow one"});
    return;
  }
  settings.on_news("clrepro: the application launched no kernel; running it a second time to save its transfers.");
  maker.result().application_runs = 2;
  const Trace second = application.run({.saving = Saving::every_launch, .last_launch = 0, .keeps_commands = true});
  if (!yield_commands(maker, second, {}))
    maker.result().not_captured.push_back({"the transfers", "a case cannot hold them"});
}

Trace capture_chosen(CaseMaker& maker, Application& application) {
  const CaptureSettings& settings = maker.settings();
  if (settings.first_launch != 0) {
    Trace trace = application.run({.saving = Saving::every_launch,
                                   .first_launch = settings.first_launch,
                                   .last_launch = settings.last_launch,
                                   .keeps_commands = settings.is_range});
    check_choice(settings, trace, maker.result());
    yield_range(maker, trace);
    return trace;
  }
  Trace trace = application.run({Saving::first_of_each});
  check_choice(settings, trace, maker.result());
  yield_first_launches(maker, trace);
  if (settings.all) yield_failed_builds(maker, trace);
  capture_transfers(maker, application, trace);
  return trace;
}

std::uint64_t count_not_chosen(const CaptureSettings& settings, const Trace& trace) {
  if (settings.first_launch != 0) {
    const std::uint64_t before = std::min(settings.first_launch - 1, trace.launch_count);
    return before + trace.launch_count - std::min(settings.last_launch, trace.launch_count);
  }
  std::uint64_t count = 0;
  for (const DistinctKernel& kernel : trace.kernels) {
    if (!settings.kernels.empty() && !has(settings.kernels, kernel.record.name)) count += kernel.launches;
  }
  return count;
}

/// The layer does not know which memory a refused launch would only have read.
void drop_uses_of_inputs(CaseMaker& maker, Trace& trace) {
  std::erase_if(trace.mistakes, [&](const MistakeRecord& mistake) {
    if (mistake.kind != Mistake::used_missing_result || mistake.other.launch == 0) return false;
    const auto kernel = std::ranges::find_if(
        trace.kernels, [&](const DistinctKernel& each) { return each.record.name == mistake.other.kernel; });
    try {
      const std::vector<KernelParameter>& parameters = maker.parameters_of(trace, kernel->record);
      return mistake.argument >= parameters.size() || parameters[mistake.argument].is_read_only;
    } catch (const NotCapturable&) {
      return true;
    }
  });
}

Trace compare_every_launch(CaseMaker& maker, Application& application) {
  LaunchComparison comparison(maker);
  const CaptureSettings& settings = maker.settings();
  CapturePlan plan{.saving = Saving::streamed, .checks_host = true};
  if (settings.first_launch != 0)
    std::tie(plan.first_launch, plan.last_launch) = std::tie(settings.first_launch, settings.last_launch);
  Trace trace = application.run(plan, &comparison);
  CaptureResult& result = maker.result();
  result.launch_count = trace.launch_count;
  result.launches_not_chosen = count_not_chosen(settings, trace);
  drop_uses_of_inputs(maker, trace);
  RefusedCalls refused;
  if (settings.aim != Aim::cases) refused = settle_refused_calls(trace, maker.host_findings());
  result.launches_refused = refused.launches;
  result.notes.insert(result.notes.end(), refused.notes.begin(), refused.notes.end());
  const bool has_missed_launches = (trace.passed_deadline || result.was_stopped) && result.launches_unknown() > 0;
  result.was_stopped = trace.was_interrupted || (has_missed_launches && !result.wrong_launch);
  if (result.was_stopped) return trace;
  try {
    check_choice(settings, trace, result);
    if (!result.wrong_launch && !refused.explain_failure) yield_failures(maker, trace);
    if (settings.aim != Aim::findings) capture_transfers(maker, application, trace);
  } catch (const OutOfTime&) {
    result.was_stopped = true;
  }
  return trace;
}

Trace run_as_asked(CaseMaker& maker, Application& application) {
  const CaptureSettings& settings = maker.settings();
  if (settings.list) return application.run({});
  if (settings.aim != Aim::cases || (settings.compares && settings.first_launch == 0))
    return compare_every_launch(maker, application);
  return settings.chooses_launches() ? capture_chosen(maker, application) : catch_failures(maker, application);
}

}  // namespace

std::vector<Finding> CaptureResult::findings() const {
  std::vector<Finding> all = host_findings;
  all.insert(all.end(), kernel_findings.begin(), kernel_findings.end());
  std::ranges::stable_sort(all, std::greater(), &Finding::weight);
  return all;
}

Deadline end_of_grace(std::optional<Deadline> deadline) {
  constexpr std::chrono::seconds kGrace{3};
  return deadline ? *deadline + kGrace : Deadline::max();
}

void choose_launches(CaptureSettings& settings, const std::string& text) {
  const std::size_t dash = text.find('-');
  settings.is_range = dash != std::string::npos;
  settings.first_launch = parse_unsigned(text.substr(0, dash)).value_or(0);
  settings.last_launch = settings.is_range ? parse_unsigned(text.substr(dash + 1)).value_or(0) : settings.first_launch;
  if (settings.first_launch == 0 || settings.last_launch < settings.first_launch)
    fail("--launch {}: expected a number from 1, such as 7, or a range such as 7-9", text);
}

CaptureResult capture(const CaptureSettings& settings, const std::shared_ptr<Workbench>& bench, const CaseSink& found) {
  CaptureResult result;
  CaseMaker maker(settings, bench, found, result);
  Application application(settings, bench->settings(), maker.loader(), maker.has_level_zero_device());
  const Trace trace = run_as_asked(maker, application);
  result.status = trace.status;
  result.timed_out = trace.timed_out;
  result.layer_was_loaded = trace.layer_was_loaded;
  result.was_preloaded = settings.preload;
  result.has_transfers = trace.has_transfers;
  result.launch_count = trace.launch_count;
  result.kernels = trace.kernels;
  result.failures = describe_failures(trace);
  result.host_findings = maker.host_findings().in_words(trace);
  result.kernel_findings = maker.kernel_findings().in_words(trace);
  result.accepted_findings =
      settings.accepted.remove_from(result.host_findings) + settings.accepted.remove_from(result.kernel_findings);
  result.notes.insert(result.notes.end(), trace.notes.begin(), trace.notes.end());
  return result;
}

std::string describe_ending(const CaptureResult& result) {
  if (result.timed_out) return "hung inside the driver, and was killed by clrepro";
  if (result.status.signal != 0) return "was ended by " + signal_name(result.status.signal);
  return fmt::format("exited with status {}", result.status.code);
}

std::string describe_unseen_calls(const CaptureResult& result) {
  std::string text = "no OpenCL call was seen";
  if (!result.status.succeeded()) text += ". Check that the application starts without clrepro";
  return result.was_preloaded ? text : text + ". If the application brings its own loader, add --preload";
}

std::string describe_coverage(const CaptureResult& result, Aim aim) {
  std::string text =
      fmt::format("{} of {} {} {}", result.launches_compared > 0 ? result.launches_compared : result.launches_sampled,
                  result.launch_count, result.launch_count == 1 ? "launch was" : "launches were",
                  aim == Aim::findings ? "checked" : "compared");
  if (aim != Aim::findings) text += " with the reference";
  if (result.launches_sampled > 0) {
    if (result.launches_compared > 0) text += fmt::format(" in full, and {}", result.launches_sampled);
    text += fmt::format(" in a sample ({} of {} work-groups)", result.groups_sampled, result.groups_in_all);
  }
  if (result.launches_screened > 0)
    text += fmt::format("; {} also screened in full, {}",
                        result.launches_screened == 1 ? "1 was" : fmt::format("{} were", result.launches_screened),
                        join(result.screens, " or "));
  if (result.launches_refused > 0) text += fmt::format("; the driver refused {}", result.launches_refused);
  if (result.launches_not_chosen > 0) text += fmt::format("; you left out {}", result.launches_not_chosen);
  if (result.wrong_launch) {
    text += fmt::format(". Launch {}, of {}, is the first wrong one", result.wrong_launch->number,
                        result.wrong_launch->kernel.name);
  }
  const std::uint64_t rest = result.launches_unknown();
  return rest == 0 ? text + "." : fmt::format("{}. Nothing is known of the other {}.", text, rest);
}

}  // namespace clrepro

#include "commands/replay/replay.hpp"

#include <algorithm>

#include "bundle/redactor.hpp"
#include "commands/compile/compile.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

/// Gives a recorded failure a fair chance: the time limit that it was seen under, and enough rounds for its rate.
RunOptions options_for(const Variant& variant, const std::vector<Run>& recorded, const RunOptions& asked,
                       const std::string& target = "") {
  RunOptions options = asked;
  std::size_t rounds = variant.repeat;
  double timeout = variant.timeout_seconds;
  std::optional<double> limit_of_hang;
  for (const Run& run : recorded) {
    if (run.variant != variant.name || run.device.target() != target) continue;
    rounds = std::max(rounds, rounds_to_rule_out(run));
    timeout = std::max(timeout, run.timeout_seconds);
    if (run.outcome == Outcome::timeout && run.timeout_seconds > 0) limit_of_hang = run.timeout_seconds;
  }
  options.stop_at_first_failure = !asked.repeat && rounds > variant.repeat;
  options.repeat = asked.repeat.value_or(rounds);
  options.timeout_seconds = asked.timeout_seconds.value_or(limit_of_hang.value_or(timeout));
  return options;
}

/// The first failure on a real device, or else the first run on one.
const Run* model_run(const std::vector<Run>& recorded) {
  const Run* model = nullptr;
  for (const Run& run : recorded) {
    if (!run.device.is_offline() && (model == nullptr || (run.failed() && !model->failed()))) model = &run;
  }
  return model;
}

std::vector<Run> run_on_devices(Bundle& bundle, const RunSettings& settings) {
  const std::vector<const Variant*> variants = chosen_variants(bundle.subject, settings.variants);
  const Run* model = model_run(bundle.runs);
  try {
    Session session(settings, model == nullptr ? nullptr : &model->device);
    std::vector<Run> runs;
    for (const Variant* variant : variants) {
      for (Run& run : session.run(bundle.subject, *variant, options_for(*variant, bundle.runs, settings.options)))
        runs.push_back(std::move(run));
    }
    session.add_environments(bundle.subject, runs);
    return runs;
  } catch (const CannotRunError& error) {
    return skipped_runs(bundle.subject, settings.variants, error.what());
  }
}

std::vector<Run> compile_again(Bundle& bundle, const std::string& target, const RunSettings& settings) {
  std::vector<Run> runs;
  try {
    TargetSession session(parse_target(target), settings.runner.sandbox);
    for (const Variant* variant : chosen_variants(bundle.subject, settings.variants)) {
      runs.push_back(
          session.compile(bundle.subject, *variant, options_for(*variant, bundle.runs, settings.options, target)));
      if (!settings.options.save_binary) runs.back().program_binary = Blob();
    }
  } catch (const CannotRunError& error) {
    runs = skipped_runs(bundle.subject, settings.variants, error.what());
    for (Run& run : runs) run.device = {"", target, "", DeviceIdentity::kOffline};
  }
  return runs;
}

/// A failure of a target's compiler is tried with that compiler. If it is the only kind, no device is needed.
std::vector<Run> run_again(Bundle& bundle, const RunSettings& settings) {
  Strings targets;
  for (const Run& run : bundle.runs) {
    if (run.failed() && run.device.is_offline() && !has(targets, run.device.name)) targets.push_back(run.device.name);
  }
  const Run* model = model_run(bundle.runs);
  const bool names_device = !settings.devices.empty() || !settings.icds.empty() || settings.api;
  std::vector<Run> runs;
  if (targets.empty() || names_device || (model != nullptr && model->failed())) runs = run_on_devices(bundle, settings);
  for (const std::string& target : targets) {
    for (Run& run : compile_again(bundle, target, settings)) runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace

Replay replay_bundle(Bundle& bundle, const RunSettings& settings) {
  Replay replay{run_again(bundle, settings)};
  // The record was redacted, so only redacted runs compare with it.
  std::vector<Run> comparable = replay.runs;
  Redactor redactor(own_identity());
  for (Run& run : comparable) {
    const std::string signature = run.signature;
    redactor.apply(run);
    const auto is_same = [&](const Run& recorded) { return recorded.signature == signature; };
    if (std::any_of(bundle.runs.begin(), bundle.runs.end(), is_same)) run.signature = signature;
  }
  replay.judgements = judge_replay(bundle.runs, comparable);
  replay.verdict = overall_verdict(replay.judgements);
  for (std::size_t index = 0; index < comparable.size(); ++index) {
    const Run* recorded = replay.judgements[index].recorded;
    const bool both_known = recorded != nullptr && !comparable[index].environment.sections.empty();
    replay.differences.push_back(both_known ? differences(recorded->environment, comparable[index].environment)
                                            : std::vector<EnvironmentDifference>{});
  }
  return replay;
}

}  // namespace clrepro

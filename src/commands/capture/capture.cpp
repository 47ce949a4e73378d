#include "commands/capture/capture.hpp"

#include "commands/capture/failures.hpp"
#include "commands/capture/reference.hpp"
#include "judge/wording.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

bool changed_memory(const SavedLaunch* launch) {
  return launch->inputs != launch->outputs;
}

/// A launch that wrote what was there already would pass with its kernel emptied. If one of its buffers can start
/// unwritten and still end the same, the case starts so. Only a CPU is tried: the buffer may hold indices.
void expose_unseen_writes(Bundler& bundler, CaseDraft& draft, const Device* device) {
  constexpr std::size_t kMostTries = 4;
  const std::vector<ExpectedMemory>& expected = draft.variant().expected.memory;
  for (std::size_t tries = 0;
       device != nullptr && device->identity.type == "CPU" && tries < std::min(expected.size(), kMostTries); ++tries) {
    const std::string& name = expected[expected.size() - 1 - tries].name;
    Case trial = draft.subject;
    Memory& memory = *find_by(trial.variants[0].memory, &Memory::name, name);
    if (!memory.init) continue;
    const Blob observed = generate(*std::exchange(memory.init, std::nullopt), memory.type.scalar, memory.lane_count());
    const Run run = bundler.replay(trial, device);
    if (!run.outputs.contains(name) || run.mismatches.size() > 1 ||
        (run.mismatches.size() == 1 && run.mismatches[0].memory != name))
      continue;
    // Lanes that are still unwritten get their data back; any other difference means that the kernel reads the buffer.
    const Scalar scalar = memory.type.scalar;
    const LaneView seen(scalar, observed.view());
    const LaneView got(scalar, run.outputs.at(name).view());
    const Lane unwritten = filled_lane(scalar);
    std::string start;
    bool is_faithful = true;
    for (std::size_t index = 0; index < seen.size() && is_faithful; ++index) {
      is_faithful = got[index] == seen[index] || got[index] == unwritten;
      append_lane(start, scalar, got[index] == seen[index] ? unwritten : seen[index]);
    }
    if (!is_faithful || start == observed.view()) continue;
    memory.init = data_of(Blob(std::move(start)), scalar);
    if (bundler.replay(trial, device).outcome != Outcome::pass) continue;
    draft.notes.push_back("the kernel wrote what " + name +
                          " held already; there it starts as 0xCD, so that the writes are checked");
    draft.subject = std::move(trial);
    return;
  }
  draft.notes.emplace_back("the launch changed no memory, so the case checks little more than that it runs");
}

void bundle_observed(Bundler& bundler, CaseDraft draft, const SavedLaunches& launches) {
  const LaunchRecord& first = launches[0]->record;
  const Device* device = bundler.find_device(first.kernel.device);
  const bool is_observed = draft.variant().expected.origin == Origin::observed;
  if (is_observed && std::none_of(launches.begin(), launches.end(), changed_memory)) {
    expose_unseen_writes(bundler, draft, device);
  }
  for (const SavedLaunch* launch : launches) {
    if (launch->has_outputs()) continue;
    draft.notes.push_back(fmt::format(
        "nothing is expected, for the outputs of {} are missing: {}", describe({launch}),
        launch->end && !launch->end->obstacle.empty() ? launch->end->obstacle : "it was not seen to end well"));
  }
  Bundler::complete(draft, case_name(launches), describe(launches), first.kernel.device);
  const Run run = bundler.record(draft.subject, device);
  const char* passed = is_observed ? "it replays to the same values" : "it replays to the end";
  bundler.write(draft, {run},
                {"", describe(launches), first.kernel.name, first.number, run.outcome, std::nullopt,
                 run.outcome == Outcome::pass ? passed : "in the replay, " + describe(run)});
}

void bundle_draft(Bundler& bundler, CaseDraft draft, const SavedLaunches& launches) {
  (bundler.settings().has_reference() ? compare_with_reference : bundle_observed)(bundler, std::move(draft), launches);
}

void bundle_launches(Bundler& bundler, const Trace& trace, const SavedLaunches& launches) {
  const SavedLaunch& first = *launches[0];
  if (launches.size() == 1 && (first.end ? first.end->error != 0 : trace.died())) {
    return bundle_failed_launch(bundler, trace, first);
  }
  bundler.attempt(describe(launches),
                  [&] { bundle_draft(bundler, bundler.draft_launches(trace, launches), launches); });
}

/// One case if all of it can be captured; else one for each stretch of launches from one program.
void bundle_range(Bundler& bundler, const Trace& trace) {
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
  if (stretches.size() > 1) {
    try {
      for (const SavedLaunch* launch : all) {
        if (launch->record.kernel.device != all[0]->record.kernel.device)
          throw NotCapturable("it uses several devices");
      }
      const CaseDraft draft = bundler.draft_launches(trace, all);
      return bundler.attempt(describe(all), [&] { bundle_draft(bundler, draft, all); });
    } catch (const NotCapturable& obstacle) {
      bundler.result().notes.push_back(
          fmt::format("the range is split into {} cases: {}", stretches.size(), obstacle.what()));
    }
  }
  for (const SavedLaunches& stretch : stretches) bundle_launches(bundler, trace, stretch);
}

void bundle_first_launches(Bundler& bundler, const Trace& trace) {
  const Strings& chosen = bundler.settings().kernels;
  for (const DistinctKernel& kernel : trace.kernels) {
    if (!chosen.empty() && !has(chosen, kernel.record.name)) continue;
    const auto launch = std::find_if(trace.launches.begin(), trace.launches.end(), [&](const SavedLaunch& saved) {
      return is_same_kernel(saved.record.kernel, kernel.record);
    });
    if (launch != trace.launches.end()) {
      bundle_launches(bundler, trace, {&*launch});
    } else {
      bundler.result().not_captured.push_back(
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

Trace capture_chosen(Bundler& bundler, Application& application) {
  const CaptureSettings& settings = bundler.settings();
  const bool is_range = settings.first_launch != 0;
  Trace trace =
      application.run(is_range ? CapturePlan{Saving::every_launch, settings.first_launch, settings.last_launch}
                               : CapturePlan{Saving::first_of_each});
  check_choice(settings, trace, bundler.result());
  (is_range ? bundle_range : bundle_first_launches)(bundler, trace);
  if (settings.all) bundle_failed_builds(bundler, trace);
  return trace;
}

}  // namespace

CaptureResult capture(const CaptureSettings& settings, const Templates& templates) {
  CaptureResult result;
  Bundler bundler(settings, templates, result);
  Application application(settings, bundler.loader());
  const Trace trace = settings.list                 ? application.run({})
                      : settings.chooses_launches() ? capture_chosen(bundler, application)
                                                    : catch_failures(bundler, application);
  result.status = trace.status;
  result.timed_out = trace.timed_out;
  result.layer_was_loaded = trace.layer_was_loaded;
  result.launch_count = trace.launch_count;
  result.kernels = trace.kernels;
  result.failures = describe_failures(trace);
  result.notes.insert(result.notes.end(), trace.notes.begin(), trace.notes.end());
  return result;
}

}  // namespace clrepro

#include "commands/capture/failures.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <cmath>

#include "bundle/redactor.hpp"
#include "judge/wording.hpp"
#include "model/opencl_names.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

/// An application that tries out variants may fail hundreds of builds.
constexpr std::size_t kMostFailedBuilds = 10;
constexpr std::size_t kMostErrorsTold = 5;

/// What the application met, to hold a replay against.
struct Symptom {
  std::string words;
  Outcome outcome = Outcome::crash;
  std::int32_t error = 0;
  bool is_in_build = false;
};

std::string error_words(const std::string& call, std::int32_t error) {
  return fmt::format("{} returned {}", call, kErrorCodes.full_name_of(error));
}

Symptom death_of(const Trace& trace, bool is_in_build) {
  std::string words = "a process of the application ended";
  if (trace.status.signal != 0) words = "the application crashed with " + signal_name(trace.status.signal);
  if (trace.timed_out) words = "the application hung";
  const auto call = std::find_if(trace.open_calls.begin(), trace.open_calls.end(),
                                 [&](const OpenCall& open) { return (open.build != 0) == is_in_build; });
  if (!trace.open_calls.empty()) {
    words += " in " + (call == trace.open_calls.end() ? trace.open_calls[0] : *call).name;
  } else {
    words += trace.first_pending != 0 ? " while a launch may have been running" : " outside OpenCL";
  }
  return {words, trace.timed_out ? Outcome::timeout : Outcome::crash, 0, is_in_build};
}

bool shows(const Symptom& symptom, const Run& run) {
  if (run.outcome != symptom.outcome || !run.failure || run.set_up_is_broken()) return false;
  if (run.outcome == Outcome::api_error) return run.failure->error == symptom.error;
  // A driver may compile at the build in one process and at the launch in another; but a slow build is no hung kernel.
  return run.outcome != Outcome::timeout || (run.failure->site.stage == Stage::build) == symptom.is_in_build;
}

void replay_failure(Bundler& bundler, CaseDraft& draft, const std::string& name, const SeenDevice& device,
                    const Symptom& symptom, CapturedBundle bundle) {
  if (symptom.outcome == Outcome::timeout) {
    constexpr double kSecondsToStartCold = 2;
    draft.variant().timeout_seconds = std::ceil(*bundler.settings().timeout_seconds) + kSecondsToStartCold;
  }
  Bundler::complete(draft, name, fmt::format("{} ({})", symptom.words, bundle.subject), device);
  const Run run = bundler.record(draft.subject, bundler.find_device(device));
  if (run.outcome == Outcome::not_run) {
    bundle.replay = "it was not replayed: " + run.reason;
  } else if (run.outcome == Outcome::unsupported) {
    bundle.replay = "the driver is right to refuse it: " + run.reason;
  } else if (bundle.shows_failure.emplace(shows(symptom, run))) {
    bundle.replay = "the failure shows outside the application: " + describe(run);
  } else {
    bundle.replay =
        "the failure does not show outside the application" + (run.failed() ? "; instead, " + describe(run) : "");
  }
  bundler.write(draft, {run}, std::move(bundle));
}

bool is_refused_argument(const ErrorRecord& error) {
  return error.call == "clSetKernelArg" && error.error != CL_INVALID_KERNEL && error.error != CL_INVALID_ARG_INDEX;
}

/// From which launch on a second run must save data; 0 when no launch is suspect.
std::uint64_t first_suspect(const Trace& trace) {
  std::uint64_t first = trace.first_pending;
  const auto suspect = [&](std::uint64_t number) {
    first = first == 0 || (number != 0 && number < first) ? number : first;
  };
  for (const ErrorRecord& error : trace.errors) suspect(error.first_suspect);
  // A kernel that damaged the driver's memory may bring down any later call.
  if (find_by(trace.open_calls, &OpenCall::build, 0U) != nullptr) suspect(trace.launch_count);
  return first;
}

std::string suspect_kernels(const Trace& trace, std::uint64_t first) {
  Strings names;
  for (const DistinctKernel& kernel : trace.kernels) {
    if (kernel.last_launch >= first && !has(names, kernel.record.name)) names.push_back(kernel.record.name);
  }
  const std::string launches = first == trace.launch_count
                                   ? fmt::format("Launch {}", first)
                                   : fmt::format("One of launches {} to {}", first, trace.launch_count);
  return fmt::format("{} ({})", launches, shorten(join(names, ", "), 200));
}

void bundle_launch(Bundler& bundler, const Trace& trace, const SavedLaunch& launch, const Symptom& symptom,
                   const std::string& note = "") {
  const SavedLaunches launches{&launch};
  bundler.attempt(describe(launches), [&] {
    SavedLaunch placed = launch;
    KernelRecord& kernel = placed.record.kernel;
    if (kernel.device.name.empty() && trace.builds.contains(kernel.build))
      kernel.device = trace.builds.at(kernel.build).device;
    CaseDraft draft = bundler.draft_launches(trace, {&placed});
    draft.variant().expected = {};
    if (!note.empty()) draft.notes.push_back(note);
    replay_failure(bundler, draft, case_name(launches), kernel.device, symptom,
                   {"", describe(launches), kernel.name, launch.record.number});
  });
}

/// The launches that a run which saved data shows to be at fault. False when there are none.
bool bundle_faulty_launches(Bundler& bundler, const Trace& trace) {
  bool has_error = false;
  bool found = false;
  for (const SavedLaunch& launch : trace.launches) {
    const bool is_error = launch.end && launch.end->error != CL_SUCCESS;
    // What follows a first error is mostly its echo.
    if (is_error ? std::exchange(has_error, true) : launch.end || (launch.record.number != 0 && !trace.died()))
      continue;
    bundle_failed_launch(bundler, trace, launch);
    found = true;
  }
  return found;
}

/// When the failure came after every launch had ended well, or not at all, the last suspect is the best guess.
void bundle_last_suspect(Bundler& bundler, const Trace& first, const Trace& saving) {
  const auto last = std::find_if(saving.launches.rbegin(), saving.launches.rend(),
                                 [&](const SavedLaunch& launch) { return launch.record.number <= first.launch_count; });
  if (last == saving.launches.rend()) {
    return bundler.result().not_captured.push_back(
        {"the suspect launch", "the second run went another way than the first; try --once"});
  }
  const auto error = std::find_if(first.errors.begin(), first.errors.end(),
                                  [](const ErrorRecord& record) { return record.first_suspect != 0; });
  const Symptom symptom = first.died() || error == first.errors.end()
                              ? death_of(first, false)
                              : Symptom{error_words(error->call, error->error), Outcome::api_error, error->error};
  bundle_launch(bundler, saving, *last, symptom,
                describe_failures(saving).empty()
                    ? "the second run did not fail, so this is only the last suspect; for a failure that comes "
                      "sometimes, use --once"
                    : "this launch ended well, and is only the last one before the failure");
}

}  // namespace

Strings describe_failures(const Trace& trace) {
  Strings failures;
  for (const ErrorRecord& error : trace.errors) {
    const std::string words = error_words(error.call, error.error);
    if (!has(failures, words) && failures.size() < kMostErrorsTold) failures.push_back(words);
  }
  if (trace.died())
    failures.push_back(death_of(trace, !trace.open_calls.empty() && trace.open_calls[0].build != 0).words);
  return failures;
}

void bundle_failed_builds(Bundler& bundler, const Trace& trace) {
  std::vector<std::uint64_t> done;
  const auto bundle = [&](std::uint64_t build, const Symptom& symptom, const std::string& log) {
    if (build == 0 || has(done, build)) return;
    done.push_back(build);
    const std::string subject = fmt::format("failed build {}", done.size());
    bundler.attempt(subject, [&] {
      if (done.size() > kMostFailedBuilds)
        throw NotCapturable(fmt::format("only the first {} are bundled", kMostFailedBuilds));
      CaseDraft draft = bundler.draft_build(trace, build);
      Run logged;
      logged.build_log = log;
      Redactor(own_identity()).apply(logged);
      if (!trim(log).empty()) draft.subject.files["attachments/application-build.log"] = Blob(logged.build_log);
      replay_failure(bundler, draft, fmt::format("build-{}", done.size()), trace.builds.at(build).device, symptom,
                     {"", subject});
    });
  };
  for (const OpenCall& call : trace.open_calls) bundle(call.build, death_of(trace, true), "");
  for (const ErrorRecord& error : trace.errors) {
    bundle(error.build, {error_words(error.call, error.error), Outcome::build_error, error.error, true}, error.log);
  }
}

void bundle_failed_launch(Bundler& bundler, const Trace& trace, const SavedLaunch& launch) {
  if (launch.record.number == 0) {
    const auto error = std::find_if(trace.errors.begin(), trace.errors.end(), is_refused_argument);
    if (error == trace.errors.end()) return;
    bundle_launch(bundler, trace, launch, {error_words(error->call, error->error), Outcome::api_error, error->error},
                  "the driver refused an argument before any launch, so the data, the sizes and the arguments that "
                  "were not yet set are placeholders");
  } else if (launch.end) {
    const std::int32_t error = launch.end->error;
    bundle_launch(bundler, trace, launch,
                  {"the launch failed with " + kErrorCodes.full_name_of(error), Outcome::api_error, error});
  } else {
    bundle_launch(bundler, trace, launch, death_of(trace, false));
  }
}

Trace catch_failures(Bundler& bundler, Application& application) {
  const CaptureSettings& settings = bundler.settings();
  Trace first = application.run({settings.once ? Saving::until_failure : Saving::nothing});
  const std::uint64_t suspect = first_suspect(first);
  const bool refused_argument = std::any_of(first.errors.begin(), first.errors.end(), is_refused_argument);
  std::optional<Trace> second;
  if (!settings.once && (suspect != 0 || refused_argument)) {
    settings.on_news(fmt::format("clrepro: {}. {} is at fault; running the application a second time to save the data.",
                                 describe_failures(first).back(),
                                 suspect != 0 ? suspect_kernels(first, suspect) : "A kernel's argument"));
    second = application.run({Saving::until_failure, suspect != 0 ? suspect : UINT64_MAX});
    bundler.result().application_runs = 2;
    for (const std::string& note : second->notes) {
      if (!has(first.notes, note)) first.notes.push_back(note);
    }
  }
  bundle_failed_builds(bundler, first);
  const Trace& saving = second ? *second : first;
  if (!bundle_faulty_launches(bundler, saving) && suspect != 0) bundle_last_suspect(bundler, first, saving);
  return first;
}

}  // namespace clrepro

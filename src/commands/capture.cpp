#include "commands/capture.hpp"

#include <fmt/format.h>

#include "commands/shared/application.hpp"
#include "core/format/check_json.hpp"
#include "engines/capture/case_replay.hpp"
#include "services/bundle/bundle.hpp"
#include "services/bundle/packing.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"
#include "util/table.hpp"

namespace clrepro {
namespace {

/// A case that has been replayed and written.
struct CapturedBundle {
  fs::path path;
  CapturedCase found;  ///< without its content
  Outcome outcome = Outcome::not_run;
  std::string replay;
  std::optional<bool> shows_failure;
};
using CapturedBundles = std::vector<CapturedBundle>;

fs::path unused_path(const fs::path& folder, const std::string& name) {
  fs::path path = folder / (name + ".zip");
  for (int number = 2; fs::exists(path); ++number) path = folder / fmt::format("{}-{}.zip", name, number);
  return path;
}

CapturedBundle write_captured(Console& console, CapturedCase found, const fs::path& folder, Workbench& bench) {
  CaseReplay replay = replay_captured(found, bench);
  if (replay.runs.at(0).set_up_is_broken())
    found.notes.emplace_back("a trivial kernel fails here too, so check how the driver is installed");
  const fs::path path = unused_path(folder, found.content.name);
  console.progress.show("writing " + path.string());
  const Outcome outcome = replay.runs[0].outcome;
  Bundle bundle{std::exchange(found.content, {}), std::move(replay.runs)};
  fs::create_directories(folder);
  for (const std::string& warning : pack_bundle(bundle, path, console.templates(), Sandbox::none()).warnings)
    found.notes.push_back(warning);
  return {path, std::move(found), outcome, replay.words, replay.shows_failure};
}

Json left_out_json(const std::vector<LeftOut>& entries) {
  Json list = Json::array();
  for (const LeftOut& entry : entries) list.push_back({{"subject", entry.subject}, {"reason", entry.reason}});
  return list;
}

Json capture_json(const CaptureResult& result, const CapturedBundles& bundles) {
  Json document{
      {"application", application_json(result.status, result.timed_out, result.application_runs, result.launch_count)},
      {"failures", result.failures},
      {"kernels", Json::array()},
      {"bundles", Json::array()},
      {"not_captured", left_out_json(result.not_captured)},
      {"set_apart", left_out_json(result.set_apart)},
      {"agreeing", result.agreeing},
      {"launches", launches_json(result)},
      {"findings", findings_to_json(result.host_findings)},
      {"notes", result.notes}};
  for (const DistinctKernel& kernel : result.kernels) {
    document["kernels"].push_back({{"name", kernel.record.name},
                                   {"device", kernel.record.device.name},
                                   {"launches", kernel.launches},
                                   {"first_launch", kernel.record.first_launch},
                                   {"last_launch", kernel.last_launch}});
  }
  for (const CapturedBundle& bundle : bundles) {
    document["bundles"].push_back({{"path", bundle.path.string()},
                                   {"kernel", bundle.found.kernel.empty() ? Json() : Json(bundle.found.kernel)},
                                   {"launch", bundle.found.launch == 0 ? Json() : Json(bundle.found.launch)},
                                   {"outcome", name_of(bundle.outcome)},
                                   {"shows_failure", bundle.shows_failure ? Json(*bundle.shows_failure) : Json()},
                                   {"replay", bundle.replay},
                                   {"notes", bundle.found.notes}});
  }
  return document;
}

void print_kernels(Console& console, const CaptureResult& result) {
  std::vector<Strings> rows{{"kernel", "launches", "first", "last", "device"}};
  for (const DistinctKernel& kernel : result.kernels) {
    rows.push_back({kernel.record.name, std::to_string(kernel.launches), std::to_string(kernel.record.first_launch),
                    std::to_string(kernel.last_launch), kernel.record.device.name});
  }
  if (rows.size() > 1) console.print(join(align_columns(rows), "\n") + "\n");
}

/// On stderr, so that stdout is the application's alone.
void tell_capture(Console& console, const CaptureSettings& settings, const CaptureResult& result,
                  const CapturedBundles& bundles) {
  console.note(fmt::format("The application {}, after {} {} of {}.", describe_ending(result), result.launch_count,
                           result.launch_count == 1 ? "launch" : "launches", counted(result.kernels.size(), "kernel")));
  for (const std::string& failure : result.failures) console.note("Failure: " + failure + ".");
  for (const CapturedBundle& bundle : bundles) {
    console.note(fmt::format("Wrote {} ({}): {}.", bundle.path.string(), bundle.found.subject, bundle.replay));
    for (const std::string& note : bundle.found.notes) console.note("  Note: " + note + ".");
  }
  for (const LeftOut& entry : result.set_apart)
    console.note(fmt::format("Set apart: {}: {}.", entry.subject, entry.reason));
  for (const LeftOut& entry : result.not_captured)
    console.note(
        fmt::format("Not {}: {}: {}.", settings.compares ? "compared" : "captured", entry.subject, entry.reason));
  for (const Finding& finding : result.host_findings) console.note("Mistake in the host code: " + describe(finding));
  if (settings.compares) console.note(describe_coverage(result));
  for (const std::string& note : result.notes) console.warn(note);
  if (settings.list || !bundles.empty()) return;
  if (result.failures.empty() && !settings.chooses_launches()) {
    console.note("No failure in OpenCL was seen, and nothing was written. To find a wrong result, use --reference.");
  } else {
    console.note(settings.chooses_launches() ? "Nothing was written."
                                             : "No case could be made of this, so nothing was written.");
  }
}

}  // namespace

int capture_application(Console& console, CaptureOptions& options) {
  CaptureSettings& settings = options.settings;
  settings.compares = options.references.are_named();
  if (!settings.list) {
    if (options.folder.empty()) fail("name a folder for the bundles with -o DIR");
    if (is_file(options.folder)) fail("-o {}: this is a file; name a folder", options.folder.string());
    fs::path first_new = real_path(options.folder) / "bundle.zip";
    while (!fs::exists(first_new.parent_path())) first_new = first_new.parent_path();
    check_writable(first_new);
  }
  if (!settings.tolerance.is_exact() && !settings.compares)
    fail("--ulp, --abs and --rel need --reference or --reference-icd");
  talk_through(console, settings);
  options.run.runner.sandbox = Sandbox::none();  // the application is the user's own
  options.run.options.on_progress = settings.on_progress;
  const auto bench = std::make_shared<Workbench>(options.run, options.references, std::vector<Device>());
  CapturedBundles bundles;
  const CaseSink write_bundle = [&](CapturedCase found) -> std::optional<std::string> {
    if (found.witness) {
      if (auto variation = variation_of(found, *bench)) return variation;
    }
    // A mistake that made no launch wrong is only named.
    const bool is_only_named = !found.symptom && !found.witness && found.suspicion != Suspicion::none;
    if (!is_only_named) bundles.push_back(write_captured(console, std::move(found), options.folder, *bench));
    return std::nullopt;
  };
  CaptureResult result = capture(settings, bench, write_bundle);
  for (const Finding& finding : result.kernel_findings) {
    if (!is_error(finding)) continue;
    result.notes.push_back(fmt::format("the checker finds a fault in launch {} of {}: {}", finding.launch,
                                       finding.kernel, with_place(finding)));
  }
  if (!result.layer_was_loaded) result.notes.push_back(describe_unseen_calls(result));
  if (console.json) {
    console.print_json(capture_json(result, bundles));
  } else {
    if (settings.list) print_kernels(console, result);
    tell_capture(console, settings, result, bundles);
  }
  const bool missed = !result.not_captured.empty() || (!result.failures.empty() && !result.status.succeeded());
  return !settings.list && bundles.empty() && result.agreeing == 0 && missed ? kExitFailed : kExitPassed;
}

}  // namespace clrepro

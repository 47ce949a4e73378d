#include "commands/capture/bundler.hpp"

#include <cmath>

#include "bundle/packing.hpp"
#include "format/case_writer.hpp"
#include "source/program_text.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

/// What was slow in the application must not pass for a hang outside it.
double allowed_seconds(const Trace& trace) {
  return kDefaultTimeoutSeconds * std::max(1.0, std::ceil(3 * trace.seconds / kDefaultTimeoutSeconds));
}

std::optional<Device> device_like(const std::vector<Device>& devices, const SeenDevice& seen) {
  std::optional<Device> found;
  for (const Device& device : devices) {
    const DeviceIdentity& identity = device.identity;
    if (trim(identity.platform) != trim(seen.platform) || trim(identity.name) != trim(seen.name) ||
        trim(identity.driver_version) != trim(seen.driver_version)) {
      continue;
    }
    if (real_path(identity.library) == real_path(seen.library)) return device;
    if (!found) found = device;
  }
  return found;
}

/// Without the extension such a program fails to build, which is no fault of another driver's.
bool computes_in_half(const CaseDraft& draft) {
  const std::vector<Memory>& all = draft.variant().memory;
  return std::any_of(
             all.begin(), all.end(),
             [](const Memory& memory) { return memory.image() == nullptr && memory.type.scalar == Scalar::f16; }) &&
         contains(searchable_code(draft.subject, draft.variant()), "cl_khr_fp16");
}

}  // namespace

Bundler::Bundler(const CaptureSettings& settings, const Templates& templates, CaptureResult& result)
    : settings_(settings), templates_(templates), result_(result) {
  installed_ = runner_.survey(find_drivers(settings.icds)).devices;
  if (settings.has_reference()) {
    references_ = choose_devices(runner_.survey(find_drivers(settings.reference_icds)), settings.references);
    for (std::size_t index = 0; settings.references.empty() && index < settings.reference_icds.size(); ++index) {
      const Device device = choose_devices(runner_.survey(find_drivers({settings.reference_icds[index]})), {}).at(0);
      if (find_by(references_, &Device::identity, device.identity) == nullptr) references_.push_back(device);
    }
  }
  runner_.keep_only({});  // the application should have the devices to itself
}

fs::path Bundler::loader() const {
  return installed_.empty() ? "" : installed_[0].loader_path;
}

const Device* Bundler::find_device(const SeenDevice& seen) {
  const auto [place, is_new] = found_.try_emplace(seen);
  std::optional<Device>& device = place->second;
  if (is_new) device = device_like(installed_, seen);
  // A script may have chosen a driver for the application that is not installed.
  if (is_new && is_file(seen.library) && (!device || real_path(device->identity.library) != real_path(seen.library))) {
    const bool is_installed_wrapper = device && !settings_.icds.empty();
    const auto own =
        is_installed_wrapper ? std::nullopt : device_like(runner_.survey(find_drivers({seen.library})).devices, seen);
    if (own) device = own;
  }
  return device ? &*device : nullptr;
}

CaseDraft Bundler::draft_build(const Trace& trace, std::uint64_t build) {
  CaseDraft draft = draft_program(trace, {build});
  draft.variant().timeout_seconds = allowed_seconds(trace);
  return draft;
}

CaseDraft Bundler::draft_launches(const Trace& trace, const SavedLaunches& launches) {
  std::vector<std::uint64_t> builds;
  for (const SavedLaunch* launch : launches) {
    const LaunchRecord& record = launch->record;
    if (!record.obstacle.empty()) throw NotCapturable(record.obstacle);
    if (!has(builds, record.kernel.build)) builds.push_back(record.kernel.build);
  }
  CaseDraft draft = draft_program(trace, builds);
  draft.variant().timeout_seconds = allowed_seconds(trace);

  // One probe serves all the kernels of a program.
  const Device* device = find_device(launches[0]->record.kernel.device);
  Signatures signatures;
  for (const std::uint64_t build : builds) {
    const auto [known, is_new] = signatures_.try_emplace(build);
    if (is_new && device != nullptr) {
      Strings kernels;
      for (const SavedLaunch& launch : trace.launches) {
        const KernelRecord& kernel = launch.record.kernel;
        if (kernel.build == build && !has(kernels, kernel.name)) kernels.push_back(kernel.name);
      }
      const Case alone = draft_program(trace, {build}).subject;
      known->second = probe_.read(alone, kernels, *device, allowed_seconds(trace)).value_or(Signatures{});
    }
    for (const auto& [name, parameters] : known->second) signatures[draft.name_in_case({0, build, name})] = parameters;
  }
  add_launches(draft, launches, signatures);
  if (device != nullptr && device->has_extension("cl_khr_fp16") && computes_in_half(draft)) {
    draft.variant().requirements.extensions.emplace_back("cl_khr_fp16");
  }
  return draft;
}

Run Bundler::replay(const Case& subject, const Device* device, RunOptions options) {
  if (device == nullptr) {
    return {subject.name, "base", {}, Outcome::not_run, "", "the application's device was not found outside it"};
  }
  options.on_progress = [&](const std::string& activity) {
    settings_.on_progress(fmt::format("{}: {} on {}", subject.name, activity, device->identity.name));
  };
  Run run = runner_.run(subject, subject.variants[0], *device, options);
  run.environment = runner_.environment_of(subject.variants[0], *device);
  return run;
}

void Bundler::complete(CaseDraft& draft, const std::string& name, const std::string& title, const SeenDevice& device) {
  const std::string& application = draft.application;
  Case& subject = draft.subject;
  subject.name = name;
  subject.title = application + ": " + title;
  subject.reported_on = {device.name, device.platform + " " + device.driver_version};
  subject.tags = {"captured"};
  std::string text = fmt::format("Captured from {} by `clrepro capture`: {}.\n", application, title);
  if (draft.variant().expected.origin == Origin::observed) {
    text += "The expected values are what the application got. They were observed, and are not known to be right.\n";
  }
  for (const std::string& note : draft.notes) text += "Note: " + note + ".\n";
  subject.files["issue.md"] = Blob(text);
  subject = regenerate_case(subject);
}

void Bundler::write(const CaseDraft& draft, std::vector<Run> runs, CapturedBundle bundle) {
  bundle.path = settings_.folder / (draft.subject.name + ".zip");
  for (int number = 2; fs::exists(bundle.path); ++number) {
    bundle.path = settings_.folder / fmt::format("{}-{}.zip", draft.subject.name, number);
  }
  settings_.on_progress("writing " + bundle.path.string());
  bundle.outcome = runs.at(0).outcome;
  bundle.notes = draft.notes;
  if (runs[0].set_up_is_broken())
    bundle.notes.emplace_back("a trivial kernel fails here too, so the set-up is suspect");
  fs::create_directories(settings_.folder);
  Bundle whole{draft.subject, std::move(runs)};
  for (const std::string& warning : pack_bundle(whole, bundle.path, templates_, Sandbox::none()).warnings)
    bundle.notes.push_back(warning);
  result_.bundles.push_back(std::move(bundle));
}

void Bundler::attempt(const std::string& subject, const std::function<void()>& work) {
  settings_.on_progress("making a case of " + subject);
  try {
    work();
  } catch (const NotCapturable& obstacle) {
    result_.not_captured.push_back({subject, obstacle.what()});
  } catch (const UserError& error) {
    result_.not_captured.push_back({subject, std::string("a case cannot express it: ") + error.what()});
  }
}

std::string describe(const SavedLaunches& launches) {
  const LaunchRecord& first = launches.at(0)->record;
  if (first.number == 0) return "the arguments of " + first.kernel.name;
  if (launches.size() == 1) return fmt::format("launch {} of {}", first.number, first.kernel.name);
  return fmt::format("launches {} to {}", first.number, launches.back()->record.number);
}

std::string case_name(const SavedLaunches& launches) {
  const LaunchRecord& first = launches.at(0)->record;
  if (launches.size() > 1) return fmt::format("{:04}-to-{:04}", first.number, launches.back()->record.number);
  return fmt::format("{:04}-{}", first.number,
                     is_identifier(first.kernel.name) ? first.kernel.name.substr(0, 80) : slug(first.kernel.name, 80));
}

}  // namespace clrepro

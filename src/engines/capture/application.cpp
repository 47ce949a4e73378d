#include "engines/capture/application.hpp"

#include "core/protocol/watched_calls.hpp"
#include "core/sandbox/installed_helper.hpp"
#include "engines/capture/hang_watch.hpp"
#include "os/interrupt.hpp"
#include "os/shared_file.hpp"
#include "services/device/discovery.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

void append_path(std::string& list, const fs::path& path) {
  list += (list.empty() ? "" : ":") + path.string();
}

fs::path listable_helper(const char* name, const fs::path& folder) {
  fs::path library = installed_helper(name);
  if (library.string().find_first_of(": ") == std::string::npos) return library;  // these would split a list
  fs::create_symlink(library, folder / name);
  return folder / name;
}

/// Why no more launches are compared.
const char* reason_to_stop(const Trace& trace) {
  if (trace.was_interrupted) return "interrupted";
  if (trace.passed_deadline) return "the time budget is used up, so no more launches are compared";
  return "a wrong launch was found";
}

}  // namespace

Application::Application(const CaptureSettings& settings, const RunSettings& drivers, const fs::path& loader,
                         bool traces_level_zero)
    : settings_(settings),
      drivers_(drivers),
      preloads_(settings.preload || (is_file(loader) && !contains(map_file(loader).view(), "OPENCL_LAYERS"))),
      traces_level_zero_(traces_level_zero),
      has_run_(settings.is_rerun) {}

Variables Application::variables(const fs::path& folder, const CapturePlan& plan) const {
  Variables variables = current_variables();
  variables[kCaptureFolderVariable] = folder.string();
  for (const auto& [name, value] : settings_.change.variables) variables[name] = value;
  append_path(variables[preloads_ ? "LD_PRELOAD" : "OPENCL_LAYERS"],
              listable_helper(preloads_ ? "libclrepro-preload.so" : "libclrepro-layer.so", folder));
  if (traces_level_zero_) {
    append_path(variables["LD_PRELOAD"], listable_helper("libclrepro-level-zero.so", folder));
    variables["ZE_ENABLE_TRACING_LAYER"] = "1";
  }
  if (plan.checks_host) append_path(variables["LD_PRELOAD"], listable_helper("libclrepro-frees.so", folder));
  if (traces_level_zero_ || preloads_ || plan.checks_host)
    append_path(variables["ASAN_OPTIONS"], "verify_asan_link_order=0");
  if (!drivers_.icds.empty() && drivers_.api == Api::level_zero) {
    Strings libraries;
    for (const Driver& driver : find_level_zero_drivers(drivers_.icds)) libraries.push_back(driver.library);
    variables["ZE_ENABLE_ALT_DRIVERS"] = join(libraries, ",");
  } else if (!drivers_.icds.empty()) {
    FileTree files;
    for (const Driver& driver : find_drivers(drivers_.icds)) {
      files[fmt::format("{}.icd", files.size())] = Blob(driver.library + "\n");
    }
    write_tree(folder / "vendors", files);
    variables["OCL_ICD_VENDORS"] = (folder / "vendors/").string();
    variables.erase("OCL_ICD_FILENAMES");
  }
  if (settings_.keep_caches) return variables;
  // With an empty cache an application builds from source, and its user's cache is neither read nor written.
  fs::create_directory(folder / "cache");
  variables["XDG_CACHE_HOME"] = (folder / "cache").string();
  variables["POCL_CACHE_DIR"] = (folder / "cache/pocl").string();
  variables["PYOPENCL_NO_CACHE"] = "1";
  variables["OPENCV_OPENCL_CACHE_ENABLE"] = "0";
  variables["CUDA_CACHE_DISABLE"] = "1";
  variables.erase("CLFFT_CACHE_PATH");
  return variables;
}

Trace Application::run(CapturePlan plan, LaunchSink* sink) {
  const std::string names = settings_.kernels.empty() ? "" : " " + join(settings_.kernels, " ") + " ";
  if (names.size() >= plan.kernels.size()) fail("--kernel: too many names; use --all");
  names.copy(plan.kernels.data(), names.size());
  plan.disk_limit = settings_.disk_limit;

  const ScratchDirectory scratch;
  const fs::path folder = real_path(scratch.path());
  write_tree(folder, {{kSharedStateFile, Blob(std::string(sizeof(SharedState), '\0'))}});
  const std::shared_ptr<void> mapping = map_shared(folder / kSharedStateFile, sizeof(SharedState));
  SharedState& shared = *static_cast<SharedState*>(mapping.get());
  shared.version = kSharedStateVersion;
  shared.plan = plan;
  shared.reader = own_process_id();
  if (!settings_.change.is_empty()) write_tree(folder, {{kProgramChangeFile, encode_change(settings_.change)}});

  // The user must see a question that a second run asks, and stdout must not get the results twice.
  using Output = ForegroundProcess::Output;
  const Output output = settings_.keep_stdout_clear || has_run_ ? Output::to_stderr : Output::ours;
  Trace trace;
  if (has_run_ && !input_.restore())
    trace.notes.emplace_back("the second run did not get what the first read from stdin");
  has_run_ = true;
  TraceReader reader(folder, shared, trace, sink);
  ForegroundProcess process(settings_.application, variables(folder, plan), output);
  try {
    follow(process, shared, reader, sink, trace);
  } catch (...) {
    shared.has_enough = true;  // or it would wait for us, while we wait for its end
    throw;
  }
  return trace;
}

void Application::follow(ForegroundProcess& process, SharedState& shared, TraceReader& reader, LaunchSink* sink,
                         Trace& trace) const {
  const Deadline start = Clock::now();
  HangWatch watch(shared, settings_.timeout_seconds.value_or(0));
  const auto read_launches = [&] {
    try {
      if (sink == nullptr) return false;
      const bool has_read = reader.catch_up();
      if (!sink->wants_more(trace)) shared.has_enough = true;
      return has_read;
    } catch (const Interrupted&) {
      return false;
    }
  };
  std::string told;
  Deadline last_read = start;
  std::optional<ExitStatus> status;
  while (!status && !trace.timed_out) {
    if (read_launches()) last_read = Clock::now();
    const double idle_seconds = -seconds_until(last_read);
    status = process.wait(std::clamp(idle_seconds / 4, 0.001, 0.05));
    const Deadline now = Clock::now();
    trace.seconds = -seconds_until(start);
    trace.own_seconds = trace.seconds - 1e-6 * static_cast<double>(shared.microseconds_waited);
    if (const LaunchRecord* running = idle_seconds > 1 ? reader.running_launch() : nullptr)
      settings_.on_progress(fmt::format("waiting for launch {}, of {}", running->number, running->kernel.name));
    trace.was_interrupted = was_interrupted();
    trace.passed_deadline = now > settings_.deadline.value_or(Deadline::max());
    trace.timed_out = !status && settings_.timeout_seconds && watch.has_hung(now);
    if (trace.was_interrupted || trace.passed_deadline) shared.has_enough = true;
    if (status || !shared.has_enough || told == reason_to_stop(trace)) continue;
    told = reason_to_stop(trace);
    settings_.on_news(fmt::format("clrepro: {}. Waiting for the application to finish.", told));
  }
  if (trace.timed_out) {
    settings_.on_news(
        fmt::format("clrepro: the application hangs inside the driver: {} has not returned for {} s. "
                    "Killing it. If the call is only slow, raise --timeout.",
                    kWatchedCalls.at((*watch.stuck().begin())->call), *settings_.timeout_seconds));
  } else {
    read_launches();
  }
  trace.status = process.kill_all();
  trace.was_interrupted = was_interrupted();
  if (settings_.aim == Aim::cases) throw_if_interrupted();
  reader.finish(watch.stuck());
  if (sink != nullptr) sink->finish(trace);
}

}  // namespace clrepro

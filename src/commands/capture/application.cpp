#include "commands/capture/application.hpp"

#include "device/discovery.hpp"
#include "os/interrupt.hpp"
#include "os/shared_file.hpp"
#include "sandbox/installed_helper.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

/// An application hangs when one call takes too long, or when it makes none for too long.
class HangWatch {
 public:
  HangWatch(const SharedState& shared, double seconds, bool may_idle)
      : shared_(shared), seconds_(seconds), may_idle_(may_idle), any_call_(deadline_in(seconds)) {}

  bool has_hung() {
    const Deadline now = Clock::now();
    for (const ThreadSlot& thread : shared_.threads) {
      if (thread.process == 0 && thread.passed == 0) break;  // slots are taken in order
      Seen& seen = seen_[&thread];
      if (seen.passed != thread.passed || seen.call != thread.call) {
        any_call_ = deadline_in(seconds_);
        seen = {thread.passed, thread.call, any_call_};
      } else if (seen.call != 0 && now > seen.limit && is_running(thread.process)) {
        stuck.insert(&thread);
      }
    }
    return !stuck.empty() || (!may_idle_ && now > any_call_);
  }

  std::set<const ThreadSlot*> stuck;

 private:
  struct Seen {
    std::uint64_t passed = 0;
    std::uint32_t call = 0;
    Deadline limit;
  };

  const SharedState& shared_;
  double seconds_;
  bool may_idle_;
  Deadline any_call_;
  std::map<const ThreadSlot*, Seen> seen_;
};

void append_path(std::string& list, const fs::path& path) {
  list += (list.empty() ? "" : ":") + path.string();
}

fs::path listable_helper(const char* name, const fs::path& folder) {
  fs::path library = installed_helper(name);
  if (library.string().find_first_of(": ") == std::string::npos) return library;  // these would split a list
  fs::create_symlink(library, folder / name);
  return folder / name;
}

}  // namespace

Application::Application(const CaptureSettings& settings, const fs::path& loader, bool traces_level_zero)
    : settings_(settings),
      preloads_(settings.preload || (is_file(loader) && !contains(map_file(loader).view(), "OPENCL_LAYERS"))),
      traces_level_zero_(traces_level_zero),
      has_run_(settings.is_quiet) {}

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
  if (traces_level_zero_ || preloads_) append_path(variables["ASAN_OPTIONS"], "verify_asan_link_order=0");
  // The C library then overwrites what is freed, so a transfer's memory shows it. New memory is zero, as it mostly is.
  if (plan.checks_host) variables.try_emplace("MALLOC_PERTURB_", "255");
  if (!settings_.icds.empty() && settings_.api == Api::level_zero) {
    Strings libraries;
    for (const Driver& driver : find_level_zero_drivers(settings_.icds)) libraries.push_back(driver.library);
    variables["ZE_ENABLE_ALT_DRIVERS"] = join(libraries, ",");
  } else if (!settings_.icds.empty()) {
    FileTree files;
    for (const Driver& driver : find_drivers(settings_.icds)) {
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

Trace Application::run(CapturePlan plan, LaunchSink sink) {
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

  using Output = ForegroundProcess::Output;
  const Output first_output = settings_.keep_stdout_clear ? Output::to_stderr : Output::ours;
  Trace trace;
  if (has_run_ && !input_.restore())
    trace.notes.emplace_back("the second run did not get what the first read from stdin");
  const auto start = Clock::now();
  ForegroundProcess process(settings_.application, variables(folder, plan),
                            has_run_ ? Output::discarded : first_output);
  has_run_ = true;
  HangWatch watch(shared, settings_.timeout_seconds.value_or(1), settings_.may_idle);
  const bool is_streamed = plan.saving == Saving::streamed;
  TraceReader reader(folder, shared, trace, std::move(sink));
  const auto elapsed = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  Deadline deadline = settings_.deadline.value_or(Deadline::max());
  try {
    for (std::optional<ExitStatus> status; !status && !trace.timed_out && !trace.was_stopped;) {
      const bool has_read = is_streamed && reader.catch_up();
      status = process.wait(has_read ? 0.001 : 0.05);
      trace.timed_out = !status && settings_.timeout_seconds && watch.has_hung();
      if (shared.has_enough && settings_.seconds_after_wrong_launch)
        deadline = std::min(deadline, deadline_in(*settings_.seconds_after_wrong_launch));
      trace.was_stopped = !status && Clock::now() > deadline;
      trace.seconds = elapsed();
    }
    if (is_streamed && !trace.timed_out) reader.catch_up();
  } catch (const Interrupted&) {
    if (!settings_.outlasts_interrupt) throw;
    trace.was_stopped = true;
  }
  trace.status = process.kill_all();
  trace.seconds = elapsed();
  reader.finish(watch.stuck);
  return trace;
}

}  // namespace clrepro

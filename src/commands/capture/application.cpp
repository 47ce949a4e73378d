#include "commands/capture/application.hpp"

#include "device/discovery.hpp"
#include "os/shared_file.hpp"
#include "sandbox/installed_helper.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

/// An application hangs when one call takes too long, or when it makes none for too long.
class HangWatch {
 public:
  HangWatch(const SharedState& shared, double seconds)
      : shared_(shared), seconds_(seconds), any_call_(deadline_in(seconds)) {}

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
    return !stuck.empty() || now > any_call_;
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
  Deadline any_call_;
  std::map<const ThreadSlot*, Seen> seen_;
};

void append_path(std::string& list, const fs::path& path) {
  list += (list.empty() ? "" : ":") + path.string();
}

}  // namespace

Application::Application(const CaptureSettings& settings, const fs::path& loader)
    : settings_(settings),
      preloads_(settings.preload || (is_file(loader) && !contains(map_file(loader).view(), "OPENCL_LAYERS"))) {}

Variables Application::variables(const fs::path& folder) const {
  Variables variables = current_variables();
  variables[kCaptureFolderVariable] = folder.string();
  fs::path library = installed_helper(preloads_ ? "libclrepro-preload.so" : "libclrepro-layer.so");
  if (library.string().find_first_of(": ") != std::string::npos) {  // these would split the list
    fs::create_symlink(library, folder / library.filename());
    library = folder / library.filename();
  }
  append_path(variables[preloads_ ? "LD_PRELOAD" : "OPENCL_LAYERS"], library);
  if (!settings_.icds.empty()) {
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

Trace Application::run(CapturePlan plan) {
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

  using Output = ForegroundProcess::Output;
  const Output first_output = settings_.keep_stdout_clear ? Output::to_stderr : Output::ours;
  Trace trace;
  if (has_run_ && !input_.restore())
    trace.notes.emplace_back("the second run did not get what the first read from stdin");
  const auto start = Clock::now();
  ForegroundProcess process(settings_.application, variables(folder), has_run_ ? Output::discarded : first_output);
  has_run_ = true;
  HangWatch watch(shared, settings_.timeout_seconds.value_or(1));
  std::optional<ExitStatus> status;
  while (!status && !trace.timed_out) {
    status = process.wait(0.05);
    trace.timed_out = !status && settings_.timeout_seconds && watch.has_hung();
  }
  trace.status = process.kill_all();
  trace.seconds = std::chrono::duration<double>(Clock::now() - start).count();
  read_trace(folder, shared, watch.stuck, trace);
  return trace;
}

}  // namespace clrepro

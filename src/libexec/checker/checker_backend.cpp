#include "libexec/checker/checker_backend.hpp"

#include <CL/cl.h>

#include <ctime>

#include "libexec/checker/builtins/pixels.hpp"
#include "libexec/checker/checker_effects.hpp"
#include "libexec/checker/checker_round.hpp"
#include "libexec/checker/runtime/cannot_check.hpp"
#include "util/path.hpp"

namespace clrepro {
namespace checker {
namespace {

/// The share of the time after which only a launch's last work-group is started.
constexpr double kShareBeforeLastGroup = 0.85;
constexpr int kPatienceWithTrial = 5;
constexpr std::chrono::seconds kLeastTrialTime{1};

/// All that lives as long as a case's programs.
struct Session {
  explicit Session(const Toolchain& toolchain) : programs(machine, toolchain) {}

  Machine machine;
  Programs programs;
  std::map<std::string, ReadyKernel> kernels;
};

class CheckerBackend final : public Backend {
 public:
  explicit CheckerBackend(Channel& channel) : channel_(channel) {}

  Inventory load(const LoadRequest& request) override { return {.library_path = request.library}; }

  Opened open(const OpenRequest& request) override {
    fs::current_path(request.directory);
    channel_.enter(Stage::setup);
    settings_ = request.checker;
    context_ = request.context;
    report_ = {};
    progress_ = {};
    round_start_.reset();
    checking([&] {
      if (!toolchain_) toolchain_ = open_toolchain();
      if (!session_) session_.emplace(*toolchain_);
      session_->machine.start_round(settings_);
    });
    Opened opened;
    for (const Memory& memory : request.memory) {
      if (memory.image() != nullptr && !is_known_format(*memory.image()))
        opened.unsupported_images.push_back(memory.name);
    }
    return opened;
  }

  Built build(const BuildRequest& request, const Blob& code) override {
    channel_.enter(Stage::build);
    channel_.announce("clBuildProgram");
    Built built;
    checking([&] { built = session_->programs.build(request, code, settings_); });
    if (built.error != CL_SUCCESS) report_.unchecked = {Obstacle::rejected, "clang refuses the program"};
    return built;
  }

  Kernels create_kernels(const KernelsRequest& request) override {
    channel_.enter(Stage::build);
    channel_.announce("clCreateKernel");
    checking([&] {
      auto kernels = session_->programs.prepare(request.names, Instrumentation::of(settings_));
      if (!kernels) throw CallRefused(CL_INVALID_KERNEL_NAME);
      session_->kernels = std::move(*kernels);
    });
    Kernels described;
    for (const std::string& name : request.names) {
      const std::size_t count = session_->kernels.at(name).kernel->parameters.size();
      described.kernels.push_back({name, {{"CL_KERNEL_NUM_ARGS", std::to_string(count)}}});
    }
    return described;
  }

  Parts run_round(const RoundRequest& request, Parts bulk) override {
    channel_.enter(Stage::setup);
    session_->machine.start_round(settings_);
    progress_ = {.last_start = deadline_in(kShareBeforeLastGroup * settings_.budget_seconds),
                 .deadline = deadline_in(settings_.budget_seconds)};
    report_.groups_total = count_groups(request.steps);
    round_start_ = std::clock();
    Parts outputs;
    const auto run = [&](const RoundRequest& asked, Progress& progress) {
      for (const auto& [name, kernel] : session_->kernels) kernel.executable->reset_variables();
      return Round(channel_, session_->machine, session_->kernels, context_, asked, bulk, progress).run();
    };
    checking([&] {
      if (is_long(request.steps)) use_optimised_kernels();
      const Deadline start = Clock::now();
      outputs = run(request, progress_);
      // Other bytes may make a loop endless.
      const auto patience = kPatienceWithTrial * (Clock::now() - start) + kLeastTrialTime;
      excuse_findings_without_effect(session_->machine, request, outputs, [&](const RoundRequest& other) {
        const Deadline end = std::min(progress_.deadline, Clock::now() + patience);
        Progress of_trial{.last_start = end, .deadline = end};
        return run(other, of_trial);
      });
    });
    return outputs;
  }

  CheckReport check_report() override {
    if (!session_) return report_;
    Findings findings = session_->machine.findings;
    if (settings_.find_faults) findings.add_all(session_->programs.findings());
    report_.findings = findings.sorted();
    report_.freedoms = findings.freedoms();
    report_.open = session_->machine.open.summary();
    report_.memory.clear();
    for (const auto& [name, facts] : session_->machine.memory_facts) report_.memory.emplace_back(facts).name = name;
    if (round_start_) report_.launch_seconds = static_cast<double>(std::clock() - *round_start_) / CLOCKS_PER_SEC;
    report_.clang_accepts = session_->programs.clang_accepts();
    report_.groups_checked = std::min(progress_.groups_checked, report_.groups_total);
    report_.group_seconds = progress_.group_seconds;
    report_.group_size = progress_.group_size;
    report_.groups_communicate = session_->machine.groups_communicate;
    return report_;
  }

  void release(const ReleaseRequest& request) override {
    if (!request.memory_only && !request.keep_program) session_.reset();
  }

 private:
  void checking(const std::function<void()>& work) {
    try {
      work();
      return;
    } catch (const CannotCheck& problem) {
      report_.unchecked = {problem.obstacle, problem.what()};
    } catch (const std::bad_alloc&) {
      report_.unchecked = {Obstacle::out_of_memory, "there is not enough memory to check the case"};
    } catch (const std::out_of_range&) {
      report_.unchecked = {Obstacle::unsupported, "the program declares a built-in function in an unknown way"};
    }
    throw CallRefused(CL_OUT_OF_RESOURCES);
  }

  bool is_long(const std::vector<Step>& steps) const {
    constexpr double kManyWorkItems = 1 << 18;
    double items = 0;
    for (const Step& step : steps) {
      if (const Launch* launch = step.launch()) items += work_item_count(*launch);
    }
    return !settings_.sample && items >= kManyWorkItems;
  }

  void use_optimised_kernels() {
    Strings names;
    for (const auto& [name, kernel] : session_->kernels) names.push_back(name);
    Instrumentation mode = Instrumentation::of(settings_);
    mode.is_optimised = true;
    session_->kernels = session_->programs.prepare(names, mode).value();
  }

  std::uint64_t count_groups(const std::vector<Step>& steps) const {
    std::uint64_t total = 0;
    for (const Step& step : steps) {
      const Launch* launch = step.launch();
      if (launch == nullptr) continue;
      try {
        total +=
            range_of({launch->global, launch->local, launch->offset}, session_->kernels.at(launch->kernel), settings_)
                .group_count();
      } catch (const CallRefused&) {
        break;  // the round ends at this step
      }
    }
    return total;
  }

  Channel& channel_;
  std::optional<Toolchain> toolchain_;
  std::optional<Session> session_;
  CheckerSettings settings_;
  Context context_;
  Progress progress_;
  std::optional<std::clock_t> round_start_;
  CheckReport report_;
};

}  // namespace
}  // namespace checker

std::unique_ptr<Backend> make_checker_backend(Channel& channel) {
  return std::make_unique<checker::CheckerBackend>(channel);
}

}  // namespace clrepro

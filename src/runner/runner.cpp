#include "runner/runner.hpp"

#include <algorithm>
#include <future>

#include "judge/case_mistakes.hpp"
#include "judge/refusals.hpp"
#include "judge/signature.hpp"
#include "judge/timing.hpp"
#include "judge/wording.hpp"
#include "os/machine.hpp"
#include "runner/argument_types.hpp"
#include "runner/level_zero_program.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

/// Some drivers compile for a long time before they hand out a binary, which is not worth a hang.
constexpr double kBinarySeconds = 20;
constexpr const char* kSandboxAdvice =
    "Name the driver's other files with --sandbox-allow, or use --no-sandbox if you trust the case";
constexpr std::size_t kKeptWorkersPerDriver = 4;

/// A case that every working set-up passes.
Case control_case() {
  constexpr std::size_t kItems = 16;
  Variant variant;
  variant.memory = {{"out", {Scalar::i32}, kItems}};
  variant.steps = {{Launch{"trivial", {kItems}, {}, {}, {MemoryArgument{"out"}}}}};
  variant.expected.memory = {{"out", 0, kItems, RangeValues{1, 3}}};
  Case control{"trivial kernel"};
  control.variants = {variant};
  control.files["kernel.cl"] =
      Blob("kernel void trivial(global int *out) { out[get_global_id(0)] = 3 * get_global_id(0) + 1; }\n");
  return control;
}

Run listing_failure(const Exchange& exchange, const Driver& driver, double timeout_seconds) {
  Run run = stopped_run(exchange, {});
  run.device = {"", fs::path(driver.library).filename().string(), "", "", driver.library};
  if (driver.api == Api::level_zero) run.device.platform = kLevelZeroPlatform;
  run.rounds = run.failures = 1;
  run.timeout_seconds = timeout_seconds;
  run.driver_output = exchange.output;
  run.driver_errors = exchange.errors;
  run.signature = signature_of(run);
  return run;
}

/// Those that clrepro has set for the driver stay as they are.
Driver with_variables(Driver driver, const DriverVariables& variables) {
  driver.variables.insert(variables.begin(), variables.end());
  return driver;
}

bool offers_device(const Exchange& loading) {
  const auto* inventory = loading.reply_as<Inventory>();
  return inventory != nullptr && std::ranges::any_of(inventory->platforms, [](const PlatformListing& platform) {
           return !platform.devices.empty();
         });
}

std::string device_key(const Device& device) {
  return fmt::format("{} {} {}", device.platform_index, device.device_index, device.driver.library);
}

std::string without_digits(std::string line) {
  std::erase_if(line, [](char letter) { return letter >= '0' && letter <= '9'; });
  return line;
}

}  // namespace

Survey Runner::survey(const std::vector<Driver>& drivers, double timeout_seconds) {
  std::vector<std::unique_ptr<WorkerProcess>> workers;
  std::vector<std::future<Exchange>> answers;
  for (const Driver& driver : drivers) {
    if (driver.library.empty()) continue;
    WorkerProcess* worker = workers.emplace_back(std::make_unique<WorkerProcess>(driver, keep_caches_)).get();
    answers.push_back(std::async(std::launch::async, [=] { return worker->load(timeout_seconds); }));
  }
  Survey found;
  std::size_t next = 0;
  for (const Driver& driver : drivers) {
    if (driver.library.empty()) {
      found.problems.push_back({driver, "the file cannot be read, or names no library"});
      continue;
    }
    const Exchange exchange = answers[next].get();
    if (!offers_device(exchange) && safeguards().confines() && !driver.may_be_absent &&
        offers_device(WorkerProcess(driver, keep_caches_, false).load(timeout_seconds))) {
      found.problems.push_back(
          {driver, fmt::format("it does not load in the sandbox, though it does outside. {}", kSandboxAdvice)});
    } else if (const auto* inventory = exchange.reply_as<Inventory>()) {
      add_inventory(found, driver, *inventory, exchange.errors);
      unused_workers_[{driver.library, {}}] = std::move(workers[next]);
    } else {
      const Run failure = listing_failure(exchange, driver, timeout_seconds);
      found.problems.push_back({driver, describe(failure), failure});
    }
    ++next;
  }
  return found;
}

void Runner::keep_only(const std::vector<Device>& devices) {
  std::erase_if(unused_workers_, [&](const auto& entry) {
    return std::none_of(devices.begin(), devices.end(),
                        [&](const Device& device) { return device.driver.library == entry.first.first; });
  });
}

const Device& Runner::device_under(const DriverVariables& variables, const Device& usual) {
  if (variables.empty() || usual.listing_failure) return usual;
  const auto [known, is_new] = varied_devices_.try_emplace({device_key(usual), variables}, usual);
  if (!is_new) return known->second;
  const Driver driver = with_variables(usual.driver, variables);
  auto worker = std::make_unique<WorkerProcess>(driver, keep_caches_);
  const Exchange loading = worker->load(kDefaultListingSeconds);
  Survey listed;
  if (const auto* inventory = loading.reply_as<Inventory>()) add_inventory(listed, driver, *inventory, "");
  // Only the latest waits for its run, since a case that the device refuses never comes for it.
  std::erase_if(unused_workers_, [](const auto& entry) { return !entry.first.second.empty(); });
  if (!listed.devices.empty()) unused_workers_[{driver.library, variables}] = std::move(worker);
  for (const Device& device : listed.devices) {
    if (device.platform_index == usual.platform_index && device.device_index == usual.device_index)
      known->second.properties = device.properties;
  }
  return known->second;
}

Run Runner::run(const Case& subject, const Variant& variant, const Device& chosen, const RunOptions& options) {
  check_expected_print(subject, variant);
  const Device& device = device_under(variant.variables, chosen);
  Run run = blank_run(subject, variant, device, options);
  if (device.listing_failure) {
    run = *device.listing_failure;
    run.case_name = subject.name;
    run.variant = variant.name;
    run.control = {false, "the driver fails before any kernel can be built"};
    return run;
  }
  Health& health = health_of(device);
  if (health.stopped_answering) {
    run.reason = "the device stopped answering after an earlier hang";
    return run;
  }
  if (const auto reason = refusal_by_device(subject, variant, device)) {
    run.outcome = Outcome::unsupported;
    run.reason = *reason;
    return run;
  }

  RunOptions judged = options;
  judged.save_binary = false;
  run = run_rounds(subject, variant, device, judged);
  if (run.outcome == Outcome::pass && variant.expected.time) {
    judged.keep_program = false;
    judge_time(run, subject, variant, describe_machine().processor, [&](const Variant& timed) {
      const Device& same = device_under(timed.variables, chosen);
      const auto reason = refusal_by_device(subject, timed, same);
      return reason ? Run{.outcome = Outcome::unsupported, .reason = *reason}
                    : run_rounds(subject, timed, same, judged);
    });
  }
  if (run.failed()) examine_failure(run, subject, variant, device, options);
  if (options.save_binary && !health.stopped_answering) {
    if (options.on_progress) options.on_progress("saving the program's binary");
    add_program_binary(run, subject, variant, device);
  }
  return run;
}

void Runner::examine_failure(Run& run, const Case& subject, const Variant& variant, const Device& device,
                             const RunOptions& options) {
  Health& health = health_of(device);
  // A GPU outlives the process that broke it, so what was known of it no longer holds.
  const bool may_have_broken_device =
      device.is_gpu() && (run.outcome == Outcome::timeout || run.outcome == Outcome::crash);
  if (may_have_broken_device) health.control.reset();
  if (options.on_progress) options.on_progress("trying a trivial kernel");
  const Run& control = control_run(device, run.timeout_seconds);
  if (control.failed() && !may_have_broken_device && sandbox_breaks(device, run.timeout_seconds)) {
    run = blank_run(subject, variant, device, options);
    run.reason = fmt::format("a trivial kernel works outside the sandbox, but inside it {}. {}", describe(control),
                             kSandboxAdvice);
    return;
  }
  run.control = {!control.failed(), control.failed() ? describe(control) : ""};
  health.stopped_answering = may_have_broken_device && run.outcome == Outcome::timeout && control.failed();
  // Those who keep their worker run many cases, and look at a failure again in a fresh one.
  explain_by_argument_types(subject, variant, device, !options.keep_worker, run);
}

Run Runner::run_rounds(const Case& subject, const Variant& variant, const Device& device, const RunOptions& options) {
  if (needs_front_end(variant, device)) {
    return run_as_spirv(subject, variant, device, options,
                        [&](const Case& made, const Variant& il) { return run_rounds(made, il, device, options); });
  }
  Run total = blank_run(subject, variant, device, options);
  const double timeout = total.timeout_seconds;
  const auto is_chatter = [&](const std::string& line) {
    const Strings said = split_lines(control_run(device, timeout).driver_output);
    return std::any_of(said.begin(), said.end(), [&](const std::string& known) {
      return !trim(without_digits(known)).empty() && without_digits(known) == without_digits(line);
    });
  };
  const std::size_t rounds =
      std::max(options.repeat.value_or(variant.repeat), variant.expected.time ? kTimedRounds : 0);
  const Driver driver = with_variables(device.driver, variant.variables);
  const bool is_confined = safeguards().confines() && !options.is_own_code;
  auto& kept = kept_workers_[driver.library];
  // A crash ends its worker. The remaining rounds get a new one, so that the rate is still measured.
  for (bool more = true; more && total.rounds < rounds;) {
    std::unique_ptr<WorkerProcess> worker;
    if (options.keep_worker && kept.contains(variant.variables))
      worker = std::move(kept.extract(variant.variables).mapped());
    if (!worker) worker = std::move(unused_workers_[{driver.library, variant.variables}]);
    if (!worker || worker->is_confined() != is_confined) {
      worker = std::make_unique<WorkerProcess>(driver, keep_caches_, is_confined);
      const double listing_seconds = std::max(timeout, kDefaultListingSeconds);
      if (const Exchange loading = worker->load(listing_seconds); !loading.reply) {
        Run failed = listing_failure(loading, device.driver, listing_seconds);
        std::tie(failed.case_name, failed.variant, failed.device) =
            std::tie(total.case_name, total.variant, total.device);
        add_rounds(total, std::move(failed));
        break;
      }
    }
    Execution execution(*worker, subject, variant, device, options, is_chatter);
    execution.run(rounds - total.rounds);
    if (!options.keep_worker || (kept.size() >= kKeptWorkersPerDriver && !variant.variables.empty()))
      execution.quit_worker();
    Run part = execution.finish();
    if (worker->is_alive()) kept[variant.variables] = std::move(worker);
    more = execution.stopped_in_round() && part.failed() && part.outcome != Outcome::timeout &&
           !options.stop_at_first_failure;
    if (total.rounds == 0) std::swap(total, part);
    add_rounds(total, std::move(part));
  }
  return total;
}

/// Asking for a binary makes some drivers compile more, so it is a build of its own and never the judged one.
void Runner::add_program_binary(Run& run, const Case& subject, const Variant& variant, const Device& device) {
  const bool was_built = run.rounds > 0 && (!run.failure || run.failure->site.stage > Stage::build);
  if (!was_built || variant.expected.build_error) return;
  const Variant build_only{.program = variant.program, .context = variant.context, .variables = variant.variables};
  const auto build = [&](bool in_kept_worker) {
    return run_rounds(subject, build_only, device,
                      {.repeat = 1,
                       .timeout_seconds = std::min(run.timeout_seconds, kBinarySeconds),
                       .keep_worker = in_kept_worker,
                       .save_binary = true});
  };
  const Run built = build(true);
  if (built.failed()) return run.notes.push_back("the program's binary could not be had: " + describe(built));
  // Some drivers put the names of temporary files in it, and whoever sets this wants the same bytes every time.
  if (!variable("SOURCE_DATE_EPOCH").empty() && build(false).program_binary != built.program_binary)
    return run.notes.push_back(
        "the program's binary differs from build to build, so under SOURCE_DATE_EPOCH it is left out");
  run.program_binary = built.program_binary;
}

bool Runner::has_kept_worker(const Device& device) const {
  const auto found = kept_workers_.find(device.driver.library);
  return found != kept_workers_.end() && !found->second.empty();
}

bool Runner::retire_kept_worker(const Device& device, double timeout_seconds) {
  bool all_clean = true;
  for (const auto& [variables, worker] : std::exchange(kept_workers_[device.driver.library], {}))
    all_clean &= worker->quit(deadline_in(timeout_seconds)).reply.has_value();
  return all_clean;
}

Run Runner::run_trivial_kernel(const Device& device, double timeout_seconds, bool outside_sandbox) {
  Case trivial = control_case();
  if (device.driver.api == Api::level_zero) use_trivial_spirv(trivial);
  return run_rounds(
      trivial, trivial.variants[0], device,
      {.repeat = 1, .timeout_seconds = std::clamp(timeout_seconds, 10.0, 30.0), .is_own_code = outside_sandbox});
}

const Run& Runner::control_run(const Device& device, double timeout_seconds) {
  std::optional<Run>& control = health_of(device).control;
  if (!control) control = run_trivial_kernel(device, timeout_seconds, false);
  return *control;
}

bool Runner::sandbox_breaks(const Device& device, double timeout_seconds) {
  if (!safeguards().confines()) return false;
  std::optional<bool>& works = health_of(device).works_outside_sandbox;
  if (!works) works = !run_trivial_kernel(device, timeout_seconds, true).failed();
  return *works;
}

Runner::Health& Runner::health_of(const Device& device) {
  return health_[device_key(device) + (safeguards().confines() ? " confined" : "")];
}

}  // namespace clrepro

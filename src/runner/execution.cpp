#include "runner/execution.hpp"

#include <CL/cl.h>

#include "judge/case_mistakes.hpp"
#include "judge/comparison.hpp"
#include "judge/refusals.hpp"
#include "judge/signature.hpp"
#include "judge/step_reports.hpp"
#include "judge/wording.hpp"
#include "model/opencl_names.hpp"
#include "plan/build_plan.hpp"
#include "plan/memory_plan.hpp"
#include "runner/argument_types.hpp"
#include "source/program_text.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kLongestLog = 1 << 20;

Run unmet_expectation(const std::string& subject, const std::string& text) {
  Run verdict;
  verdict.outcome = Outcome::mismatch;
  verdict.unmet.push_back({subject, text});
  return verdict;
}

Run passed() {
  Run verdict;
  verdict.outcome = Outcome::pass;
  return verdict;
}

bool is_allowed_refusal(const Expectation& expected, std::optional<std::int32_t> error) {
  return error && expected.may_refuse && (expected.may_refuse->empty() || has(*expected.may_refuse, *error));
}

bool is_build_failure(std::int32_t error) {
  return has(std::array{CL_BUILD_PROGRAM_FAILURE, CL_INVALID_BUILD_OPTIONS, CL_INVALID_COMPILER_OPTIONS,
                        CL_INVALID_LINKER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE, CL_LINK_PROGRAM_FAILURE,
                        CL_INVALID_BINARY, kLevelZeroBuildFailure, kLevelZeroLinkFailure},
             error);
}

void append_bounded(std::string& log, const std::string& text) {
  log += text;
  if (log.size() > 2 * kLongestLog) log.replace(kLongestLog / 2, log.size() - kLongestLog, "\n[more was left out]\n");
}

}  // namespace

Run blank_run(const Case& subject, const Variant& variant, const Device& device, const RunOptions& options) {
  Run run{subject.name, variant.name, device.identity};
  run.timeout_seconds = options.timeout_seconds.value_or(variant.timeout_seconds);
  return run;
}

Run stopped_run(const Exchange& exchange, const std::vector<Step>& steps) {
  Run run;
  Failure& failure = run.failure.emplace(Failure{exchange.site});
  if (failure.site.step >= steps.size()) failure.site.step.reset();
  if (failure.site.step) {
    failure.action = describe(steps[*failure.site.step]);
    failure.line = steps[*failure.site.step].line;
  }
  // Splitting all that a kernel printed for ever would take many times its size.
  const std::size_t unread = exchange.kernel_output.size() - std::min(exchange.kernel_output.size(), kLongestLog / 16);
  const std::string said = last_lines(exchange.output + exchange.kernel_output.substr(unread), 4);
  failure.last_words = shorten(last_lines(said + "\n" + exchange.errors, 12), 4000);
  failure.stacks = exchange.ending.stacks;
  if (const auto* refused = exchange.reply_as<Refused>()) {
    run.outcome = Outcome::api_error;
    failure.error = refused->error;
  } else if (exchange.timed_out && (failure.stacks.empty() || !failure.stacks[0].faulted)) {
    run.outcome = Outcome::timeout;
  } else {
    // A fault whose handler then hangs is still a crash.
    run.outcome = Outcome::crash;
    const ExitStatus& status = exchange.ending.status;
    if (status.signal != 0) failure.signal = signal_name(status.signal);
    if (status.signal == 0) failure.exit_code = status.code;
  }
  return run;
}

Execution::Execution(WorkerProcess& worker, const Case& subject, const Variant& variant, const Device& device,
                     const RunOptions& options, std::function<bool(const std::string&)> chatter)
    : worker_(worker),
      subject_(subject),
      variant_(variant),
      device_(device),
      options_(options),
      chatter_(std::move(chatter)),
      run_(blank_run(subject, variant, device, options)) {}

void Execution::run(std::size_t rounds) {
  if (prepare()) {
    for (std::size_t round = 1; round <= rounds; ++round) {
      report(rounds == 1 ? "running" : fmt::format("round {} of {}", round, rounds));
      stopped_in_round_ = !run_round();
      if (stopped_in_round_ || (run_.failed() && options_.stop_at_first_failure)) break;
    }
  }
  if (worker_.is_alive()) release();
}

void Execution::release() {
  const bool keeps = options_.keep_worker && options_.keep_program && built_;
  settle_teardown(ask(ReleaseRequest{false, keeps, options_.keep_worker}, {}, deadline_in(run_.timeout_seconds)));
  worker_.kept_program = keeps ? built_ : std::nullopt;
}

std::string Execution::program_key() const {
  return fmt::format("{} {} {} {}", device_.platform_index, device_.device_index, variant_.expected.time.has_value(),
                     subject_.name);
}

void Execution::quit_worker() {
  if (!worker_.is_alive()) return;
  const Exchange exchange = worker_.quit(deadline_in(run_.timeout_seconds));
  keep_logs(exchange);
  settle_teardown(exchange);
}

Run Execution::finish() {
  run_.signature = signature_of(run_);
  return std::move(run_);
}

Exchange Execution::ask(const Request& request, Parts bulk, Deadline deadline) {
  Exchange exchange = worker_.ask(request, std::move(bulk), deadline);
  keep_logs(exchange);
  return exchange;
}

void Execution::keep_logs(const Exchange& exchange) {
  append_bounded(run_.driver_output, exchange.output);
  append_bounded(run_.driver_errors, exchange.errors);
}

bool Execution::prepare() {
  report("building");
  const Deadline deadline = deadline_in(run_.timeout_seconds);
  built_ = std::exchange(worker_.kept_program, std::nullopt);
  if (built_ && (built_->key != program_key() || !same_build(*built_->variant, variant_))) {
    built_.reset();
    const Exchange releasing = ask(ReleaseRequest{false, false, true}, {}, deadline);
    if (releasing.reply_as<Done>() == nullptr) {
      settle_stop(releasing);
      return false;
    }
  }
  const std::string directory =
      built_ ? built_->directory : worker_.prepare_directory(build_folder(subject_, variant_)).string();
  const Exchange opening = ask(OpenRequest{device_.platform_index, device_.device_index, directory, variant_.memory,
                                           variant_.context, variant_.expected.time.has_value()},
                               {}, deadline);
  const auto* opened = opening.reply_as<Opened>();
  if (opened == nullptr) settle_stop(opening);
  if (opened == nullptr || refuse(refusal_at_opening(variant_, *opened))) return false;
  if (!built_) {
    for (const Program* program : programs_of(variant_)) {
      for (const auto& [unit, request] : plan_build(*program)) {
        if (!build(*unit, request, deadline)) return false;
      }
    }
    built_ = {program_key(), std::make_shared<Variant>(variant_), directory, run_.build_log};
  }
  run_.build_log = built_->build_log;

  const Expectation& expected = variant_.expected;
  if (expected.build_error) {
    count_round(unmet_expectation("build", "the program built, though a correct compiler refuses it"));
    return false;
  }
  if (variant_.steps.empty() && expected.memory.empty() && !expected.printed_lines && !expected.error) {
    count_round(passed());
    return false;
  }
  return create_kernels(deadline);
}

bool Execution::build(const Program& unit, BuildRequest request, Deadline deadline) {
  request.save_binary = options_.save_binary && &unit == &variant_.program;
  Exchange exchange = ask(request, {program_code(subject_, unit)}, deadline);
  if (const auto* built = exchange.reply_as<Built>()) {
    if (!run_.build_log.empty() && !built->log.empty()) run_.build_log += "\n";
    run_.build_log += replace_all(worker_.without_scratch_names(built->log), "<scratch>/temporary.cl", unit.file);
    if (request.save_binary) run_.program_binary = Blob(built->binary);
    if (built->error == CL_SUCCESS) return true;
    exchange.site.call = built->call;
    exchange.reply = Refused{built->error};
  }
  const auto* refused = exchange.reply_as<Refused>();
  if (request.is_binary && refused != nullptr && refused->error == CL_INVALID_BINARY &&
      refuse("the program is a binary, and this driver does not take it")) {
    return false;
  }
  const bool rejects_program =
      refused != nullptr && (is_build_failure(refused->error) || (request.is_il && refused->error == CL_INVALID_VALUE));
  settle_stop(exchange, rejects_program ? std::optional(Outcome::build_error) : std::nullopt);
  return false;
}

bool Execution::create_kernels(Deadline deadline) {
  const Exchange exchange = ask(KernelsRequest{kernel_names(variant_.steps)}, {}, deadline);
  const auto* created = exchange.reply_as<Kernels>();
  if (created == nullptr) {
    if (const auto* refused = exchange.reply_as<Refused>();
        refused != nullptr && variant_.expected.error != refused->error) {
      check_kernel_names(subject_, variant_);
    }
    settle_stop(exchange);
    return false;
  }
  run_.kernels = created->kernels;
  check_argument_counts(subject_, variant_, run_.kernels);
  check_argument_types(subject_, variant_, run_.kernels);
  return !refuse(refusal_by_kernels(variant_, device_, run_.kernels));
}

bool Execution::run_round() {
  const Strings read_back = variant_.expected.error ? Strings{} : memory_to_read(variant_, options_.read_all_memory);
  Parts data = round_data(variant_);
  const Exchange exchange = ask(
      RoundRequest{variant_.memory, variant_.steps, read_back, options_.fill_byte, variant_.expected.time.has_value()},
      std::move(data), deadline_in(run_.timeout_seconds));
  if (exchange.reply_as<Done>() != nullptr) {
    judge_round(read_back, exchange);
  } else {
    const std::size_t failures_before = run_.failures;
    settle_stop(exchange);
    if (run_.failures > failures_before || run_.outcome == Outcome::unsupported) return false;
  }
  const Exchange release = ask(ReleaseRequest{true}, {}, deadline_in(run_.timeout_seconds));
  settle_teardown(release);
  return release.reply_as<Done>() != nullptr;
}

void Execution::judge_round(const Strings& read_back, const Exchange& exchange) {
  if (const auto error = variant_.expected.error) {
    return count_round(unmet_expectation(
        "error",
        fmt::format("every step succeeded, though a correct driver answers {}", kErrorCodes.full_name_of(*error))));
  }
  Run verdict;
  for (std::size_t index = 0; index < read_back.size(); ++index) {
    const Memory& memory = memory_named(variant_.memory, read_back[index]);
    if (index >= exchange.bulk.size() || exchange.bulk[index].size() != memory.byte_size()) {
      fail<std::runtime_error>("the worker sent back the wrong amount of data for {}", memory.name);
    }
    verdict.outputs[memory.name] = strip_padding(exchange.bulk[index], memory.type);
  }
  for (const ExpectedMemory& expected : variant_.expected.memory) {
    if (auto mismatch = compare_memory(variant_, with_values(variant_, expected, verdict.outputs),
                                       verdict.outputs.at(expected.name))) {
      if (!expected.equals.empty()) mismatch->patterns.push_back("the expected values are those of " + expected.equals);
      verdict.mismatches.push_back(std::move(*mismatch));
    }
  }
  const StepReports reports =
      exchange.bulk.size() > read_back.size() ? decode_reports(exchange.bulk.back()) : StepReports();
  if (auto unmet = judge_events(variant_, reports)) verdict.unmet.push_back(std::move(*unmet));
  if (variant_.expected.time) {
    const double seconds = kernel_seconds(*variant_.expected.time, reports);
    run_.kernel_seconds = std::min(seconds, run_.kernel_seconds.value_or(seconds));
  }
  verdict.printed = exchange.kernel_output;
  if (auto unmet = judge_printed_lines(verdict.printed)) verdict.unmet.push_back(std::move(*unmet));
  verdict.outcome = verdict.mismatches.empty() && verdict.unmet.empty() ? Outcome::pass : Outcome::mismatch;
  if (!verdict.failed() || !refuse(refusal_behind(verdict, variant_, device_))) count_round(std::move(verdict));
}

/// Moves the driver's own lines from `printed` to its log, and compares the rest.
std::optional<UnmetExpectation> Execution::judge_printed_lines(std::string& printed) {
  const std::optional<Strings>& expected = variant_.expected.printed_lines;
  const bool as_expected = expected && !compare_printed_lines(*expected, split_lines(printed));
  if (!printed.empty() && !as_expected) {
    const bool can_print = std::ranges::any_of(units_of(variant_), [&](const Program* unit) {
      return unit->language != Language::opencl_c || contains(searchable_code(subject_, *unit), "printf");
    });
    std::string kernels_own;
    for (const std::string& line : split_lines(printed)) {
      const bool is_chatter = !can_print || (chatter_(line) && !(expected && has(*expected, line)));
      if (is_chatter) append_bounded(run_.driver_output, line + "\n");
      if (!is_chatter) kernels_own += line + "\n";
    }
    printed = kernels_own;
  }
  return expected && !as_expected ? compare_printed_lines(*expected, split_lines(printed)) : std::nullopt;
}

void Execution::settle_stop(const Exchange& exchange, std::optional<Outcome> outcome) {
  Run verdict = stopped_run(exchange, variant_.steps);
  verdict.outcome = outcome.value_or(verdict.outcome);
  verdict.build_log = run_.build_log;
  verdict.kernels = run_.kernels;
  verdict.printed = shorten(exchange.kernel_output, kLongestRecordedPrint);
  const Expectation& expected = variant_.expected;
  const Failure& failure = *verdict.failure;
  if (failure.error && failure.error == expected.error) return count_round(passed());
  if (refuse(refusal_behind(verdict, variant_, device_))) return;
  if (verdict.outcome == Outcome::build_error && expected.build_error) return count_round(passed());
  if (is_allowed_refusal(expected, failure.error)) {
    if (run_.rounds == 0) run_.notes.push_back("it was refused, which the case allows: " + describe(verdict));
    return count_round(passed());
  }
  if (failure.error && expected.error && failure.site.step) {
    return count_round(
        unmet_expectation("error", fmt::format("{}, though a correct driver answers {}", describe(verdict),
                                               kErrorCodes.full_name_of(*expected.error))));
  }
  count_round(std::move(verdict));
}

void Execution::count_round(Run verdict) {
  ++run_.rounds;
  if (verdict.failed()) ++run_.failures;
  if (run_.failed()) return;
  run_.outcome = verdict.outcome;
  run_.failure = std::move(verdict.failure);
  run_.mismatches = std::move(verdict.mismatches);
  run_.unmet = std::move(verdict.unmet);
  run_.outputs = std::move(verdict.outputs);
  // Expected lines may be made of it, and must then be whole.
  const bool may_be_expected = options_.read_all_memory || variant_.expected.printed_lines;
  run_.printed = may_be_expected ? std::move(verdict.printed) : shorten(verdict.printed, kLongestRecordedPrint);
}

void Execution::settle_teardown(const Exchange& exchange) {
  if (exchange.reply_as<Done>() != nullptr) return;
  Run verdict = stopped_run(exchange, variant_.steps);
  verdict.timeout_seconds = run_.timeout_seconds;
  if (run_.outcome != Outcome::pass) {
    run_.notes.push_back("afterwards, " + describe(verdict));
    return;
  }
  run_.outcome = verdict.outcome;
  run_.failure = std::move(verdict.failure);
  run_.failures = 1;
}

bool Execution::refuse(const std::optional<std::string>& reason) {
  if (!reason || run_.failed()) return false;
  run_.outcome = Outcome::unsupported;
  run_.reason = *reason;
  return true;
}

void Execution::report(const std::string& activity) const {
  if (options_.on_progress) options_.on_progress(activity);
}

}  // namespace clrepro

#include "reference/oclgrind_check.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "judge/wording.hpp"
#include "model/features.hpp"
#include "runner/runner.hpp"
#include "source/program_text.hpp"
#include "util/lookup.hpp"
#include "util/version.hpp"

namespace clrepro {
namespace {

struct Diagnosis {
  std::string_view mark;  ///< in the first line of one of Oclgrind's messages
  std::string_view rule;
  std::string_view advice;
};

constexpr std::string_view kStrayAdvice = "check the index against the size, and the launch size against both";
constexpr std::string_view kUninitialisedAdvice = "give each variable and all local memory a value before it is read";
constexpr std::array kDiagnoses{
    Diagnosis{"data race", "data-race", "a barrier must stand between the two accesses, or they must be atomic"},
    Diagnosis{"aligned", "misaligned", "use vload and vstore, or align the address to its type"},
    Diagnosis{"without waiting", "missing-wait", "call wait_group_events before the data is used"},
    Diagnosis{"Invalid read", "stray-access", kStrayAdvice},
    Diagnosis{"Invalid write", "stray-access", kStrayAdvice},
    Diagnosis{"exceeds static array size", "stray-access", kStrayAdvice},
    Diagnosis{"divergence detected", "barrier-divergence", "every work-item of a group must reach the same barriers"},
    Diagnosis{"ninitialized", "uninitialised-value", kUninitialisedAdvice}};

Run run_checked(Driver driver, const char* check, Case subject, Variant variant, const std::string& more_options,
                const RunnerSettings& settings, const RunOptions& options) {
  driver.variables = {{check, "1"}};
  for (Program* unit : units_of(variant)) {
    unit->options += more_options;
    if (unit->file == variant.program.file || unit->language != Language::opencl_c) continue;
    // Oclgrind gives every source the same name.
    subject.files[unit->file] = Blob(fmt::format("#line 1 \"{}\"\n", unit->file) + program_code(subject, *unit).text());
  }
  variant = with_buffers_for_pointers(variant);
  variant.expected.time.reset();
  variant.expected.may_refuse.reset();
  Runner runner(settings.without_caches());
  const Survey survey = runner.survey({driver});
  if (survey.devices.empty())
    return {subject.name, variant.name, {}, Outcome::not_run, "", survey.problems.at(0).reason};
  return runner.run(subject, variant, survey.devices[0], options);
}

}  // namespace

/// A message is a line at the margin, and indented lines that end in "At line N (column M) of FILE:" and the source.
std::vector<Finding> oclgrind_findings(const std::string& log, const Program& program) {
  std::vector<Finding> messages;
  bool in_message = false;
  std::string unknown;
  for (const std::string& line : split_lines(log)) {
    if (!line.empty() && line[0] != '\t' && line[0] != ' ') {
      const auto* diagnosis = std::find_if(kDiagnoses.begin(), kDiagnoses.end(),
                                           [&](const Diagnosis& one) { return contains(line, one.mark); });
      in_message = diagnosis != kDiagnoses.end();
      const std::string what = replace_all(line.substr(0, line.find(" address 0x")), " at ", " in ");
      unknown = in_message ? "" : what;
      if (in_message)
        messages.push_back(
            {std::string(diagnosis->rule), Weight::witness, fmt::format("{}; {}", what, diagnosis->advice)});
    } else if (!unknown.empty() && trim(line).starts_with("Kernel:")) {
      messages.push_back({"unknown-message", Weight::doubt, "Oclgrind reports: " + std::exchange(unknown, "")});
      in_message = true;
    } else if (in_message && trim(line).starts_with("At line ") && !version_in(line).empty()) {
      Finding& finding = messages.back();
      const std::size_t number = version_in(line)[0];
      if (finding.line != 0) {
        if (number != finding.line) finding.text += fmt::format(" (the other is in line {})", number);
        continue;
      }
      const std::string file =
          fs::path(line.substr(line.rfind(" of ") + 4, line.rfind(':') - line.rfind(" of ") - 4)).lexically_normal();
      finding.file =
          has(program.headers, file) || (program.link && find_by(program.link->units, &Program::file, file) != nullptr)
              ? file
              : program.file;
      finding.line = number;
    }
  }
  std::vector<Finding> distinct;
  for (const Finding& message : messages) {
    const auto is_twin = [&](const Finding& other) {
      return other.rule == message.rule && other.file == message.file && other.line == message.line;
    };
    if (std::none_of(distinct.begin(), distinct.end(), is_twin)) distinct.push_back(message);
  }
  return distinct;
}

std::string oclgrind_obstacle(const Run& run) {
  if (contains(run.driver_errors, "FATAL ERROR")) return "it met something that it does not implement";
  if (contains(run.driver_errors, "suppressing further errors")) return "it gave up after too many messages";
  return run.outcome == Outcome::pass || run.outcome == Outcome::mismatch ? "" : describe(run);
}

OclgrindReport check_with_oclgrind(const Case& subject, const Variant& variant, const RunnerSettings& settings,
                                   const RunOptions& options) {
  const auto driver = find_oclgrind();
  if (!driver) return {"it is not installed (the package oclgrind)"};
  // Unoptimised, for the optimiser may remove a faulty access, and makes code that Oclgrind refuses.
  const Run plain =
      run_checked(*driver, "OCLGRIND_DATA_RACES", subject, variant, " -cl-opt-disable", settings, options);
  OclgrindReport report{oclgrind_obstacle(plain), oclgrind_findings(plain.driver_errors, variant.program)};
  if (!report.obstacle.empty() || !report.findings.empty()) return report;

  const auto uninitialised = [&](const Run& run) {
    std::vector<Finding> found = oclgrind_findings(run.driver_errors, variant.program);
    std::erase_if(found, [](const Finding& finding) { return finding.rule != "uninitialised-value"; });
    return found;
  };
  // As a pragma, since Oclgrind does not pass -W options on to its compiler.
  Case with_warnings = subject;
  with_warnings.files[variant.program.file] = Blob("#pragma clang diagnostic warning \"-Wuninitialized\"\n#line 1\n" +
                                                   program_code(subject, variant.program).text());
  const Run values =
      run_checked(*driver, "OCLGRIND_UNINITIALIZED", with_warnings, variant, " -cl-opt-disable", settings, options);
  report.findings = uninitialised(values);
  if (report.findings.empty()) {
    if (const std::string obstacle = oclgrind_obstacle(values); !obstacle.empty())
      report.obstacle = "for uninitialised values only, " + obstacle;
    return report;
  }
  const bool compiler_agrees = contains(values.build_log, "uninitialized");
  const bool persists =
      !uninitialised(run_checked(*driver, "OCLGRIND_UNINITIALIZED", subject, variant, "", settings, options)).empty();
  for (Finding& finding : report.findings) {
    finding.weight = compiler_agrees ? Weight::witness : persists ? Weight::doubt : Weight::hint;
    finding.text += compiler_agrees ? ". The compiler warns of it too"
                                    : ". Nothing confirms this, and Oclgrind has false alarms of this kind";
  }
  return report;
}

}  // namespace clrepro

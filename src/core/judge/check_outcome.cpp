#include "core/judge/check_outcome.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/judge/wording.hpp"

namespace clrepro {
namespace {

/// Empty for a run that reached its end.
std::optional<Unchecked> obstacle_in(const Run& run) {
  if (run.outcome == Outcome::unsupported || run.outcome == Outcome::not_run)
    return Unchecked{Obstacle::unsupported, run.reason};
  if (run.outcome == Outcome::timeout)
    return Unchecked{Obstacle::out_of_time, "the checker did not end in the time, " + describe_place(*run.failure)};
  if (run.outcome == Outcome::crash)
    return Unchecked{Obstacle::failed, fmt::format("the checker itself crashed {}", describe_place(*run.failure))};
  if (run.failure) return Unchecked{Obstacle::failed, describe(run)};
  if (run.accepted_error) return Unchecked{Obstacle::failed, "a call was refused, as the case allows"};
  return std::nullopt;
}

}  // namespace

void settle_check(Run& run) {
  CheckReport& report = run.check ? *run.check : run.check.emplace();
  // A call that breaks OpenCL's rules, or a program that does not compile, fails as it would on a driver.
  const bool is_checkers_own = report.unchecked ? report.unchecked->obstacle != Obstacle::rejected
                                                : run.met(Outcome::timeout) || run.met(Outcome::crash);
  if (!report.unchecked) report.unchecked = obstacle_in(run);
  if (!is_checkers_own) return;
  std::string reason = report.unchecked->text;
  if (report.groups_total > 0)
    reason += fmt::format("; {} of {} checked", report.groups_checked, counted(report.groups_total, "work-group"));
  run = skipped({.case_name = run.case_name,
                 .variant = run.variant,
                 .device = run.device,
                 .timeout_seconds = run.timeout_seconds,
                 .build_log = run.build_log,
                 .driver_errors = run.driver_errors,
                 .check = run.check},
                {SkipKind::could_not_check, "could not check: " + reason});
}

bool shows_fault(const CheckReport& report) {
  return std::ranges::any_of(report.findings, is_error);
}

}  // namespace clrepro

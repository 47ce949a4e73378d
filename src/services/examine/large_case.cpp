#include "services/examine/large_case.hpp"

#include "core/judge/reference_values.hpp"

namespace clrepro {
namespace {

bool has_many_work_items(const Variant& variant) {
  constexpr double kMany = 1 << 14;
  return std::ranges::any_of(variant.steps, [](const Step& step) {
    const Launch* launch = step.launch();
    return launch != nullptr && work_item_count(*launch) >= kMany;
  });
}

}  // namespace

bool has_one_launch(const Variant& variant) {
  return std::ranges::count_if(variant.steps, [](const Step& step) { return step.launch() != nullptr; }) == 1;
}

double seconds_per_group(const CheckReport& report) {
  constexpr double kLeastSeconds = 1e-6;
  return std::max(kLeastSeconds,
                  report.group_seconds / static_cast<double>(std::max<std::uint64_t>(report.groups_checked, 1)));
}

std::optional<CheckReport> probe_if_longer_than(Examination& examination, double seconds) {
  if (!has_many_work_items(examination.variant())) return std::nullopt;
  const PartCheck probe(examination.checker(), examination.subject(), examination.variant(),
                        {GroupSample{kProbedGroups}});
  const CheckReport& report = probe.report();
  if (!report.is_whole() || seconds_per_group(report) * static_cast<double>(report.groups_total) < seconds)
    return std::nullopt;
  return report;
}

std::optional<LaunchCheck> check_in_parts(Examination& examination) {
  constexpr double kLongestCompleteCheck = 15;
  const Variant& variant = examination.variant();
  const Run& run = examination.run();
  const bool is_one_launch = variant.steps.size() == 1 && has_one_launch(variant);
  if (run.outcome != Outcome::pass || !lacks_trusted_values(variant) || !is_one_launch ||
      examination.device() == nullptr || run.device.is_checker())
    return std::nullopt;
  const std::optional<CheckReport> probe = probe_if_longer_than(examination, kLongestCompleteCheck);
  if (!probe || probe->groups_communicate) return std::nullopt;

  Case observed = examination.subject();
  observed.variants = {expecting_all_results_of(run, variant)};
  Effort effort(std::nullopt, true);
  OwningThread<Screen> screen(examination.settings(), examination.bench().named_references());
  LaunchCheck checked = check_launch(examination.checker(), observed,
                                     {.device = *examination.device(), .always_screens = true}, effort, screen);
  // A lead without a value is about printed lines, which only a complete check can judge.
  if (checked.lead && !checked.lead->difference) return std::nullopt;
  return checked;
}

}  // namespace clrepro

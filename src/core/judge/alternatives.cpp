#include "core/judge/alternatives.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/lookup.hpp"

namespace clrepro {
namespace {

using Alternatives = std::vector<Alternative>;

constexpr double kLeastSampleSeconds = 2;
constexpr double kPatienceWithSample = 30;

Alternatives with_errors(ErrorPattern Alternative::*error) {
  Alternatives all;
  using enum ErrorPattern;
  for (const ErrorPattern pattern : {up, down, by_site, by_site, by_site}) all.emplace_back().*error = pattern;
  for (const bool mirrors : {false, true, false, true})
    all.emplace_back(Alternative{.mirrors_errors = mirrors}).*error = by_call;
  return all;
}

Alternatives with_open_values(std::initializer_list<OpenChoice> choices) {
  Alternatives all;
  for (const OpenChoice choice : choices) all.push_back({.open_values = choice});
  return all;
}

/// Samples cannot show all that these may give, so the checker follows their values.
bool needs_marks(const CheckReport& report) {
  constexpr std::array kOpen{Freedom::unbounded_error, Freedom::relaxed_math, Freedom::out_of_range,
                             Freedom::unspecified,     Freedom::nan_bits,     Freedom::zero_sign,
                             Freedom::finite_math,     Freedom::address};
  return find_by(report.findings, &Finding::rule, Rule::padding_in_result) != nullptr ||
         std::ranges::any_of(report.freedoms, [&](const FreedomUse& use) { return has(kOpen, use.freedom); });
}

void add_marks(LawfulSamples& found, CheckerSettings settings, const CheckerRun& run) {
  settings.find_faults = false;
  settings.marks_open = true;
  std::optional<Run> marked = run(settings);
  if (!marked || !marked->check->is_whole()) {
    found.is_complete = false;
    return;
  }
  found.open = std::move(marked->check->open);
  for (MemoryFacts& memory : marked->check->memory) found.open_lanes[memory.name] = std::move(memory.open);
  found.printed_pattern = std::move(marked->printed);
}

Alternatives alternatives_for(Freedom freedom) {
  const Alternative shuffled{.work_items = Order::shuffled, .work_groups = Order::shuffled};
  const Alternative by_site{.contraction = Contraction::by_site};
  const Alternative any_sum{.sums = SumOrder::shuffled};
  switch (freedom) {
    case Freedom::contraction:
      return {
          {.contraction = Contraction::left}, {.contraction = Contraction::right}, by_site, by_site, by_site, by_site};
    case Freedom::bounded_error: return with_errors(&Alternative::bounded_error);
    case Freedom::unbounded_error:
    case Freedom::relaxed_math:
    case Freedom::linear_filter: return with_errors(&Alternative::unbounded_error);
    case Freedom::denormal: return {{.flush_denormals = true}};
    case Freedom::out_of_range:
    case Freedom::unspecified:
      return with_open_values(
          {OpenChoice::x86, OpenChoice::zero, OpenChoice::ones, OpenChoice::least, OpenChoice::greatest});
    case Freedom::nan_bits: return with_open_values({OpenChoice::x86, OpenChoice::ones, OpenChoice::greatest});
    case Freedom::zero_sign: return with_open_values({OpenChoice::zero, OpenChoice::least});
    case Freedom::finite_math:
    case Freedom::address: return {};
    case Freedom::atomic_order:
      return {{.work_items = Order::reverse},
              {.work_groups = Order::reverse},
              {.interleave = true},
              shuffled,
              shuffled,
              shuffled};
    case Freedom::sum_order:
      return {{.sums = SumOrder::reverse},
              {.sums = SumOrder::pairwise},
              {.sums = SumOrder::strided},
              any_sum,
              any_sum,
              any_sum,
              any_sum};
    case Freedom::sub_group_size:
      return {{.sub_group_size = 1},  {.sub_group_size = 4},  {.sub_group_size = 8},
              {.sub_group_size = 16}, {.sub_group_size = 32}, {.sub_group_size = 64}};
    case Freedom::group_size:
      return {{.free_group_size = 1},
              {.free_group_size = 8},
              {.free_group_size = 32},
              {.free_group_size = 256},
              {.free_group_size = 4096}};
    case Freedom::argument_order: return {{.arguments_right_to_left = true}};
    case Freedom::print_order: return {{.interleave = true}};
  }
  return {};
}

struct Trial {
  std::optional<Freedom> freedom;
  Alternative alternative;
};

std::vector<Trial> trials_for(const std::vector<FreedomUse>& uses) {
  std::vector<Trial> trials;
  std::vector<Freedom> met;
  std::size_t roundings = 0;
  for (const FreedomUse& use : uses) {
    if (has(met, use.freedom)) continue;
    met.push_back(use.freedom);
    if (use.freedom <= Freedom::denormal || use.freedom == Freedom::linear_filter || use.freedom == Freedom::sum_order)
      ++roundings;
    for (const Alternative& alternative : alternatives_for(use.freedom)) trials.push_back({use.freedom, alternative});
  }
  // Errors of several kinds add up.
  for (const ErrorPattern pattern :
       {ErrorPattern::up, ErrorPattern::down, ErrorPattern::by_site, ErrorPattern::by_call}) {
    if (roundings < 2) break;
    trials.push_back({std::nullopt,
                      {.contraction = Contraction::by_site,
                       .bounded_error = pattern,
                       .unbounded_error = pattern,
                       .flush_denormals = trials.size() % 2 == 0,
                       .sums = SumOrder::shuffled}});
  }
  for (std::size_t index = 0; index < trials.size(); ++index) {
    Alternative& alternative = trials[index].alternative;
    alternative.seed = alternative.mirrors_errors ? index : index + 1;  // a mirror has the seed of the one before
  }
  return trials;
}

std::string describe_use(const FreedomUse& use) {
  switch (use.freedom) {
    case Freedom::contraction: return "a product and a sum may be fused into one rounding, or not";
    case Freedom::bounded_error:
      return fmt::format("{} need not be exact, and the case allows less error than OpenCL does", use.what);
    case Freedom::unbounded_error: return fmt::format("the precision of {} is up to the driver", use.what);
    case Freedom::relaxed_math: return "with relaxed math, the precision is up to the driver";
    case Freedom::denormal: return "a value is denormal, and a device may flush it to zero or keep it";
    case Freedom::out_of_range:
    case Freedom::unspecified: return fmt::format("the result of {} is unspecified for these values", use.what);
    case Freedom::nan_bits:
      return fmt::format("{} meets a NaN, whose sign, bits and printed form are up to the driver", use.what);
    case Freedom::zero_sign: return fmt::format("{} meets a zero whose sign is up to the driver", use.what);
    case Freedom::finite_math:
      return fmt::format(
          "{} meets a NaN or an infinity, and -cl-finite-math-only lets the compiler assume that there is none",
          use.what);
    case Freedom::address: return "an address is used as a value, and addresses are up to the driver";
    case Freedom::linear_filter: return "the precision of addressing and filtering in an image is up to the device";
    case Freedom::atomic_order:
      return "the result depends on the order of work-items or work-groups, which is not specified";
    case Freedom::sum_order: return fmt::format("{} may add floats in any order", use.what);
    case Freedom::sub_group_size: return "the result depends on the size of a sub-group, which is up to the driver";
    case Freedom::group_size: return "the result depends on the local size, which the case leaves to the driver";
    case Freedom::argument_order: return "the arguments have side effects, and may be evaluated in any order";
    case Freedom::print_order: return "the printf calls of several work-items may interleave";
  }
  return {};
}

}  // namespace

LawfulSamples sample_alternatives(const Run& checked, const CheckerSettings& settings, const CheckerRun& run,
                                  Sampling sampling) {
  LawfulSamples found{.freedoms = checked.check->freedoms,
                      .samples = {{std::nullopt, checked.outputs, checked.printed}}};
  if (sampling != Sampling::without_marks && needs_marks(*checked.check)) add_marks(found, settings, run);
  for (const auto& [freedom, alternative] : trials_for(found.freedoms)) {
    // With another size, the same sample would be other work-items.
    if (freedom == Freedom::group_size && settings.sample) {
      found.is_complete = false;
      continue;
    }
    CheckerSettings tried = settings;
    tried.alternative = alternative;
    // Another choice may make a loop endless.
    tried.budget_seconds = std::max(kLeastSampleSeconds, kPatienceWithSample * checked.check->launch_seconds);
    // These change which memory is touched. A fault at a sub-group size that the device does not have is not one here.
    tried.find_faults = freedom == Freedom::group_size || freedom == Freedom::atomic_order ||
                        (freedom == Freedom::sub_group_size && settings.sub_group_size == 0);
    if (sampling == Sampling::only_faults && !tried.find_faults) continue;
    std::optional<Run> other = run(tried);
    if (!other) {
      found.is_complete = false;
      break;
    }
    for (Finding& finding : other->check->findings) {
      if (!tried.find_faults || !is_error(finding) || find_by(found.doubts, &Finding::rule, finding.rule) != nullptr)
        continue;
      // Every device may take another order, but a device keeps to its own sizes.
      if (freedom != Freedom::atomic_order || finding.rule != Rule::data_race) finding.weight = Weight::doubt;
      finding.text += fmt::format(" (only under another choice that OpenCL allows: {})",
                                  kFreedomNames[static_cast<std::size_t>(*freedom)]);
      found.doubts.push_back(std::move(finding));
    }
    for (auto& [name, values] : other->outputs) {
      if (values == checked.outputs.at(name)) values = checked.outputs.at(name);  // they may be large
    }
    if (other->check->is_whole())
      found.samples.push_back({freedom, std::move(other->outputs), std::move(other->printed)});
    // The marks stand in for an extreme value that the kernel cannot go on with.
    const bool is_optional = freedom == Freedom::sub_group_size || alternative.open_values != OpenChoice::usual;
    if (!other->check->is_whole() && !is_optional) found.is_complete = false;
  }
  return found;
}

bool sample_more_rounding(LawfulSamples& found, const CheckerSettings& settings, const CheckerRun& run,
                          std::uint64_t turn) {
  constexpr std::uint64_t kSamples = 8;
  constexpr std::uint64_t kFirstSeed = 1000;
  if (find_by(found.freedoms, &FreedomUse::freedom, Freedom::contraction) == nullptr) return false;
  const bool has_errors = find_by(found.freedoms, &FreedomUse::freedom, Freedom::bounded_error) != nullptr;
  for (std::uint64_t index = 0; index < kSamples; ++index) {
    const bool adds_errors = has_errors && index % 2 == 1;
    CheckerSettings tried = settings;
    tried.find_faults = false;
    tried.budget_seconds = std::max(kLeastSampleSeconds, settings.budget_seconds);
    tried.alternative = {.contraction = Contraction::by_site,
                         .bounded_error = adds_errors ? ErrorPattern::by_call : ErrorPattern::exact,
                         .seed = kFirstSeed + turn * kSamples + index};
    std::optional<Run> other = run(tried);
    if (!other || !other->check->is_whole()) return false;
    found.samples.push_back({adds_errors ? std::nullopt : std::optional(Freedom::contraction),
                             std::move(other->outputs), std::move(other->printed)});
  }
  return true;
}

CheckerSettings checker_settings_for(const Properties& device, const Run& run) {
  CheckerSettings settings{.device = device};
  for (const KernelInfo& kernel : run.kernels) {
    if (const auto size = parse_unsigned(value_of(kernel.properties, kSubGroupSizeProperty)))
      settings.sub_group_size = *size;
  }
  return settings;
}

Finding finding_for(const FreedomUse& use) {
  const auto rule = static_cast<Rule>(static_cast<int>(Rule::contraction) + static_cast<int>(use.freedom));
  Finding finding = finding_of(rule, describe_use(use));
  finding.file = use.line == 0 ? "" : use.file;
  finding.line = use.line;
  finding.column = use.column;
  finding.subject = use.what;
  return finding;
}

}  // namespace clrepro

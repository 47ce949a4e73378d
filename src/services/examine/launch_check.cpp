#include "services/examine/launch_check.hpp"

#include <numeric>

#include "core/judge/check_outcome.hpp"
#include "core/judge/reference_values.hpp"
#include "core/plan/group_sample.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr double kMostSecondsForFewGroups = 30;
/// A check of this length can be repeated under every choice that OpenCL allows.
constexpr double kQuickCheckSeconds = 0.02;

template <typename Numbers>
double product(const Numbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 1.0, std::multiplies());
}

class LaunchChecker {
 public:
  LaunchChecker(Checker& checker, const Case& subject, const LaunchOrder& order, Effort& effort,
                OwningThread<Screen>& screen)
      : checker_(checker),
        order_(order),
        subject_(subject),
        variant_(subject.variants.at(0)),
        launch_(launch_in(variant_.steps)),
        effort_(effort),
        screen_(screen) {
    const std::lock_guard lock(order.experience->mutex);
    known_ = order.experience->known;
    for (const ExpectedMemory& part : variant_.expected.memory)
      observed_[part.name] = generate(part.data, memory_named(variant_.memory, part.name).type.scalar, part.count);
  }

  LaunchCheck check() {
    const Deadline start = Clock::now();
    const PartCheck widest = check_as_much_as_allowed();
    result_.run = widest.run();
    result_.run.outputs.clear();
    result_.covers_all_groups = widest.covers_all_groups();
    if (order_.compares && widest.report().is_whole()) {
      result_.lead = find_lead(widest);
      result_.has_compared_values = result_.covers_all_groups || widest.has_lanes() || has_changed_nothing();
    }
    effort_.spend_on_check(-seconds_until(start));
    if (order_.compares && !result_.covers_all_groups && !result_.lead) screen_if_due();
    std::vector<Finding>& findings = result_.run.check->findings;
    findings.insert(findings.end(), more_findings_.begin(), more_findings_.end());
    const std::lock_guard lock(order_.experience->mutex);
    KernelExperience& shared = order_.experience->known;
    std::tie(shared.seconds_per_work_item, shared.group_size) =
        std::tie(known_.seconds_per_work_item, known_.group_size);
    shared.rounding.learn(known_.rounding);
    return std::move(result_);
  }

 private:
  /// With the lanes that the device changed, if the checker is to account for every one.
  std::vector<Excerpt> compared_memory(bool with_changes) const {
    std::vector<Excerpt> memory;
    const std::vector<Argument>& arguments = launch_.arguments;
    for (std::size_t index = 0; index < arguments.size(); ++index) {
      const auto* named = std::get_if<MemoryArgument>(&arguments[index]);
      if (named == nullptr || !observed_.contains(named->name) ||
          find_by(memory, &Excerpt::memory, named->name) != nullptr)
        continue;
      Excerpt& excerpt = memory.emplace_back(Excerpt{named->name});
      if (!with_changes || !order_.compares || !order_.changed_bytes) continue;
      const ElementType& type = memory_named(variant_.memory, named->name).type;
      for (const ByteRange& bytes : order_.changed_bytes(index))
        excerpt.lanes.push_back(
            {bytes.start / type.size() * type.lanes, (bytes.end + type.size() - 1) / type.size() * type.lanes});
    }
    return memory;
  }

  bool has_changed_nothing() const {
    const auto is_unchanged = [](const Excerpt& excerpt) { return excerpt.lanes.empty(); };
    return order_.changed_bytes && std::ranges::all_of(compared_memory(true), is_unchanged);
  }

  std::uint64_t group_count() const {
    Triple size = known_.group_size;
    std::ranges::copy(launch_.local, size.begin());
    return has(size, 0U) ? 1 : static_cast<std::uint64_t>(product(count_groups(launch_.global, size)));
  }

  PartCheck check_groups(std::optional<std::uint64_t> count, double seconds) {
    sample_ = {count.value_or(0), order_.seed};
    PartCheck part(checker_, subject_, variant_,
                   {count ? std::optional(sample_) : std::nullopt, compared_memory(!count), effort_.at_most(seconds)});
    const CheckReport& report = part.report();
    if (report.is_whole() && report.groups_checked > 0) {
      known_.group_size = report.group_size;
      known_.seconds_per_work_item =
          report.group_seconds / (static_cast<double>(report.groups_checked) * product(report.group_size));
    }
    return part;
  }

  PartCheck check_as_much_as_allowed() {
    constexpr double kFewWorkItems = 1024;
    constexpr double kPatience = 4;
    constexpr double kLeastSeconds = 2;
    if (!known_.seconds_per_work_item) {
      const bool is_small = work_item_count(launch_) <= kFewWorkItems;
      PartCheck probe = check_groups(is_small ? std::nullopt : std::optional(kProbedGroups), kMostSecondsForFewGroups);
      // Groups that wait for each other can be checked only together.
      const bool may_need_all = !is_small && !probe.report().is_whole() &&
                                probe.report().unchecked->obstacle == Obstacle::unsupported &&
                                probe.report().groups_checked > 0;
      if (may_need_all) return check_groups(std::nullopt, kLeastSeconds);
      if (is_small || !probe.report().is_whole()) return probe;
    }
    const std::uint64_t groups = group_count();
    const double seconds_per_group =
        known_.seconds_per_work_item.value_or(0) * work_item_count(launch_) / static_cast<double>(groups);
    const std::optional<std::uint64_t> count =
        effort_.groups_to_sample(groups, seconds_per_group, order_.earlier_launches);
    if (count.value_or(groups) <= kProbedGroups) return check_groups(count, kMostSecondsForFewGroups);
    PartCheck part = check_groups(
        count, kLeastSeconds + kPatience * seconds_per_group * static_cast<double>(count.value_or(groups)));
    // The time of a work-group may depend on its data.
    const bool was_too_slow = !part.report().is_whole() && part.report().unchecked->obstacle == Obstacle::out_of_time;
    if (!was_too_slow) return part;
    more_findings_ = part.report().findings;
    return check_groups(kProbedGroups, kMostSecondsForFewGroups);
  }

  /// With the tolerances that hold now.
  Variant tolerant(Variant variant) const {
    for (ExpectedMemory& part : variant.expected.memory) part.tolerance = order_.tolerance;
    if (order_.tolerance.is_exact()) known_.rounding.allow_in(variant);
    return variant;
  }

  bool agrees(const PartCheck::Values& values) const {
    return !judged_against(tolerant(values.variant), values.observed)->failed();
  }

  PartCheck::Values values_of(const PartCheck& part) const {
    PartCheck::Values values = part.values_against(observed_, variant_.expected.printed_lines);
    if (shows_fault(part.report()) && !agrees(values)) part.excuse_spoiled_lanes(values);
    return values;
  }

  std::optional<Difference> worst_in(const PartCheck& part, const PartCheck::Values& values) const {
    std::optional<Difference> worst = worst_difference(tolerant(values.variant), values.observed.outputs);
    if (worst) worst->lane = part.place_of(worst->memory, worst->lane);
    return worst;
  }

  /// Nothing when OpenCL allows the values, whose rounding is then learnt.
  std::optional<Lead> assess(const PartCheck& part, const PartCheck::Values& values) {
    Lead lead{.difference = worst_in(part, values), .is_outside = true};
    if (!order_.tolerance.is_exact()) return lead;
    const Assessment assessment = part.assess(values);
    lead.is_outside = assessment.standing() == Standing::outside;
    lead.if_allowed.learn(values.variant, values.observed.outputs);
    if (!assessment.is_explained()) return lead;
    known_.rounding.learn(lead.if_allowed);
    return std::nullopt;
  }

  std::optional<Writer> writer_of(const std::optional<Difference>& difference) const {
    if (!difference || !result_.report().is_whole()) return std::nullopt;
    return find_writer(checker_, subject_, variant_, result_.report(), *difference, sample_);
  }

  /// Of a long check, only the groups with the worst differences are judged. Their rounding then covers the others.
  std::optional<Lead> find_lead(const PartCheck& part) {
    constexpr int kMostGroupsJudged = 4;
    const PartCheck::Values values = values_of(part);
    const bool is_quick = part.report().group_seconds <= kQuickCheckSeconds;
    for (int judged = 0; !is_quick && judged < kMostGroupsJudged && !agrees(values); ++judged) {
      const std::optional<Writer> writer = writer_of(worst_in(part, values));
      if (!writer) break;
      const PartCheck::Values of_group = values_of(writer->check);
      if (agrees(of_group)) break;
      if (std::optional<Lead> lead = assess(writer->check, of_group)) {
        lead->group = writer->group;
        return lead;
      }
    }
    if (agrees(values)) return std::nullopt;
    std::optional<Lead> lead = assess(part, values);
    if (!lead || (is_quick && part.covers_all_groups())) return lead;
    if (const std::optional<Writer> writer = writer_of(lead->difference)) lead->group = writer->group;
    return lead;
  }

  void screen_if_due() {
    const std::vector<Finding>& findings = result_.report().findings;
    if (std::ranges::any_of(findings, is_dangerous, &Finding::rule)) return;
    std::unique_lock lock(order_.experience->mutex);
    auto& sizes = order_.experience->known.screened_sizes;
    const bool is_first = sizes.empty();
    const bool is_new = sizes.emplace(launch_.global, launch_.local).second;
    lock.unlock();
    // Without a screen, nothing would be known of this launch's values.
    const bool is_needed = order_.always_screens || (result_.report().is_whole() && !result_.has_compared_values);
    if (!is_new && !is_needed) return;
    for (std::optional<std::size_t> next = 0; next;) {
      const double seconds = is_needed ? effort_.at_most(kDefaultTimeoutSeconds) : effort_.seconds_for_screen(is_first);
      if (seconds <= 0) return;
      const std::optional<Screen::Result> other = screen_
                                                      .submit([&](Screen& screen) {
                                                        const Deadline start = Clock::now();
                                                        std::optional<Screen::Result> result =
                                                            screen.run(subject_, order_.device, *next, seconds);
                                                        effort_.spend_on_screen(-seconds_until(start));
                                                        return result;
                                                      })
                                                      .get();
      if (!other) return;
      next = is_settled_by(*other) ? std::nullopt : std::optional(other->next);
    }
  }

  /// False when another opinion is wanted: the screen's own errors may hide those of the device under test.
  bool is_settled_by(const Screen::Result& other) {
    std::optional<Difference> worst = worst_difference(tolerant(variant_), other.outputs);
    const std::optional<Writer> writer = writer_of(worst);
    if (worst && !writer && worst->is_gross()) {
      std::swap(worst->expected, worst->actual);
      if (!result_.lead) result_.lead = Lead{.difference = worst, .screen = other.device};
      return false;
    }
    result_.screen = other.words;
    result_.has_compared_values |= result_.report().is_whole();
    result_.lead.reset();
    if (!writer) return true;
    more_findings_.insert(more_findings_.end(), writer->check.report().findings.begin(),
                          writer->check.report().findings.end());
    const PartCheck::Values values = values_of(writer->check);
    if (!agrees(values)) result_.lead = assess(writer->check, values);
    if (result_.lead) result_.lead->group = writer->group;
    return result_.lead || !worst->is_gross();
  }

  Checker& checker_;
  const LaunchOrder& order_;
  const Case& subject_;
  const Variant& variant_;
  const Launch& launch_;
  Effort& effort_;
  OwningThread<Screen>& screen_;
  KernelExperience known_;
  Outputs observed_;
  GroupSample sample_;
  std::vector<Finding> more_findings_;  ///< of the other checks than the widest
  LaunchCheck result_;
};

}  // namespace

LaunchCheck check_launch(Checker& checker, const Case& subject, const LaunchOrder& order, Effort& effort,
                         OwningThread<Screen>& screen) {
  return LaunchChecker(checker, subject, order, effort, screen).check();
}

}  // namespace clrepro

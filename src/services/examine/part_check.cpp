#include "services/examine/part_check.hpp"

#include "core/judge/group_search.hpp"
#include "core/judge/reference_values.hpp"
#include "core/plan/group_sample.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

Blob lanes_at(const Blob& all, Scalar scalar, const ByteRanges& lanes) {
  const std::size_t width = size_of(scalar);
  if (lanes.size() == 1) return all.slice(lanes[0].start * width, lanes[0].size() * width);
  std::string packed;
  for (const ByteRange& range : lanes) packed += all.view().substr(range.start * width, range.size() * width);
  return Blob(std::move(packed));
}

class WriterSearch {
 public:
  WriterSearch(Checker& checker, const Case& subject, const Variant& variant, const CheckReport& seen,
               const Difference& lane)
      : checker_(checker),
        subject_(subject),
        variant_(variant),
        lane_(lane),
        groups_(count_groups(launch_in(variant.steps).global, seen.group_size)) {}

  std::optional<Writer> search(const GroupSample& sample) {
    constexpr std::uint64_t kMostTries = 32;
    // Groups at an edge often write less than the others, and those in the middle may have nothing to do.
    for (const Triple& base : {Triple{groups_[0] / 2, groups_[1] / 2, groups_[2] / 2}, Triple{}}) {
      for (const Triple& group : likely_writers(lane_.lane, pattern_at(base), groups_)) {
        if (auto writer = confirm(group)) return writer;
      }
    }
    for (const std::uint64_t id : sampled_groups({std::min(sample.count, kMostTries), sample.seed}, groups_)) {
      if (auto writer = confirm({id % groups_[0], id / groups_[0] % groups_[1], id / groups_[0] / groups_[1]}))
        return writer;
    }
    return std::nullopt;
  }

 private:
  PartCheck check(const Triple& group) const {
    return {checker_, subject_, variant_, {GroupSample{.named = {group}}, {{lane_.memory}}}};
  }

  ByteRanges lanes_written_by(const Triple& group) const {
    const PartCheck checked = check(group);
    return checked.report().is_whole() ? checked.lanes_of(lane_.memory) : ByteRanges();
  }

  WritePattern pattern_at(const Triple& base) const {
    WritePattern pattern{base, lanes_written_by(base)};
    for (std::size_t axis = 0; axis < groups_.size() && !pattern.lanes.empty(); ++axis) {
      if (groups_[axis] == 1) continue;
      const std::int64_t direction = base[axis] == 0 ? 1 : -1;
      Triple neighbour = base;
      neighbour[axis] += static_cast<std::size_t>(direction);
      const ByteRanges lanes = lanes_written_by(neighbour);
      if (!lanes.empty())
        pattern.steps[axis] = direction * static_cast<std::int64_t>(lanes[0].start - pattern.lanes[0].start);
    }
    return pattern;
  }

  std::optional<Writer> confirm(const Triple& group) const {
    PartCheck checked = check(group);
    if (!checked.report().is_whole() ||
        intersection(checked.lanes_of(lane_.memory), {{lane_.lane, lane_.lane + 1}}).empty())
      return std::nullopt;
    return Writer{group, std::move(checked)};
  }

  Checker& checker_;
  const Case& subject_;
  const Variant& variant_;
  const Difference& lane_;
  Triple groups_;
};

}  // namespace

PartCheck::PartCheck(Checker& checker, const Case& subject, const Variant& variant, Scope scope)
    : checker_(&checker), subject_(&subject), variant_(&variant), settings_(checker.settings()) {
  settings_.budget_seconds = scope.seconds;
  settings_.sample = std::move(scope.sample);
  settings_.excerpts = std::move(scope.memory);
  settings_.adds_written_lanes = true;
  run_ = checker.run_with(subject, variant, settings_);
  settings_.adds_written_lanes = false;
  if (covers_all_groups()) settings_.sample.reset();
  for (Excerpt& excerpt : *settings_.excerpts) {
    const MemoryFacts* facts = find_by(report().memory, &MemoryFacts::name, excerpt.memory);
    excerpt.lanes = facts != nullptr ? facts->excerpt : ByteRanges();
  }
}

const ByteRanges& PartCheck::lanes_of(const std::string& memory) const {
  return find_by(*settings_.excerpts, &Excerpt::memory, memory)->lanes;
}

bool PartCheck::has_lanes() const {
  return std::ranges::any_of(*settings_.excerpts, [](const Excerpt& excerpt) { return !excerpt.lanes.empty(); });
}

std::size_t PartCheck::place_of(const std::string& memory, std::size_t lane) const {
  for (const ByteRange& range : lanes_of(memory)) {
    if (lane < range.size()) return range.start + lane;
    lane -= range.size();
  }
  throw std::out_of_range("a lane is outside its excerpt");
}

PartCheck::Values PartCheck::values_against(const Outputs& outputs, const std::optional<Strings>& printed) const {
  Values values;
  for (const auto& [name, lanes] : *settings_.excerpts) {
    if (lanes.empty()) continue;
    const Scalar scalar = memory_named(variant_->memory, name).type.scalar;
    values.variant.memory.push_back({name, {scalar}, total_size(lanes)});
    values.variant.expected.memory.push_back({name, 0, total_size(lanes), ListedValues{run_.outputs.at(name)}});
    values.observed.outputs[name] = lanes_at(outputs.at(name), scalar, lanes);
  }
  if (!printed || !covers_all_groups()) return values;
  values.variant.expected.printed_lines = split_lines(run_.printed);
  for (const std::string& line : *printed) values.observed.printed += line + "\n";
  return values;
}

void PartCheck::excuse_spoiled_lanes(Values& values) const {
  CheckerSettings settings = settings_;
  settings.marks_open = true;
  const Run marked = checker_->run_with(*subject_, *variant_, settings);
  const OpenValues& open = marked.check->open;
  if (!marked.check->is_whole() || open.decision != 0) return;
  for (const MemoryFacts& facts : marked.check->memory) {
    if (facts.open.empty()) continue;
    const std::size_t width = size_of(memory_named(variant_->memory, facts.name).type.scalar);
    std::string lanes = values.observed.outputs.at(facts.name).text();
    for (std::size_t lane = 0; lane < facts.open.size(); ++lane) {
      const std::size_t mark = static_cast<OpenMark>(facts.open[lane]);
      const bool is_by_fault = mark != 0 && mark <= open.causes.size() && !open.causes[mark - 1].use;
      if (is_by_fault)
        lanes.replace(lane * width, width, run_.outputs.at(facts.name).view().substr(lane * width, width));
    }
    values.observed.outputs[facts.name] = Blob(std::move(lanes));
  }
}

Assessment PartCheck::assess(const Values& values) const {
  constexpr double kMostSeconds = 20;
  return assess_values(values.variant, judged_against(values.variant, values.observed).value(), run_, settings_,
                       checker_->runs_until(deadline_in(kMostSeconds), *subject_, *variant_));
}

std::optional<Writer> find_writer(Checker& checker, const Case& subject, const Variant& variant,
                                  const CheckReport& seen, const Difference& lane, const GroupSample& sample) {
  if (seen.groups_communicate) return std::nullopt;
  return WriterSearch(checker, subject, variant, seen, lane).search(sample);
}

}  // namespace clrepro

#pragma once

#include "core/judge/differences.hpp"
#include "services/examine/checker.hpp"

namespace clrepro {

/// A sample of this size shows how long a work-group takes.
constexpr std::uint64_t kProbedGroups = 3;

/// A check of all work-groups of a variant or of a sample, which reads back only the lanes that they wrote. Work-groups
/// are independent unless they race or use atomics, so a device must give the same in those lanes. Its cost follows
/// what the groups do, and not the size of the memory. The checker and the case must outlive it.
class PartCheck {
 public:
  struct Scope {
    std::optional<GroupSample> sample;
    std::vector<Excerpt> memory;  ///< to compare; with lanes that count even if the checker does not write them
    double seconds = 0;           ///< 0: as for any check
  };
  /// The checker's and a device's values in those lanes alone, as a small variant and its outputs.
  struct Values {
    Variant variant;
    Run observed;
  };

  PartCheck(Checker& checker, const Case& subject, const Variant& variant, Scope scope);

  const Run& run() const { return run_; }
  const CheckReport& report() const { return *run_.check; }
  bool covers_all_groups() const { return report().is_whole() && report().groups_checked == report().groups_total; }
  // The rest needs a report that is whole.

  const ByteRanges& lanes_of(const std::string& memory) const;
  bool has_lanes() const;
  /// Where a lane of the Values is in its memory.
  std::size_t place_of(const std::string& memory, std::size_t lane) const;
  /// `outputs` hold all of each memory. Printed lines count only if all work-groups ran.
  Values values_against(const Outputs& outputs, const std::optional<Strings>& printed) const;
  /// Gives the checker's value to each observed lane that a fault of the kernel spoils. That is not known of a fault
  /// that may spoil anything, and nothing changes then.
  void excuse_spoiled_lanes(Values& values) const;
  /// Whether OpenCL allows the observed values, whatever faults the kernel has.
  Assessment assess(const Values& values) const;

 private:
  Checker* checker_;
  const Case* subject_;
  const Variant* variant_;
  CheckerSettings settings_;  ///< they give the same groups and lanes again
  Run run_;
};

/// A check of one work-group that writes a lane.
struct Writer {
  Triple group{};
  PartCheck check;
};

/// In a variant with one launch. `seen` is the report of any check of it. It follows the pattern in which neighbouring
/// groups write, and then tries those of `sample`. Nothing when the lane's place depends on data, or on an atomic.
std::optional<Writer> find_writer(Checker& checker, const Case& subject, const Variant& variant,
                                  const CheckReport& seen, const Difference& lane, const GroupSample& sample = {});

}  // namespace clrepro

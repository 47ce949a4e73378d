#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engines/reduce/reduction.hpp"
#include "services/bundle/packing.hpp"

namespace clrepro {

/// Runs the application with one change, and says whether that cured it.
using ApplicationTrial = std::function<OnApplication(const Change& change)>;

struct ReportSettings {
  Bundle original;  ///< that the case came in; its runs are kept unless the case is reduced
  std::optional<std::size_t> jobs;
  Deadline deadline = Deadline::max();
  bool always_post = false;  ///< also when the driver is not at fault
  bool reduces = true;
  ApplicationTrial try_on_application;  ///< may be empty
  /// Of the application that the case came from. They are the verdict, unless the case outweighs them.
  std::vector<Finding> host_findings;
  bool is_hosts_case = false;  ///< it shows one of those, so it is not examined
  /// Told of each stage as it starts.
  std::function<void(const std::string&)> on_stage;
};

enum class ReportEnd { finished, budget, interrupted, device_lost };
constexpr std::array<std::string_view, 4> kReportEndNames{"finished", "budget", "interrupted", "device-lost"};

struct Written {
  Packed bundle;
  fs::path post;
  std::optional<Extent> reduced_from;  ///< none when the case was packed whole
  Extent extent;
  Strings own_data;
};

/// What was seen of an application.
struct ApplicationFacts {
  std::uint64_t launch = 0;  ///< the one that the verdict is about; 0 for none
  std::string coverage;      ///< how many launches were compared, in sentences
  ExitStatus status;
  bool timed_out = false;
  std::string ending;  ///< the last two in words; empty for a status of 0
  std::size_t runs = 1;
};

struct Report {
  Run run;  ///< of the case as it was given. Its triage is always there, and its lines are those of that case
  std::string kernel;  ///< the one that fails; empty when that is not known
  ReportEnd end = ReportEnd::finished;
  std::optional<Written> written;
  VersionTable versions;  ///< without rows when no other version of the driver has been added
  Strings notes;
  std::optional<ApplicationFacts> application;
};

/// The verdict on an application with these mistakes, of which there is at least one.
Triage host_bug(std::vector<Finding> findings);

/// The post goes beside the bundle.
fs::path post_path(const fs::path& bundle);
/// Throws now for what would fail, or be overwritten, after the long work.
void check_report_output(const fs::path& bundle);

/// Triages the examined run, looks for workarounds, reduces the case if the fault is the driver's, and writes the
/// bundle and the post. If the run has failed, Ctrl-C ends in a result too; the caller then passes the interrupt on.
Report report_case(Examination examination, const fs::path& output, const Templates& templates,
                   const ReportSettings& settings);

/// Whether a case's own verdict stands, although its application has errors in host code. A wrong value that shows
/// outside the application does not come from those, even when its cause is not known.
bool outweighs_host_errors(Blame verdict, Outcome outcome);

}  // namespace clrepro

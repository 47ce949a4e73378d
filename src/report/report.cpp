#include "report/report.hpp"

#include "report/case_view.hpp"

namespace clrepro {

std::string render_report(const Templates& templates, const Case& subject, const std::vector<Run>& runs,
                          const ReportOptions& options) {
  Json view = case_view(subject, runs, {});
  view.update({{"bundle", options.bundle_name}, {"whole", !options.results_only}});
  return templates.render(options.format == ReportFormat::text ? "report.txt" : "report.md", view, options.colour);
}

}  // namespace clrepro

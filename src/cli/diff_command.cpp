#include "cli/commands.hpp"
#include "report/run_view.hpp"
#include "result/run_json.hpp"
#include "result/wording.hpp"
#include "workflows/diff.hpp"

namespace clrepro {
namespace {

struct DiffOptions {
  std::string left;
  std::string right;
};

Json difference_json(const BundleDifference& difference) {
  Json document{{"case_files", difference.case_files}, {"runs", Json::array()}, {"environment", Json::array()}};
  const auto side = [](const Run* run) { return run == nullptr ? Json() : run_to_json(*run); };
  for (const RunDifference& run : difference.runs) {
    document["runs"].push_back(
        {{"variant", run.variant}, {"a", side(run.left)}, {"b", side(run.right)}, {"outputs", run.outputs}});
  }
  for (const EnvironmentComparison& pair : difference.environments) {
    for (const EnvironmentDifference& one : pair.differences) {
      document["environment"].push_back(
          {{"section", one.section}, {"name", one.name}, {"a", one.left}, {"b", one.right}});
    }
  }
  document["same"] = difference.case_files.empty() && difference.runs.empty() && difference.environments.empty();
  return document;
}

Json difference_view(const BundleDifference& difference, const DiffOptions& options) {
  Json blocks = Json::array();
  if (!difference.case_files.empty())
    blocks.push_back(block_view("Files of the case that differ", join(difference.case_files, "\n"), SIZE_MAX));
  const auto side = [](const std::string& name, const Run* run) {
    if (run == nullptr) return name + ": not run";
    return fmt::format("{}: {} on {}, {}\n  {}", name, name_of(run->outcome), describe(run->device),
                       describe_rate(*run), describe(*run));
  };
  for (const RunDifference& run : difference.runs) {
    const std::string text =
        join({side(options.left, run.left), side(options.right, run.right), join(run.outputs, "\n")}, "\n");
    blocks.push_back(block_view("Variant " + run.variant, text, SIZE_MAX));
  }
  for (const EnvironmentComparison& pair : difference.environments) {
    blocks.push_back(
        block_view("Environment", differences_text(pair.differences, options.left, options.right, SIZE_MAX), SIZE_MAX));
  }
  return {{"blocks", blocks}, {"same", blocks.empty()}};
}

int diff_two(Console& console, const DiffOptions& options) {
  const Bundle left = read_case_or_bundle(options.left);
  const Bundle right = read_case_or_bundle(options.right);
  const BundleDifference difference = diff_bundles(left, right);
  if (console.json) {
    console.print_json(difference_json(difference));
  } else {
    console.print_template("diff.txt", difference_view(difference, options));
  }
  return kExitPassed;
}

}  // namespace

void add_diff_command(CLI::App& app, Console& console) {
  const auto options = std::make_shared<DiffOptions>();
  CLI::App& command =
      add_command(app, console, "diff", "Say what differs between two bundles' cases, results and environments",
                  {"clrepro diff works.zip fails.zip"}, [&console, options] { return diff_two(console, *options); });
  command.add_option("A", options->left, "A bundle")->required()->type_name("");
  command.add_option("B", options->right, "Another")->required()->type_name("");
}

}  // namespace clrepro

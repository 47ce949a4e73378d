#include "cli/commands.hpp"
#include "commands/triage/investigation.hpp"
#include "format/run_json.hpp"
#include "judge/wording.hpp"
#include "util/error.hpp"
#include "util/table.hpp"

namespace clrepro {
namespace {

struct TriageOptions {
  std::string path;
  RunSettings settings;
  References references;
};

int triage_case(Console& console, TriageOptions& options) {
  Case subject = read_to_run(console, options.path, options.settings.runner).subject;
  const std::vector<const Variant*> variants = chosen_variants(subject, options.settings.variants);
  Session session(options.settings);
  if (session.devices().size() != 1)
    fail("triage takes one suspect; name the others with --reference or --reference-icd");
  std::vector<Run> runs;
  for (const Variant* variant : variants) {
    if (first_failure(runs) == nullptr) runs.push_back(session.run(subject, *variant, options.settings.options).at(0));
  }
  const Run& run = triage_runs(subject, runs, session, options.references, options.settings);
  if (console.json) {
    Json document = triage_to_json(run.triage.value());
    document["variant"] = run.variant;
    document.update(runs_json(runs));
    console.print_json(document);
  } else {
    console.print_template("triage.txt", {{"verdict", name_of(run.triage->verdict)},
                                          {"reason", run.triage->reason},
                                          {"variant", run.variant},
                                          {"device", describe(run.device)},
                                          {"grounds", indent(describe_grounds(*run.triage), "  ")}});
  }
  return kExitPassed;
}

}  // namespace

void add_triage_command(CLI::App& app, Console& console) {
  const auto options = std::make_shared<TriageOptions>();
  CLI::App& command =
      add_command(app, console, "triage", "Say whose bug it likely is, with the evidence",
                  {"clrepro triage my-case", "clrepro triage bug.zip --icd build/libdriver.so --reference pocl"},
                  [&console, options] { return triage_case(console, *options); });
  command.add_option("CASE", options->path, "A case's folder, or a bundle")->required()->type_name("");
  add_run_options(command, console, options->settings);
  command
      .add_option("--reference", options->references.devices,
                  "A device to compare with; repeatable. By default, all at hand")
      ->allow_extra_args(false)
      ->type_name("DEVICE");
  command.add_option("--reference-icd", options->references.icds, "A driver to compare with; repeatable")
      ->allow_extra_args(false)
      ->type_name("PATH");
}

}  // namespace clrepro

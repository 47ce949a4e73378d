#include "bundle/attachments.hpp"
#include "bundle/standalone_record.hpp"
#include "cli/commands.hpp"
#include "commands/compile/compile.hpp"
#include "commands/pack/scrub.hpp"
#include "commands/triage/investigation.hpp"
#include "format/run_json.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

struct PackOptions {
  std::string path;
  std::string output;
  RunSettings settings;
  ReportFormat format = ReportFormat::text;
  Strings attachments;
  bool keep_private = false;
  bool no_run = false;
  Strings records;
  bool scrub = false;
  bool triage = false;
  References references;
  Strings targets;
};

/// What `pack` has to tell besides the report: as sentences, and as keys of `--json`.
struct PackNotes {
  Strings sentences;
  Json keys = Json::object();
};

void scrub_and_run(Bundle& bundle, Session& session, const PackOptions& options, PackNotes& notes) {
  std::optional<Session> reference;
  if (!options.references.devices.empty() || !options.references.icds.empty()) {
    RunSettings settings = options.settings;
    settings.devices = options.references.devices;
    settings.icds = options.references.icds;
    settings.api.reset();
    if (reference.emplace(settings).devices().size() != 1) fail("--reference: name one device");
  }
  Scrubbed scrubbed = scrub_case(bundle.subject, session, reference ? &*reference : nullptr, options.settings);
  bundle = {std::move(scrubbed.subject), std::move(scrubbed.runs)};
  notes.keys["scrub"] = {{"replaced", scrubbed.replaced}, {"still_yours", scrubbed.still_own}};
  notes.sentences.push_back("Scrubbed:\n  - " + join(scrubbed.replaced, "\n  - "));
  notes.sentences.push_back("Still yours:\n  - " + join(scrubbed.still_own, "\n  - "));
}

void add_runs(Bundle& bundle, const PackOptions& options, PackNotes& notes) {
  for (const std::string& record : options.records) {
    for (Run& run : read_standalone_record(record, bundle.subject)) bundle.runs.push_back(std::move(run));
  }
  if (!bundle.runs.empty()) return;
  bundle.runs = skipped_runs(bundle.subject, options.settings.variants, "packed without running");
  if (options.no_run) return;
  Session session(options.settings);
  if (options.scrub) {
    scrub_and_run(bundle, session, options, notes);
  } else {
    bundle.runs = session.run_all(bundle.subject);
  }
  if (options.triage) {
    notes.keys["triage"] = triage_to_json(
        triage_runs(bundle.subject, bundle.runs, session, options.references, options.settings).triage.value());
  }
  session.add_environments(bundle.runs);
}

int pack_case(Console& console, const PackOptions& options) {
  const bool names_reference = !options.references.devices.empty() || !options.references.icds.empty();
  if (names_reference && !options.scrub && !options.triage) fail("a reference is of use only with --scrub or --triage");
  const std::vector<Target> targets = parse_targets(options.targets);
  Bundle bundle{read_case_or_bundle(options.path).subject};
  const fs::path output = options.output.empty() ? slug(bundle.subject.name, 60) + ".zip" : options.output;
  check_writable(output);
  if (real_path(output) == real_path(options.path))
    fail("{} would lose its recorded runs; name another file with -o", output.string());
  const Templates templates = console.templates();

  PackNotes notes;
  notes.keys["headers"] = Json::array();
  for (const TakenHeader& header : bundle.subject.taken_headers) {
    notes.keys["headers"].push_back({{"from", header.from}, {"to", header.to}});
    notes.sentences.push_back(fmt::format("Took the header {} in as {}.", header.from, header.to));
  }
  for (const std::string& file : options.attachments) attach_file(bundle.subject, file);
  // A missing compiler shows before the long runs. The compiling comes after them, since scrubbing changes the case.
  std::vector<TargetSession> compilers(targets.begin(), targets.end());
  add_runs(bundle, options, notes);
  for (TargetSession& compiler : compilers) compiler.compile_all(bundle.subject, options.settings, bundle.runs);
  if (!options.settings.options.save_binary) {
    for (Run& run : bundle.runs) run.program_binary = Blob();
  }
  console.progress.show("writing " + output.string());
  const Packed packed = pack_bundle(bundle, output, templates, options.keep_private);

  const bool is_text = options.format == ReportFormat::text;
  if (!console.json) {
    console.print(render_report(templates, bundle.subject, bundle.runs,
                                {options.format, shell_word(output.filename()), is_text, Console::colour()}));
  }
  Json document = runs_json(bundle.runs);
  document.update(announce_bundle(console, packed));
  document.update(notes.keys);
  if (is_text)
    notes.sentences.push_back(
        fmt::format("For a report to paste: clrepro show {} --format markdown (or forum)", shell_word(output)));
  if (console.json) {
    console.print_json(document);
  } else {
    for (const std::string& sentence : notes.sentences) console.note(sentence);
  }
  return kExitPassed;
}

}  // namespace

void add_pack_command(CLI::App& app, Console& console) {
  const auto options = std::make_shared<PackOptions>();
  CLI::App& command = add_command(
      app, console, "pack", "Run a case, and write a bundle that anyone can replay",
      {"clrepro pack my-case -o bug.zip", "clrepro pack my-case -o bug.zip --device all --format markdown > issue.md",
       "clrepro pack my-case -o bug.zip --no-run --attach tombstone_03",
       "clrepro pack my-case -o bug.zip --scrub --device nvidia --reference pocl"},
      [&console, options] { return pack_case(console, *options); });
  const auto add_list = [&](const std::string& name, Strings& values, const std::string& type,
                            const std::string& help) {
    return command.add_option(name, values, help)->allow_extra_args(false)->type_name(type);
  };
  command.add_option("CASE", options->path, "A case's folder, or a bundle")->required()->type_name("");
  command.add_option("-o,--output", options->output, "The bundle to write; by default, the case's name with .zip")
      ->type_name("FILE");
  add_run_options(command, console, options->settings);
  add_format_option(command, options->format);
  add_target_option(command, options->targets, "Also compile for this GPU, and add log and disassembly; repeatable");
  add_binary_option(command, options->settings.options.save_binary);
  add_list("--attach", options->attachments, "FILE", "Add a log, an Android tombstone or any other file; repeatable");
  command.add_flag("--keep-private", options->keep_private, "Keep a tombstone's memory dumps, open files and logs");
  CLI::Option* no_run =
      command.add_flag("--no-run", options->no_run, "Load no driver; the bundle is marked as not run");
  CLI::Option* records = add_list("--record", options->records, "FILE",
                                  "Take the runs from a file that repro.c wrote, and load no driver; repeatable");
  CLI::Option* scrub =
      command.add_flag("--scrub", options->scrub, "Replace input data and strip comments, wherever the failure stays");
  scrub->excludes(no_run)->excludes(records);
  add_list("--reference", options->references.devices, "DEVICE",
           "A device that gives a second opinion, or new expected values");
  add_list("--reference-icd", options->references.icds, "PATH", "The driver of such a device");
  command.add_flag("--triage", options->triage, "Say in the bundle whose bug it likely is")
      ->excludes(no_run)
      ->excludes(records);
}

}  // namespace clrepro

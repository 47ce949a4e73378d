#include "cli/commands.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

struct PackOptions {
  std::string path;
  std::string output;
  RunSettings settings;
  ReportFormat format = ReportFormat::text;
};

int pack_case(Console& console, const PackOptions& options) {
  Bundle bundle{read_case_or_bundle(options.path).subject};
  const fs::path output = options.output.empty() ? slug(bundle.subject.name, 60) + ".zip" : options.output;
  check_writable(output);
  if (real_path(output) == real_path(options.path))
    fail("{} would lose its recorded runs; name another file with -o", output.string());
  const Templates templates = console.templates();
  chosen_variants(bundle.subject, options.settings.variants);

  Session session(options.settings);
  bundle.runs = session.run_all(bundle.subject);
  session.add_environments(bundle.runs);
  console.progress.show("writing " + output.string());
  const Packed packed = pack_bundle(bundle, output, templates);

  const bool is_text = options.format == ReportFormat::text;
  if (!console.json) {
    console.print(render_report(templates, bundle.subject, bundle.runs,
                                {options.format, shell_word(output.filename()), is_text, Console::colour()}));
  }
  Json document = runs_json(bundle.runs);
  document.update(announce_bundle(console, packed));
  document["headers"] = Json::array();
  for (const TakenHeader& header : bundle.subject.taken_headers) {
    document["headers"].push_back({{"from", header.from}, {"to", header.to}});
    if (!console.json) console.note(fmt::format("Took the header {} in as {}.", header.from, header.to));
  }
  if (console.json) {
    console.print_json(document);
  } else if (is_text) {
    console.note(fmt::format("For a report to paste: clrepro show {} --format markdown", shell_word(output)));
  }
  return kExitPassed;
}

}  // namespace

void add_pack_command(CLI::App& app, Console& console) {
  const auto options = std::make_shared<PackOptions>();
  CLI::App& command = add_command(
      app, console, "pack", "Run a case, and write a bundle that anyone can replay",
      {"clrepro pack my-case -o bug.zip", "clrepro pack my-case -o bug.zip --device all --format markdown > issue.md"},
      [&console, options] { return pack_case(console, *options); });
  command.add_option("CASE", options->path, "A case's folder, or a bundle")->required()->type_name("");
  command.add_option("-o,--output", options->output, "The bundle to write; by default, the case's name with .zip")
      ->type_name("FILE");
  add_run_options(command, console, options->settings);
  add_format_option(command, options->format);
}

}  // namespace clrepro

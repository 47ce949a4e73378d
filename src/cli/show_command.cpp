#include "cli/commands.hpp"

#include "commands/inbox/inbox.hpp"
#include "format/versions_json.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

struct ShowOptions {
  Strings paths;
  ReportFormat format = ReportFormat::text;
};

int show_inbox(Console& console, const ShowOptions& options) {
  if (options.format != ReportFormat::text && options.format != ReportFormat::html)
    fail("a list of bundles comes as text, --format html or --json. For a post, name one bundle");
  const Inbox inbox = read_inbox(options.paths, console.limits);
  if (console.json) {
    console.print_json(inbox_json(inbox));
  } else {
    console.print_template(options.format == ReportFormat::html ? "inbox.html" : "inbox.txt", inbox_view(inbox));
  }
  return kExitPassed;
}

int show_bundle(Console& console, const ShowOptions& options) {
  const fs::path first = options.paths[0];
  if (options.paths.size() > 1 || (is_folder(first) && !is_bundle(first) && !is_file(first / "host.json")))
    return show_inbox(console, options);
  const Bundle bundle = read_case_or_bundle(options.paths[0], console.limits, Purpose::viewing);
  if (console.json) {
    Json document{{"case", bundle.subject.name}, {"title", bundle.subject.title}};
    document.update(runs_json(bundle.runs));
    if (!bundle.versions.rows.empty()) document["versions"] = versions_to_json(bundle.versions);
    console.print_json(document);
  } else {
    console.print(render_report(console.templates(), bundle.subject, bundle.runs,
                                {.format = options.format,
                                 .bundle_name = shell_word(real_path(options.paths[0]).filename()),
                                 .colour = Console::colour(),
                                 .lacks_minimal = !bundle.files.contains("standalone/minimal.c"),
                                 .versions = bundle.versions}));
  }
  return kExitPassed;
}

}  // namespace

void add_show_command(CLI::App& app, Console& console) {
  const auto options = std::make_shared<ShowOptions>();
  CLI::App& command = add_command(app, console, "show",
                                  "Print a bundle's report, or list many with their likely duplicates; loads no driver",
                                  {"clrepro show bug.zip", "clrepro show bug.zip --format markdown",
                                   "clrepro show inbox --format html > inbox.html"},
                                  [&console, options] { return show_bundle(console, *options); });
  command
      .add_option("BUNDLE", options->paths,
                  "A bundle, or its unzipped folder. Several, or a folder of them, give a list")
      ->required()
      ->type_name("");
  add_format_option(command, options->format);
}

}  // namespace clrepro

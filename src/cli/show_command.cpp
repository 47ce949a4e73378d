#include "cli/commands.hpp"

namespace clrepro {
namespace {

struct ShowOptions {
  std::string path;
  ReportFormat format = ReportFormat::text;
};

int show_bundle(Console& console, const ShowOptions& options) {
  const Bundle bundle = read_case_or_bundle(options.path, console.limits, Purpose::viewing);
  if (console.json) {
    Json document{{"case", bundle.subject.name}, {"title", bundle.subject.title}};
    document.update(runs_json(bundle.runs));
    console.print_json(document);
  } else {
    console.print(
        render_report(console.templates(), bundle.subject, bundle.runs,
                      {.format = options.format, .bundle_name = shell_word(real_path(options.path).filename()), .colour = Console::colour(), .lacks_minimal = !bundle.files.contains("standalone/minimal.c")}));
  }
  return kExitPassed;
}

}  // namespace

void add_show_command(CLI::App& app, Console& console) {
  const auto options = std::make_shared<ShowOptions>();
  CLI::App& command =
      add_command(app, console, "show", "Check a bundle's hashes and print its report, loading no driver",
                  {"clrepro show bug.zip", "clrepro show bug.zip --format markdown"},
                  [&console, options] { return show_bundle(console, *options); });
  command.add_option("BUNDLE", options->path, "A bundle, or its unzipped folder")->required()->type_name("");
  add_format_option(command, options->format);
}

}  // namespace clrepro

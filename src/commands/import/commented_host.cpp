#include "commands/import/commented_host.hpp"

#include <fmt/format.h>

#include "format/schema_reference.hpp"
#include "source/source_text.hpp"
#include "util/encoding.hpp"
#include "util/table.hpp"

namespace clrepro {
namespace {

std::string on_one_line(const Json& value) {
  if (!value.is_structured()) return compact_json(value);
  Strings parts;
  for (const auto& item : value.items()) {
    parts.push_back((value.is_object() ? on_one_line(item.key()) + ": " : "") + on_one_line(item.value()));
  }
  return value.is_object() ? "{" + join(parts, ", ") + "}" : "[" + join(parts, ", ") + "]";
}

/// One value a line, with the comments in a column.
std::string commented_lines(const std::vector<CommentedValue>& values, std::string_view margin) {
  constexpr std::size_t kLastCommentColumn = 72;
  Strings lines;
  std::size_t column = 0;
  for (const CommentedValue& entry : values) {
    lines.push_back((entry.key.empty() ? "" : on_one_line(entry.key) + ": ") + on_one_line(entry.value) +
                    (&entry == &values.back() ? "" : ","));
    if (lines.back().size() <= kLastCommentColumn) column = std::max(column, lines.back().size());
  }
  std::string text;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const std::string comment = printable_line(values[index].comment);
    text += comment.empty()
                ? fmt::format("{}{}\n", margin, lines[index])
                : fmt::format("{}{:{}}  // {}\n", margin, lines[index], std::max<std::size_t>(column, 1), comment);
  }
  return text;
}

std::string launch_text(const GuessedLaunch& launch) {
  const std::string local = launch.local.empty() ? "" : fmt::format(" \"local\": {},", on_one_line(launch.local));
  return fmt::format("    {{\"kernel\": {}, \"global\": {},{} \"args\": [\n{}    ]}}", on_one_line(launch.kernel),
                     on_one_line(launch.global), local, commented_lines(launch.arguments, "      "));
}

constexpr const char* kHostText = R"({{
  "$schema": {schema},
  "format": 1,
  "title": {title},
  "reported_on": {reported_on},
{more}  "program": {program},

  // "count" is in elements. Memory without "init" starts as the byte 0xCD, so that a missing write shows.
  // "init" is {{"values": [1, 2]}}, {{"fill": 0}}, {{"range": [START, STEP]}}, {{"random": {{}}}} or {{"file": "in.npy"}}.
  "memory": {{
{memory}  }},

  // Steps run in order; with none, the case only builds. A launch without "local" leaves that to the driver.
  "steps": [
{steps}  ],

  // What a correct driver gives goes in expected.json: `clrepro bless` writes it from a device that you trust.
  // A variant is this case with a few values replaced, such as "no-opt": {{"/program/options": "-cl-opt-disable"}}.
  "variants": {{}}
}}
)";

}  // namespace

std::string commented_host(const Case& about, const Program& program, const HostGuess& host) {
  std::string more;
  if (!about.links.empty()) more += fmt::format("  \"links\": {},\n", on_one_line(about.links));
  Json needs;
  if (!host.extensions.empty()) needs["extensions"] = host.extensions;
  if (host.has_images) needs["images"] = true;
  if (!needs.is_null()) more += fmt::format("  \"requires\": {},\n", on_one_line(needs));
  Strings launches;
  for (const GuessedLaunch& launch : host.launches) launches.push_back(launch_text(launch));
  std::string steps = join(launches, ",\n") + (launches.empty() ? "" : "\n");
  for (const std::string& gap : host.missing) {
    steps += indent(join(wrap(printable_line("Missing: " + gap + "."), 110), "\n"), "    // ") + "\n";
  }
  // A draft leaves the name to the default, for which the reader says just what to add.
  Json code{{program.is_il() ? "il" : "source", program.file}, {"options", program.options}};
  if (!about.files.contains(program.file)) code.erase("source");
  const ReportedOn& where = about.reported_on;
  return fmt::format(
      kHostText, fmt::arg("schema", on_one_line(installed_schema("host"))), fmt::arg("title", on_one_line(about.title)),
      fmt::arg("reported_on", on_one_line({{"device", where.device}, {"driver", where.driver}, {"os", where.os}})),
      fmt::arg("more", more), fmt::arg("program", on_one_line(code)),
      fmt::arg("memory", commented_lines(host.memory, "    ")), fmt::arg("steps", steps));
}

HostGuess guess_host(const std::vector<KernelSignature>& kernels, const Sizes& global, const Sizes& local) {
  constexpr std::size_t kMostLaunches = 8;
  constexpr std::size_t kMostParameters = 1024;
  HostGuess host;
  Strings left_out;
  for (const KernelSignature& kernel : kernels) {
    const bool is_stub = kernel.body.size() == 2 && kernels.size() > 1;
    if (is_stub || host.launches.size() == kMostLaunches || kernel.parameters.size() > kMostParameters) {
      left_out.push_back(kernel.name);
    } else {
      guess_launch(kernel, global, local, host);
    }
  }
  if (!host.memory.empty()) host.guesses.emplace_back("the size and content of each memory");
  if (host.launches.size() > 1) host.guesses.emplace_back("that each kernel is launched once, on memory of its own");
  if (!left_out.empty())
    host.guesses.push_back("that these kernels need no launch: " + shorten(join(left_out, ", "), 300));
  return host;
}

std::string needed_options(std::string_view source) {
  const std::string code = strip_comments(source);
  for (const char* mark : {"work_group_reduce_", "work_group_scan_", "work_group_broadcast", "work_group_barrier",
                           "memory_order_", "atomic_fetch_", "get_enqueued_local_size", "_linear_id("}) {
    if (contains(code, mark)) return "-cl-std=CL2.0";
  }
  return "";
}

}  // namespace clrepro

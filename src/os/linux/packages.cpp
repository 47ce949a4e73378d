#include "os/packages.hpp"

#include "os/process.hpp"

namespace clrepro {
namespace {

std::string ask_package_manager(Strings arguments) {
  const auto program = find_program(arguments[0]);
  if (!program) return "";
  arguments[0] = program->string();
  Command command{std::move(arguments)};
  command.variables.emplace("LC_ALL", "C");
  const ProgramResult result = run_program(command, 20);
  return result.status.succeeded() ? last_lines(result.output, 1) : "";
}

/// A conda prefix has one record a package, named NAME-VERSION-BUILD.json, that lists its files.
std::string conda_package(const fs::path& file) {
  for (fs::path prefix = file.parent_path(); prefix.has_relative_path(); prefix = prefix.parent_path()) {
    const std::string listed = '"' + file.lexically_relative(prefix).string() + '"';
    for (const fs::path& record : list_folder(prefix / "conda-meta")) {
      Strings parts = split(record.stem().string(), "-");
      if (record.extension() != ".json" || parts.size() < 3 || !contains(read_text_if_any(record), listed)) continue;
      const std::string version = parts[parts.size() - 2] + " " + parts.back();
      parts.resize(parts.size() - 2);
      return join(parts, "-") + " " + version;
    }
  }
  return "";
}

std::string dpkg_package(const fs::path& file) {
  std::string owner = ask_package_manager({"dpkg-query", "-S", file.string()});
  // With a merged /usr, the package may list the file under /lib.
  if (owner.empty() && file.string().starts_with("/usr/lib")) {
    owner = ask_package_manager({"dpkg-query", "-S", file.string().substr(4)});
  }
  if (owner.empty()) return "";
  const std::string package = owner.substr(0, std::min(owner.find(": "), owner.find(',')));
  return ask_package_manager({"dpkg-query", "-W", "-f", "${Package} ${Version}\n", package});
}

}  // namespace

std::string owning_package(const fs::path& file) {
  if (!file.is_absolute()) return "";
  if (const auto found = conda_package(file); !found.empty()) return found + " (conda)";
  if (const auto found = dpkg_package(file); !found.empty()) return found + " (dpkg)";
  const auto rpm = ask_package_manager({"rpm", "-qf", "--queryformat", "%{NAME} %{VERSION}-%{RELEASE}\n", file});
  if (!rpm.empty()) return rpm + " (rpm)";
  const Strings pacman = split(ask_package_manager({"pacman", "-Qo", file}));  // FILE is owned by NAME VERSION
  return pacman.size() < 2 ? "" : pacman[pacman.size() - 2] + " " + pacman.back() + " (pacman)";
}

}  // namespace clrepro

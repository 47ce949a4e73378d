#include "commands/drivers.hpp"

#include <fmt/format.h>

#include "commands/shared/answers.hpp"
#include "core/judge/wording.hpp"
#include "services/device/checker_device.hpp"
#include "services/device/discovery.hpp"
#include "services/device/install/driver_changes.hpp"
#include "services/device/survey.hpp"
#include "services/render/run_view.hpp"
#include "services/runner/runner.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

Json added_driver_json(const AddedDriver& driver) {
  return {{"name", driver.name.text()},
          {"family", driver.name.family},
          {"version", driver.name.version},
          {"source", driver.is_own_build() ? "own" : "conda-forge"},
          {"path", driver.path},
          {"missing", driver.is_missing()}};
}

Json checker_tools_json(const CheckerTools& tools) {
  return {{"name", kCheckerName}, {"llvm", tools.llvm_version}, {"path", tools.folder.string()}};
}

int add_checker(Console& console) {
  const Json document = checker_tools_json(install_checker_tools(change_listener(console)));
  console.progress.show("trying the checker");
  const Case trivial = control_case();
  const Run run = Runner({.sandbox = Sandbox::none()}).run(trivial, trivial.variants[0], checker_device(), {});
  if (run.outcome != Outcome::pass)
    fail<CannotRunError>("clang and LLVM were added, but the checker does not work yet: {}", describe(run));
  if (console.json) {
    console.print_json(document);
  } else {
    console.print_template("drivers.txt", {{"checker", document}});
  }
  return kExitPassed;
}

}  // namespace

int list_added(Console& console) {
  Json list = Json::array();
  std::vector<Strings> rows{{"name", "from", "path"}};
  for (const AddedDriver& driver : added_drivers()) {
    list.push_back(added_driver_json(driver));
    rows.push_back({driver.name.text(), driver.is_own_build() ? "your build" : "conda-forge",
                    driver.is_missing() ? driver.path + " (missing)" : driver.path});
  }
  const auto tools = added_checker_tools();
  if (tools) rows.push_back({kCheckerName, "conda-forge", tools->folder.string()});
  if (console.json) {
    console.print_json({{"folder", added_drivers_folder().string()},
                        {"drivers", list},
                        {"checker", tools ? checker_tools_json(*tools) : Json()}});
  } else {
    console.print_template("drivers.txt", {{"table", rows.size() == 1 ? "" : table_text(rows)}});
  }
  return kExitPassed;
}

int add_one(Console& console, const DriversOptions& options) {
  if (options.name == kCheckerName && options.path.empty()) return add_checker(console);
  const AddedDriver driver = options.path.empty() ? install_drivers({options.name}, change_listener(console)).at(0)
                                                  : add_own_build(options.name, options.path);
  const std::string name = driver.name.text();
  console.progress.show("loading " + name);
  const Survey survey = Runner({.sandbox = Sandbox::none()}).survey(find_drivers({driver.path}));
  if (survey.devices.empty() && !survey.problems.empty())
    console.warn(fmt::format("{} gives no device here: {}", name, survey.problems[0].reason));
  Json document = added_driver_json(driver);
  document["devices"] = Json::array();
  for (const Device& device : survey.devices) document["devices"].push_back(describe(device.identity));
  if (console.json) {
    console.print_json(document);
  } else {
    console.print_template("drivers.txt", {{"added", document}});
  }
  return kExitPassed;
}

int remove_some(Console& console, const DriversOptions& options) {
  const Removal removal = remove_added(options.names);
  Json removed = Json::array();
  for (const AddedDriver& driver : removal.drivers) removed.push_back(added_driver_json(driver));
  if (removal.checker) removed.push_back(checker_tools_json(*removal.checker));
  if (console.json) console.print_json({{"removed", removed}});
  if (!console.json) console.note(fmt::format("Removed {}.", join(options.names, ", ")));
  return kExitPassed;
}

}  // namespace clrepro

#include "cli/commands.hpp"
#include "report/run_view.hpp"
#include "result/run_json.hpp"

namespace clrepro {
namespace {

struct DevicesOptions {
  Strings icds;
  double timeout_seconds = kDefaultListingSeconds;
};

Json survey_json(const Survey& survey) {
  Json document{{"devices", Json::array()}, {"problems", Json::array()}};
  for (const Device& device : survey.devices) {
    Json entry{{"number", document["devices"].size()}};
    entry.update(device_to_json(device.identity));
    entry.update({{"icd", device.driver.origin},
                  {"platform_properties", properties_to_json(device.platform)},
                  {"properties", properties_to_json(device.properties)}});
    document["devices"].push_back(std::move(entry));
  }
  for (const DriverProblem& problem : survey.problems) {
    Json entry{{"icd", problem.driver.origin}, {"library", problem.driver.library}, {"reason", problem.reason}};
    if (problem.failure)
      entry.update(
          {{"outcome", name_of(problem.failure->outcome)}, {"failure", run_to_json(*problem.failure)["failure"]}});
    document["problems"].push_back(std::move(entry));
  }
  return document;
}

Json survey_view(const Survey& survey) {
  std::vector<Strings> rows{{"#", "type", "device", "platform", "driver", "library"}};
  for (const Device& device : survey.devices) {
    const DeviceIdentity& identity = device.identity;
    rows.push_back({std::to_string(rows.size() - 1), identity.type, identity.name, identity.platform,
                    identity.driver_version, fs::path(identity.library).filename()});
  }
  Json view{{"table", survey.devices.empty() ? "" : table_text(rows)}, {"problems", Json::array()}};
  for (const DriverProblem& problem : survey.problems) {
    view["problems"].push_back(
        {{"origin", problem.driver.origin},
         {"reason", problem.reason},
         {"blocks", problem.failure ? run_view(*problem.failure, 2000)["blocks"] : Json::array()}});
  }
  return view;
}

int list_devices(Console& console, const DevicesOptions& options) {
  console.progress.show("loading the drivers");
  const Survey survey = Runner().survey(find_drivers(options.icds), options.timeout_seconds);
  if (console.json) {
    console.print_json(survey_json(survey));
  } else {
    console.print_template("devices.txt", survey_view(survey));
  }
  return survey.devices.empty() ? kExitCannotRun : kExitPassed;
}

}  // namespace

void add_devices_command(CLI::App& app, Console& console) {
  const auto options = std::make_shared<DevicesOptions>();
  CLI::App& command =
      add_command(app, console, "devices", "List every device, and every driver that gives none, with the reason",
                  {"clrepro devices", "clrepro devices --icd build/libdriver.so --json"},
                  [&console, options] { return list_devices(console, *options); });
  command.add_option("--icd", options->icds, "List this driver, not the installed ones; repeatable")
      ->allow_extra_args(false)
      ->type_name("PATH");
  command.add_option("--timeout", options->timeout_seconds, "The time that a driver has to answer")
      ->check(positive_number())
      ->type_name("SECONDS");
}

}  // namespace clrepro

#include "cli/driver_options.hpp"

namespace clrepro {

void add_driver_option(CLI::App& command, Strings& icds) {
  const auto add_paths = [&icds](const Strings& names) {
    for (const std::string& name : names) icds.push_back(added_driver_named(name).usable_path());
  };
  command
      .add_option_function<Strings>("--driver", add_paths,
                                    "As --icd, for a driver from `clrepro drivers list`; repeatable")
      ->allow_extra_args(false)
      ->type_name("NAME");
}

ChangeListener change_listener(Console& console) {
  return {[&console](const std::string& text) { console.note(text); },
          [&console](const std::string& activity) { console.progress.show(activity); }};
}

}  // namespace clrepro

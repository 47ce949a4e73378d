#pragma once

#include "cli/command.hpp"

namespace clrepro {

void add_devices_command(CLI::App& app, Console& console);
void add_run_command(CLI::App& app, Console& console);
void add_pack_command(CLI::App& app, Console& console);
void add_replay_command(CLI::App& app, Console& console);
void add_show_command(CLI::App& app, Console& console);
void add_diff_command(CLI::App& app, Console& console);
void add_compile_command(CLI::App& app, Console& console);
void add_triage_command(CLI::App& app, Console& console);
void add_reduce_command(CLI::App& app, Console& console);
void add_capture_command(CLI::App& app, Console& console);
void add_new_command(CLI::App& app, Console& console);
void add_bless_command(CLI::App& app, Console& console);
void add_import_command(CLI::App& app, Console& console);
void add_regress_command(CLI::App& app, Console& console);
void add_merge_command(CLI::App& app, Console& console);

struct CommandEntry {
  std::string_view name;
  void (*add)(CLI::App& app, Console& console);
};

/// In the order of `--help`.
inline constexpr auto kCommands = std::to_array<CommandEntry>({{"devices", add_devices_command},
                                                               {"run", add_run_command},
                                                               {"pack", add_pack_command},
                                                               {"replay", add_replay_command},
                                                               {"show", add_show_command},
                                                               {"diff", add_diff_command},
                                                               {"compile", add_compile_command},
                                                               {"triage", add_triage_command},
                                                               {"reduce", add_reduce_command},
                                                               {"capture", add_capture_command},
                                                               {"new", add_new_command},
                                                               {"import", add_import_command},
                                                               {"bless", add_bless_command},
                                                               {"regress", add_regress_command},
                                                               {"merge", add_merge_command}});

}  // namespace clrepro

#include "os/linux/spawn.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include <csignal>

#include "os/descriptor.hpp"

namespace clrepro {
namespace {

std::vector<char*> null_ended(Strings& strings) {
  std::vector<char*> pointers;
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

posix_spawnattr_t attributes_for(Placement placement) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  if (placement == Placement::own_group) {
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
  } else {
    // These are the ones that we ignore.
    sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
  }
  posix_spawnattr_setsigdefault(&attributes, &signals);
  return attributes;
}

}  // namespace

int spawn(const Command& command, const Descriptors& descriptors, Placement placement) {
  const bool is_apart = placement == Placement::own_group;
  const int first_unused = descriptors.empty() ? 3 : std::max(3, descriptors.rbegin()->first + 1);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (is_apart) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  // Copies with high numbers, or one dup2 could overwrite the source of the next.
  std::vector<Descriptor> copies;
  for (const auto& [theirs, ours] : descriptors) {
    copies.emplace_back(fcntl(ours, F_DUPFD_CLOEXEC, first_unused));
    posix_spawn_file_actions_adddup2(&actions, copies.back().number(), theirs);
  }
  if (is_apart) posix_spawn_file_actions_addclosefrom_np(&actions, first_unused);
  if (!command.directory.empty()) posix_spawn_file_actions_addchdir_np(&actions, command.directory.c_str());
  posix_spawnattr_t attributes = attributes_for(placement);

  Strings arguments = command.arguments;
  Strings variables;
  for (const auto& [name, value] : command.variables) variables.push_back(join({name, value}, "="));
  pid_t child = 0;
  const auto start = is_apart ? posix_spawn : posix_spawnp;
  const int error = start(&child, arguments.at(0).c_str(), &actions, &attributes, null_ended(arguments).data(),
                          null_ended(variables).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  if (error != 0) fail_with_errno("start " + arguments[0]);
  return child;
}

}  // namespace clrepro

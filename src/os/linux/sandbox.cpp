#include "os/sandbox.hpp"

#include <fcntl.h>
#include <linux/capability.h>
#include <linux/landlock.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include "os/descriptor.hpp"
#include "os/process.hpp"
#include "os/system_call_filter.hpp"

namespace clrepro {
namespace {

// These are newer than some distributions' headers.
constexpr std::uint64_t kLandlockRefer = 1ULL << 13U;     // ABI 2
constexpr std::uint64_t kLandlockTruncate = 1ULL << 14U;  // ABI 3
constexpr std::uint64_t kLandlockScopes = 3;              // ABI 6: abstract sockets, and signals
struct LandlockRuleset {
  std::uint64_t handled_access_fs = 0;
  std::uint64_t handled_access_net = 0;
  std::uint64_t scoped = 0;
};

constexpr std::uint64_t kReading =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR;
/// No links or pipes, which could mislead or block a parent that uses the folder later.
constexpr std::uint64_t kWriting = kReading | LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR |
                                   LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_MAKE_DIR |
                                   LANDLOCK_ACCESS_FS_MAKE_REG | kLandlockRefer | kLandlockTruncate;
constexpr std::uint64_t kOfSingleFiles =
    LANDLOCK_ACCESS_FS_EXECUTE | LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | kLandlockTruncate;

long landlock_version() {
  return syscall(__NR_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION);
}

void restrict_files(const SandboxRules& rules, long version) {
  const std::uint64_t handled =
      (kLandlockRefer - 1) | (version >= 2 ? kLandlockRefer : 0) | (version >= 3 ? kLandlockTruncate : 0);
  const LandlockRuleset wanted{handled, 0, version >= 6 ? kLandlockScopes : 0};
  const Descriptor ruleset(static_cast<int>(syscall(__NR_landlock_create_ruleset, &wanted, sizeof wanted, 0)));
  if (!ruleset.is_open()) fail_with_errno("make a Landlock ruleset");
  const auto allow = [&](const std::string& path, std::uint64_t access) {
    const Descriptor place(open(path.c_str(), O_PATH | O_CLOEXEC));
    if (!place.is_open()) return;
    const landlock_path_beneath_attr rule{access & handled & (is_folder(path) ? handled : kOfSingleFiles),
                                          place.number()};
    if (syscall(__NR_landlock_add_rule, ruleset.number(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0) != 0)
      fail_with_errno("let the sandbox reach " + path);
  };
  for (const std::string& path : rules.readable) allow(path, kReading);
  const std::uint64_t channels =
      rules.allows_local_channels ? LANDLOCK_ACCESS_FS_MAKE_FIFO | LANDLOCK_ACCESS_FS_MAKE_SOCK : 0;
  for (const std::string& path : rules.writable) allow(path, kWriting | channels);
  if (syscall(__NR_landlock_restrict_self, ruleset.number(), 0) != 0) fail_with_errno("apply Landlock");
}

/// Root is then a user like any other.
void drop_capabilities() {
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, _LINUX_CAPABILITY_U32S_3> none{};
  if (syscall(SYS_capset, &header, none.data()) != 0) fail_with_errno("drop capabilities");
}

}  // namespace

std::string sandbox_shortfall() {
  Strings lacks;
  if (landlock_version() < 1) lacks.emplace_back("no Landlock, so your files are not protected");
  if (!has_system_call_filter()) lacks.emplace_back("no seccomp filter, so the network is open");
  return join(lacks, ", and ");
}

void enter_sandbox(const SandboxRules& rules) {
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) fail_with_errno("give up new privileges");
  if (const long version = landlock_version(); version >= 1) restrict_files(rules, version);
  drop_capabilities();
  if (has_system_call_filter()) filter_system_calls(rules.allows_local_channels);
}

std::string encode_rules(const SandboxRules& rules) {
  Strings words;
  for (const std::string& path : rules.readable) words.push_back("r" + to_hex(path));
  for (const std::string& path : rules.writable) words.push_back("w" + to_hex(path));
  if (rules.allows_local_channels) words.emplace_back("c");
  return join(words, " ");
}

void enter_sandbox_if_asked() {
  const Strings words = split(variable(kSandboxVariable));
  if (words.empty()) return;
  unsetenv(kSandboxVariable);
  SandboxRules rules;
  for (const std::string& word : words) {
    rules.allows_local_channels |= word == "c";
    if (word != "c")
      (word[0] == 'w' ? rules.writable : rules.readable).push_back(from_hex(word.substr(1)).value_or(""));
  }
  try {
    enter_sandbox(rules);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s; --no-sandbox runs without one\n", error.what());
    _exit(126);
  }
}

}  // namespace clrepro

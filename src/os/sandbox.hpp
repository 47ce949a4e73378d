#pragma once

#include <string>

#include "util/text.hpp"

namespace clrepro {

/// Files, or folders with all below them. A path that is not there is passed over.
struct SandboxRules {
  Strings readable;
  Strings writable;
  bool allows_local_channels = false;  ///< named pipes and local sockets, for a program of several processes
};

/// What the kernel lacks for a whole sandbox, in words; empty when it lacks nothing.
std::string sandbox_shortfall();

/// Confines this process, and all that it starts, for good: as far as the kernel has the means, it reaches no other
/// file, no network and no other process. Threads that exist already escape it. Throws if a means is there and fails.
void enter_sandbox(const SandboxRules& rules);

/// The variable through which a parent hands rules to its child.
constexpr const char* kSandboxVariable = "CLREPRO_SANDBOX_RULES";
std::string encode_rules(const SandboxRules& rules);
/// Enters the sandbox if the parent asked for one. Rather than go on unconfined, it exits.
void enter_sandbox_if_asked();

}  // namespace clrepro

#pragma once

#include "commands/replay/replay.hpp"
#include "report/reply.hpp"

namespace clrepro {

/// What to tell whoever posted the bundle.
PostedReply reply_to(const Bundle& bundle, const Replay& replay);

}  // namespace clrepro

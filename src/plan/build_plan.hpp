#pragma once

#include "protocol/messages.hpp"

namespace clrepro {

struct PlannedBuild {
  const Program* unit;  ///< whose code the request carries
  BuildRequest request;
};

/// The requests that make a program: one for each unit that is linked into it, and last its own.
std::vector<PlannedBuild> plan_build(const Program& program);

}  // namespace clrepro

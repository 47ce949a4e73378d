#pragma once

#include "commands/capture/bundler.hpp"

namespace clrepro {

/// Replays launches on the reference devices, and bundles them if their outputs in the application differ for good.
void compare_with_reference(Bundler& bundler, CaseDraft draft, const SavedLaunches& launches);

}  // namespace clrepro

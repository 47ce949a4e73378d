#pragma once

#include "device/survey.hpp"
#include "model/run.hpp"

namespace clrepro {

// An argument of the wrong type is the case's mistake: a UserError, unless the case expects the error that it causes.
// A case that only repeats what an application or piglit passed gets a note in its failure instead.

/// Before the first launch, from the program's text. It judges only parameters that every driver sees alike.
void check_argument_types(const Case& subject, const Variant& variant, const std::vector<KernelInfo>& kernels);

/// After a failure. With `may_build`, the device is asked, in a build of its own, about what the text left open.
void explain_by_argument_types(const Case& subject, const Variant& variant, const Device& device, bool may_build,
                               Run& run);

}  // namespace clrepro

#pragma once

#include "model/case.hpp"
#include "util/text.hpp"

namespace clrepro {

/// The device, driver and system that a post names: in an issue form, after a label, in clinfo's output, or else by a
/// product's name in its prose.
ReportedOn find_machine(const Strings& lines);

}  // namespace clrepro

#pragma once

#include "model/case.hpp"
#include "report/templates.hpp"

namespace clrepro {

/// A bundle's standalone/ folder: repro.c, what it reads, and how to build it. The case's SPIR-V must have been made.
FileTree standalone_files(const Templates& templates, const Case& subject);

}  // namespace clrepro

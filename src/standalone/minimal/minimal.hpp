#pragma once

#include <string>

#include "model/run.hpp"
#include "report/templates.hpp"
#include "standalone/data_files.hpp"

namespace clrepro {

/// One variant as straight-line C99 on <CL/cl.h>. `seen`, if given, is a run of it, whose platform the program prefers.
/// The case's SPIR-V must have been made.
std::string minimal_program(const Templates& templates, const Case& subject, const Variant& variant, const Run* seen,
                            const std::string& file_name, DataFiles& files);

}  // namespace clrepro

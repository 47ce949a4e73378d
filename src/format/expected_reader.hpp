#pragma once

#include <string>

#include "format/case_source.hpp"
#include "model/case.hpp"

namespace clrepro {

/// Reads a file such as expected.json, for a variant whose memory and steps are known.
Expectation read_expectation(const std::string& file, const Variant& variant, CaseSource& source);

}  // namespace clrepro

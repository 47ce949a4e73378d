#pragma once

#include "model/case.hpp"

namespace clrepro {

// The float differences that OpenCL allows, which must never pass for the failure.

/// What the case states for a memory; if that is nothing, a few roundings and flushed denormals.
Tolerance narrow_tolerance(Scalar scalar, const Tolerance& stated, const Program& program);
/// That, widened by what cancellation can make of those roundings in values as large as the case's own.
Tolerance wide_tolerance(const Case& subject, const ExpectedMemory& part);

bool computes_with_floats(const Case& subject);
/// The case without the freedoms that have no error bound: contraction, `mad`, `native_` and `half_` functions, and
/// the options that relax math.
Case with_strict_floats(Case subject);

}  // namespace clrepro

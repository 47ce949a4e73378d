#pragma once

#include "model/case.hpp"
#include "model/limits.hpp"
#include "os/files.hpp"

namespace clrepro {

/// Throws a UserError if writing `output` would replace a file of the case or bundle at `input`, the zip that `input`
/// was unpacked from, or one of `other_inputs`.
void refuse_to_overwrite(const fs::path& output, const fs::path& input, const Case& subject,
                         const Strings& other_inputs, const Limits& limits);

}  // namespace clrepro

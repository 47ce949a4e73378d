#pragma once

#include "commands/reduce/interestingness.hpp"
#include "runner/session.hpp"

namespace clrepro {

/// The first chosen variant that fails on the session's device, as a case of its own, and its run.
/// It is a UserError when none does.
FailingCase find_failure(Case subject, Session& session, const RunSettings& settings);

/// Settles what the same failure is, and gives the case as the guards see it. A wrong result or a hang that is not
/// shown to be the driver's is a UserError or a CannotRunError: reducing it would end in some other bug.
FailingCase settle_criterion(const FailingCase& failing, Criterion& criterion, JobWorkers& workers, Strings& notes);

}  // namespace clrepro

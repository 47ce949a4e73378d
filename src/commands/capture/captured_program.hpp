#pragma once

#include <stdexcept>

#include "commands/capture/trace.hpp"
#include "model/case.hpp"

namespace clrepro {

/// What was seen cannot be made into a case. The text says why.
class NotCapturable : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A case that has only a program so far, and what its reader should know.
struct CaseDraft {
  Case subject;
  std::string application;
  Strings notes;
  std::map<std::uint64_t, std::string> program_names;  ///< by build; the main program has none

  std::string name_in_case(const KernelRecord& kernel) const;
  Variant& variant() { return subject.variants.at(0); }
  const Variant& variant() const { return subject.variants.at(0); }
};

/// The programs of these builds, standing alone: their headers are among its files, and no path leaves the case.
CaseDraft draft_program(const Trace& trace, const std::vector<std::uint64_t>& builds);

}  // namespace clrepro

#pragma once

#include "core/model/triage.hpp"
#include "engines/capture/captured_program.hpp"

namespace clrepro {

/// Gathers what the checker finds in an application's kernels: each finding once, at the first launch that shows it.
class KernelFindings {
 public:
  void add(const LaunchRecord& launch, const CaseDraft& draft, const std::vector<Finding>& findings);
  /// The weightiest first, with their places in the user's own files where those are found.
  std::vector<Finding> in_words(const Trace& trace) const;

 private:
  struct Entry {
    Finding finding;
    Blob source;  ///< of the file that the finding names
    std::uint64_t build = 0;
    std::uint64_t site = 0;  ///< of the launch
  };

  std::vector<Entry> entries_;
};

/// The line of `text` that holds line `line` of a kernel's source, counted from 1. It may be in a string, and the lines
/// around it decide between equal ones. 0 when it is not there, or could be any of several.
std::size_t find_kernel_line(const Strings& kernel, std::size_t line, const Strings& text);

}  // namespace clrepro

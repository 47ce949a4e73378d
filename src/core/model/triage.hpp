#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/model/rule.hpp"
#include "core/model/workaround.hpp"
#include "util/text.hpp"

namespace clrepro {

enum class Blame { kernel_bug, driver_bug, wrong_expectation, no_failure, inconclusive, not_portable, host_bug };
constexpr std::array<std::string_view, 7> kBlameNames{"kernel-bug",   "driver-bug",   "wrong-expectation", "no-failure",
                                                      "inconclusive", "not-portable", "host-bug"};

struct Finding {
  Rule rule = Rule::other;
  Weight weight = Weight::hint;
  std::string text;
  std::string file;
  std::size_t line = 0;  ///< 0 when it has no place in a file

  // The checker adds these, where they apply.
  std::string excerpt;  ///< the source line, and below it a caret
  std::string work_item;
  std::string memory;  ///< its name and size, and the index
  std::string other;   ///< the other access of a race, or what else is part of the fault
  std::size_t other_line = 0;
  std::string remedy;
  std::string caller;           ///< of a finding in host code: more about where the call is made
  bool is_in_variable = false;  ///< its memory is the kernel's own, and no argument; this is not stored

  // These two are for the edit that removes it, and are not stored.
  std::size_t column = 0;
  std::string subject;  ///< the variable, memory, function, type, option or flag that it is about

  std::optional<bool> is_cause;  ///< of the failure; nothing when no experiment has shown that
  std::string edit;              ///< that removed it in the experiment

  // Of a finding in an application.
  std::string kernel;
  std::uint64_t launch = 0;  ///< the first that showed it
  std::string variable;      ///< the variable, element or memory that it is about
  std::string source;        ///< where the kernel's line stands in a string of the host code
};

/// As against a warning or a note.
inline bool is_error(const Finding& finding) {
  return finding.weight >= Weight::defect;
}

/// With the rule's weight and remedy.
Finding finding_of(Rule rule, std::string text);
/// Its file and line, if it has them, and its text.
std::string with_place(const Finding& finding);

/// Whose bug a run's failure is.
struct Triage {
  Blame verdict = Blame::inconclusive;
  std::string reason;
  std::vector<Finding> findings;
  Strings evidence;                     ///< each thing that was tried, with what came of it
  std::vector<Workaround> workarounds;  ///< the cheapest first
};

std::string name_of(Blame blame);
/// Its place, its rule and its text, and then its details on indented lines.
std::string describe(const Finding& finding);
/// The findings and the evidence.
std::string describe_grounds(const Triage& triage);

}  // namespace clrepro

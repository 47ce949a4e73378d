#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "model/workaround.hpp"
#include "util/text.hpp"

namespace clrepro {

enum class Blame { kernel_bug, driver_bug, wrong_expectation, no_failure, inconclusive, not_portable, host_bug };
constexpr std::array<std::string_view, 7> kBlameNames{"kernel-bug",   "driver-bug",   "wrong-expectation", "no-failure",
                                                      "inconclusive", "not-portable", "host-bug"};

enum class Weight {
  hint,     ///< worth knowing; it decides nothing
  doubt,    ///< a failure may be lawful, so the driver is not blamed
  defect,   ///< the program is invalid, and is to blame if it fails
  witness,  ///< undefined behaviour was seen as it happened, whatever the outcome
};
constexpr std::array<std::string_view, 4> kWeightNames{"hint", "doubt", "defect", "witness"};

struct Finding {
  std::string rule;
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
};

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

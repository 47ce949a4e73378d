#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "util/text.hpp"

namespace clrepro {

enum class Blame { kernel_bug, driver_bug, wrong_expectation, no_failure, inconclusive };
constexpr std::array<std::string_view, 5> kBlameNames{"kernel-bug", "driver-bug", "wrong-expectation", "no-failure",
                                                      "inconclusive"};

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
};

/// Whose bug a run's failure is.
struct Triage {
  Blame verdict = Blame::inconclusive;
  std::string reason;
  std::vector<Finding> findings;
  Strings evidence;  ///< each thing that was tried, with what came of it
};

std::string name_of(Blame blame);
/// The findings and the evidence, a line each.
std::string describe_grounds(const Triage& triage);

}  // namespace clrepro

#pragma once

#include <string>

#include "model/case.hpp"

namespace clrepro {

/// What a post states. Each is the first of its kind, since the question comes before the answers.
struct PostFacts {
  ReportedOn reported_on;
  Sizes global;
  Sizes local;
  std::string options;
  std::string cure;                  ///< options with which the failure goes
  std::string trigger;               ///< those among `options` without which it does
  bool is_global_a_product = false;  ///< written as 32 * 32, which may mean one dimension or two
  Strings links;
};

PostFacts find_facts(const Strings& lines);
/// The first heading or sentence that says something.
std::string find_title(const std::string& prose);

}  // namespace clrepro

#include "model/triage.hpp"

#include <fmt/format.h>

namespace clrepro {

std::string name_of(Blame blame) {
  return std::string(kBlameNames[static_cast<std::size_t>(blame)]);
}

std::string describe_grounds(const Triage& triage) {
  Strings lines;
  for (const Finding& finding : triage.findings) {
    lines.push_back(fmt::format("{}{} [{}]: {}",
                                finding.line == 0 ? "" : fmt::format("{}:{}: ", finding.file, finding.line),
                                kWeightNames[static_cast<std::size_t>(finding.weight)], finding.rule, finding.text));
  }
  for (const std::string& tried : triage.evidence) lines.push_back("- " + tried);
  return join(lines, "\n");
}

}  // namespace clrepro

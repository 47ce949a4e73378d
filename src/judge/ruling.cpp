#include "judge/ruling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "judge/comparison.hpp"
#include "judge/wording.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

using Ruling = std::pair<Blame, std::string>;

bool give_the_same_results(const Variant& variant, const Run& one, const Run& other) {
  if (one.outcome != Outcome::mismatch || one.signature != other.signature) return false;
  for (const Mismatch& mismatch : one.mismatches) {
    ExpectedMemory part = *find_by(variant.expected.memory, &ExpectedMemory::name, mismatch.memory);
    const std::size_t width = size_of(mismatch.scalar);
    part.data = ListedValues{one.outputs.at(part.name).slice(part.offset * width, part.count * width)};
    // Two correct devices may round differently.
    if (is_float(mismatch.scalar) && part.tolerance.is_exact()) part.tolerance.ulp = 16;
    if (compare_memory(variant, part, other.outputs.at(part.name))) return false;
  }
  return !variant.expected.printed_lines ||
         !compare_printed_lines(split_lines(one.printed), split_lines(other.printed));
}

Ruling rule_by_references(const Variant& variant, const Run& suspect, const std::vector<Run>& references,
                          const Finding* doubt) {
  const Run* passing = nullptr;
  const Run* agreeing = nullptr;
  const Run* refusing = nullptr;
  bool any_passes = false;
  bool any_ran = false;
  for (const Run& run : references) {
    any_passes |= run.outcome == Outcome::pass;
    if (!are_independent(run.device, suspect.device) || run.set_up_is_broken()) continue;
    any_ran |= run.rounds > 0;
    if (run.outcome == Outcome::pass) passing = &run;
    if (give_the_same_results(variant, suspect, run)) agreeing = &run;
    if (suspect.failure && suspect.failure->error && run.outcome == suspect.outcome) refusing = &run;
  }
  if (agreeing != nullptr && !any_passes) {
    return {
        Blame::wrong_expectation,
        fmt::format(
            "no device gives what the case expects, and {} gives the same as the suspect; check the expected values",
            describe(agreeing->device))};
  }
  if (doubt != nullptr) return {Blame::inconclusive, "the failure may be lawful: " + doubt->text};
  if (refusing != nullptr) {
    return {Blame::inconclusive,
            fmt::format("{} refuses it too{}", describe(refusing->device),
                        passing == nullptr ? ", and nothing accepts it; look for the mistake in the case"
                                           : ", while others accept it, so it may be outside what OpenCL promises")};
  }
  if (passing != nullptr)
    return {Blame::driver_bug,
            fmt::format("{} passes, and the checks that could run found nothing wrong with the kernel",
                        describe(passing->device))};
  return {Blame::inconclusive,
          any_ran ? "no independent implementation passes, and they fail in different ways"
                  : "no independent implementation could run it; name one with --reference or --reference-icd"};
}

Ruling ruling_on(const std::vector<Finding>& findings, const Variant& variant, const Run& suspect,
                 const std::vector<Run>& references) {
  const auto blame_kernel = [](const Finding& finding) {
    return Ruling{Blame::kernel_bug,
                  (finding.line == 0 ? "" : fmt::format("{}:{}: ", finding.file, finding.line)) + finding.text};
  };
  if (const Finding* witness = find_by(findings, &Finding::weight, Weight::witness)) return blame_kernel(*witness);
  if (suspect.outcome == Outcome::pass)
    return {Blame::no_failure, fmt::format("it {} on {}", describe_rate(suspect), describe(suspect.device))};
  if (!suspect.failed()) return {Blame::inconclusive, "the suspect cannot run it: " + suspect.reason};
  if (suspect.set_up_is_broken())
    return {Blame::inconclusive,
            "even a trivial kernel fails on the suspect, so repair its set-up first: " + suspect.control->problem};
  if (const Finding* defect = find_by(findings, &Finding::weight, Weight::defect)) return blame_kernel(*defect);
  return rule_by_references(variant, suspect, references, find_by(findings, &Finding::weight, Weight::doubt));
}

}  // namespace

void rule_on(Triage& triage, const Variant& variant, const Run& suspect, const std::vector<Run>& references) {
  std::tie(triage.verdict, triage.reason) = ruling_on(triage.findings, variant, suspect, references);
}

bool are_independent(const DeviceIdentity& left, const DeviceIdentity& right) {
  return left.platform != right.platform;
}

}  // namespace clrepro

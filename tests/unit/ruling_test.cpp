#include <doctest/doctest.h>

#include "fake_worker.hpp"
#include "judge/ruling.hpp"

namespace clrepro {
namespace {

Run run_on(const std::string& platform, const Exchange& round) {
  Run run = FakeDriver{.rounds = {round}}.run(launch_case());
  run.device.platform = platform;
  return run;
}

Blame blame_for(const Run& tested, const std::vector<Run>& references, std::vector<Finding> findings = {}) {
  Triage triage{.findings = std::move(findings)};
  rule_on(triage, launch_case().variants[0], tested, references);
  return triage.verdict;
}

TEST_CASE("triage blames the driver only on the word of an independent one") {
  const Run wrong = run_on("A", returns({1, 2, 4}));
  const Run right = run_on("B", returns({1, 2, 3}));
  CHECK(blame_for(wrong, {right}) == Blame::driver_bug);
  CHECK(blame_for(wrong, {run_on("A", returns({1, 2, 3}))}) == Blame::inconclusive);
  CHECK(blame_for(wrong, {run_on("B", returns({1, 2, 4}))}) == Blame::wrong_expectation);
  CHECK(blame_for(wrong, {right}, {{"rule", Weight::doubt}}) == Blame::inconclusive);
  CHECK(blame_for(wrong, {right}, {{"rule", Weight::defect}}) == Blame::kernel_bug);
  CHECK(blame_for(right, {}, {{"rule", Weight::defect}}) == Blame::no_failure);
  CHECK(blame_for(right, {}, {{"rule", Weight::witness}}) == Blame::kernel_bug);
}

}  // namespace
}  // namespace clrepro

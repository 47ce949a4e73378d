#include "engines/archive/inbox/answer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "core/judge/rounds.hpp"
#include "core/judge/wording.hpp"
#include "util/version.hpp"

namespace clrepro {
namespace {

constexpr const char* kAskForFailingBundle =
    "Please run \"clrepro report\" or \"clrepro pack\" on the machine where it fails, and send us the new bundle.";

/// The finding that the verdict rests on. Null when there is none.
const Finding* decisive_finding(const Triage& triage) {
  const auto rank = [&](const Finding& finding) {
    const bool fits = triage.verdict == Blame::not_portable ? is_freedom(finding.rule) : is_error(finding);
    const bool is_cause = finding.is_cause.value_or(false);
    const bool is_cleared = finding.is_cause.has_value() && !is_cause;
    return std::tuple((fits || is_cause) && !is_cleared, is_cause, finding.weight == Weight::witness);
  };
  const auto best = std::ranges::max_element(triage.findings, {}, rank);
  return best != triage.findings.end() && std::get<0>(rank(*best)) ? &*best : nullptr;
}

std::string place_and_text(const Finding& finding) {
  if (finding.line == 0) return ": " + finding.text;
  return fmt::format(", at line {} of {}: {}", finding.line, finding.file, finding.text);
}

BundleAnswer blame_reporter(const Triage& triage) {
  if (triage.verdict == Blame::wrong_expectation)
    return {AnswerKind::reporter, fmt::format("The mistake is in the expected values: {}.", triage.reason)};
  const char* opening = "The mistake is in the kernel";
  if (triage.verdict == Blame::host_bug) opening = "The mistake is in the host code";
  if (triage.verdict == Blame::not_portable) opening = "The kernel relies on implementation-defined behaviour";
  const Finding* finding = decisive_finding(triage);
  const std::string detail = finding == nullptr ? ": " + triage.reason : place_and_text(*finding);
  return {AnswerKind::reporter, fmt::format("{}{}.", opening, detail)};
}

BundleAnswer answer_without_failure(const AnswerEvidence& evidence) {
  const Run& run = *evidence.examined;
  const std::string driver = driver_name(run.device);
  if (run.outcome != Outcome::pass)
    return {AnswerKind::unknown,
            fmt::format("We could not run the case on {}: {}.", driver, run.reason),
            {kAskForFailingBundle}};
  if (run.triage->verdict == Blame::inconclusive) {
    return {AnswerKind::unknown,
            fmt::format("We cannot tell whether the results on {} are wrong.", driver),
            {"Please add the values that you expect to the case, and send us the new bundle."}};
  }
  if (evidence.reported != nullptr && evidence.reported->failed()) {
    return {AnswerKind::unknown,
            fmt::format("We cannot reproduce this: the case passes on {}.", driver),
            {"Does it fail every time for you, and with the newest version of your driver?"}};
  }
  const char* record = evidence.reported == nullptr ? "The bundle contains no run" : "It passed in your bundle too";
  return {AnswerKind::unknown,
          fmt::format("We see no failure: the case passes on {}. {}.", driver, record),
          {kAskForFailingBundle, "If it fails only sometimes, please add \"--repeat 100\"."}};
}

/// The failure may say nothing about the driver.
std::optional<BundleAnswer> doubt_of_the_case(const AnswerEvidence& evidence) {
  const Run& run = *evidence.examined;
  if (run.set_up_is_broken() && evidence.was_examined_here) {
    return BundleAnswer{
        AnswerKind::unknown,
        fmt::format("We could not test this yet: even a trivial kernel fails on our {}.", driver_name(run.device)),
        {"Does a trivial kernel work on your machine?"}};
  }
  if (run.set_up_is_broken()) {
    return BundleAnswer{AnswerKind::unknown,
                        "Your OpenCL installation seems to be broken: even a trivial kernel fails on your machine.",
                        {"Please repair or reinstall the driver, and tell us whether the case still fails."}};
  }
  if (run.triage->verdict != Blame::inconclusive) return std::nullopt;
  if (!evidence.guesses.empty()) {
    return BundleAnswer{AnswerKind::unknown,
                        fmt::format("We cannot tell yet whose bug this is, because {}.", evidence.guesses),
                        {"Please put your application's real values in host.json, and send us the new bundle."}};
  }
  if (const Finding* fault = decisive_finding(*run.triage)) {
    return BundleAnswer{
        AnswerKind::unknown,
        fmt::format("We cannot tell yet whose bug this is, because the kernel has a fault{}.", place_and_text(*fault)),
        {"Please fix that fault. If the case still fails, send us the new bundle."}};
  }
  return std::nullopt;
}

bool was_seen_here(const AnswerEvidence& evidence) {
  return evidence.was_examined_here || (evidence.on_same_driver != nullptr && evidence.on_same_driver->failed());
}

bool is_same_binary(const Run& one, const Run& other) {
  const std::string build_id = one.environment.value("driver", "build id");
  return !build_id.empty() && build_id == other.environment.value("driver", "build id");
}

/// Why a pass on the current build does not show that an update helps. Empty when it does.
std::string doubt_of_the_fix(const AnswerEvidence& evidence) {
  const Run& current = *evidence.on_current;
  if (evidence.reported == nullptr) return "the bundle does not say on which driver it failed for you";
  const Run& reported = *evidence.reported;
  const Version ours = version_in(current.device.driver_version);
  const Version theirs = version_in(reported.device.driver_version);
  if (ours < theirs) return fmt::format("that build is older than your {}", driver_name(reported.device));
  if (current.device.type != "CPU" && current.device.name != reported.device.name)
    return fmt::format("we ran it on another device, {}", current.device.name);
  if (current.rounds < rounds_to_rule_out(*evidence.examined))
    return fmt::format("{} cannot rule out a failure that comes only sometimes", counted(current.rounds, "round"));
  if (was_seen_here(evidence)) return "";
  if (ours == theirs) return "you have the same version, so the cause may be in your machine or your build";
  if (evidence.on_same_driver != nullptr && is_same_binary(*evidence.on_same_driver, reported))
    return fmt::format("it also passes for us on your build, {}", driver_name(reported.device));
  return "";
}

BundleAnswer answer_to_pass_on_current(const AnswerEvidence& evidence) {
  const std::string current = driver_name(evidence.on_current->device);
  if (const std::string doubt = doubt_of_the_fix(evidence); !doubt.empty()) {
    return {AnswerKind::unknown,
            fmt::format("The case passes on our current build, {}, but we cannot call it fixed: {}.", current, doubt),
            {"Does it still fail for you with the newest version of the driver, and does it fail every time?"}};
  }
  const bool has_same_name = current == driver_name(evidence.reported->device);
  return {AnswerKind::fixed,
          fmt::format("This is fixed in {}{}. Please update.", has_same_name ? "our current build of " : "", current)};
}

BundleAnswer open_bug(const AnswerEvidence& evidence, std::string text) {
  if (evidence.examined->triage->verdict != Blame::driver_bug)
    text += " We do not know yet whether the driver is at fault.";
  return {AnswerKind::open, std::move(text)};
}

/// How our failure relates to the reporter's, as the start of a sentence.
const char* relation_to_report(const AnswerEvidence& evidence, const Run& ours) {
  const Run* reported = evidence.reported;
  if (reported == nullptr) return "The case fails for us";
  const bool is_same_vendor = reported->device.platform == ours.device.platform;
  if (!reported->failed() || !is_same_vendor) return "The case fails for us";
  return ours.outcome == reported->outcome ? "We can reproduce this" : "The case fails in another way for us";
}

}  // namespace

std::string name_of(AnswerKind kind) {
  return std::string(kAnswerNames[static_cast<std::size_t>(kind)]);
}

bool is_reporters_mistake(Blame verdict) {
  return verdict == Blame::kernel_bug || verdict == Blame::host_bug || verdict == Blame::not_portable ||
         verdict == Blame::wrong_expectation;
}

BundleAnswer decide_answer(const AnswerEvidence& evidence) {
  const Run& examined = *evidence.examined;
  if (is_reporters_mistake(examined.triage.value().verdict)) return blame_reporter(*examined.triage);
  if (!examined.failed()) return answer_without_failure(evidence);
  if (const std::optional<BundleAnswer> doubt = doubt_of_the_case(evidence)) return *doubt;

  const Run* current = evidence.on_current;
  if (current != nullptr && current->outcome == Outcome::pass) return answer_to_pass_on_current(evidence);
  if (current != nullptr && current->failed() && !current->set_up_is_broken()) {
    return open_bug(evidence, fmt::format("{} on our current build, {}.", relation_to_report(evidence, *current),
                                          driver_name(current->device)));
  }
  if (was_seen_here(evidence)) {
    const Run& ours = evidence.was_examined_here ? examined : *evidence.on_same_driver;
    const char* gap = current == nullptr ? "" : " Our current build could not run the case.";
    return open_bug(evidence,
                    fmt::format("{} on {}.{}", relation_to_report(evidence, ours), driver_name(ours.device), gap));
  }
  const std::string driver = driver_name(examined.device);
  const bool has_passed_here = evidence.on_same_driver != nullptr && evidence.on_same_driver->outcome == Outcome::pass;
  std::string text = has_passed_here
                         ? fmt::format("We cannot reproduce this: the case passes for us on {}.", driver)
                         : fmt::format("We could not reproduce this, because we could not run it on {}.", driver);
  if (examined.triage->verdict == Blame::driver_bug) text += " Your recorded results do point to a driver bug.";
  return {AnswerKind::unknown,
          text,
          {"Does it fail every time for you, and with the newest version of your driver?",
           "Does it fail on another machine too?"}};
}

BundleAnswer answer_to_unusable_bundle(const std::string& problem) {
  return {
      AnswerKind::unknown,
      fmt::format("We could not use your bundle ({}).", problem),
      {"Please make the bundle again with \"clrepro report\" or \"clrepro pack\", and attach the zip file unchanged."}};
}

}  // namespace clrepro

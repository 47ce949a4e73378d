#include "commands/capture/reference.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include "judge/comparison.hpp"
#include "judge/feature_refusals.hpp"
#include "judge/wording.hpp"
#include "model/features.hpp"
#include "reference/checker.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kRoundsForVariation = 8;

/// The case, expecting what a run gave.
Case expecting(Case subject, const Run& run, const Tolerance& given) {
  Variant& variant = subject.variants[0];
  for (ExpectedMemory& expected : variant.expected.memory) {
    const Memory& memory = memory_named(variant.memory, expected.name);
    const Blob& values = run.outputs.at(expected.name);
    expected.data = data_of(values, memory.type.scalar);
    expected.tolerance = given;
  }
  return subject;
}

/// The values that the application got, as a run of the case that expects those of `reference`.
Run observed_run(const Variant& observed, const Variant& reference) {
  Run run{.outcome = Outcome::mismatch};
  for (const ExpectedMemory& seen : observed.expected.memory) {
    const Blob& values = run.outputs[seen.name] =
        generate(seen.data, memory_named(observed.memory, seen.name).type.scalar, seen.count);
    if (auto mismatch =
            compare_memory(reference, *find_by(reference.expected.memory, &ExpectedMemory::name, seen.name), values))
      run.mismatches.push_back(std::move(*mismatch));
  }
  return run;
}

/// The memories whose observed values miss what `reference` expects.
Strings differing_memory(const Variant& observed, const Variant& reference) {
  Strings names;
  for (const Mismatch& mismatch : observed_run(observed, reference).mismatches) names.push_back(mismatch.memory);
  return names;
}

/// What the reader of the bundle should know of the checker's view.
std::optional<std::string> caveat_of(const Assessment& assessment) {
  if (assessment.fault)
    return "the kernel has a fault of its own, which `clrepro triage` explains: " + assessment.fault->text;
  if (assessment.unchecked)
    return "the difference may be one that OpenCL allows, for the checker could not check: " +
           assessment.unchecked->text;
  if (assessment.standing == Standing::unsure)
    return "the difference may be one that OpenCL allows; see `clrepro triage`";
  return std::nullopt;
}

Case fit_for(const Device& reference, Case subject) {
  Variant& variant = subject.variants[0];
  if (refusal_of_features(variant, reference)) variant = with_buffers_for_pointers(variant);
  return subject;
}

bool has_results(const Run& run) {
  return run.outcome == Outcome::pass || run.outcome == Outcome::mismatch;
}

bool varies(Bundler& bundler, const Case& steady, const Device* device) {
  return bundler.replay(steady, device, {kRoundsForVariation, std::nullopt, true}).outcome == Outcome::mismatch;
}

}  // namespace

void compare_with_reference(Bundler& bundler, CaseDraft draft, const SavedLaunches& launches) {
  CaptureResult& result = bundler.result();
  const Tolerance& tolerance = bundler.settings().tolerance;
  const KernelRecord& kernel = launches[0]->record.kernel;
  const std::string subject = describe(launches);
  const auto set_apart = [&](const std::string& reason) { result.set_apart.push_back({subject, reason}); };
  if (draft.variant().expected.origin != Origin::observed) throw NotCapturable("its outputs were not seen");
  Bundler::complete(draft, case_name(launches), subject, kernel.device);
  const Case observed = draft.subject;
  const Device* suspect = bundler.find_device(kernel.device);

  const Device* witness = nullptr;
  Strings differing;
  std::string trouble = "the reference is the application's own device";
  for (const Device& reference : bundler.references()) {
    if (suspect != nullptr && suspect->identity == reference.identity) continue;
    const Run run = bundler.replay(fit_for(reference, observed), &reference);
    if (!has_results(run)) {
      trouble = fmt::format("it could not be compared on {}: {}", reference.identity.name, describe(run));
      continue;
    }
    const Case wanted = expecting(observed, run, tolerance);
    const Strings names = differing_memory(observed.variants[0], wanted.variants[0]);
    if (names.empty()) {
      if (witness != nullptr) return set_apart("the references disagree with each other");
      ++result.agreeing;
      return;
    }
    if (witness != nullptr) continue;
    witness = &reference;
    differing = names;
    draft.subject = wanted;
  }
  if (witness == nullptr) throw NotCapturable(trouble);

  // A tolerance from the command line is the user's own rule.
  LawfulSamples rounding{.samples = {{}}};
  if (tolerance.is_exact()) {
    Checker checker({.sandbox = Sandbox::none()}, {.device = suspect == nullptr ? Properties() : suspect->properties});
    Assessment assessment =
        assess_mismatch(checker, draft.subject, draft.variant(), observed_run(observed.variants[0], draft.variant()));
    if (assessment.standing == Standing::lawful) {
      ++result.agreeing;
      return;
    }
    if (const auto caveat = caveat_of(assessment)) draft.notes.push_back(*caveat);
    if (assessment.standing) rounding = std::move(assessment.samples);
  }
  allow_lawful_rounding(draft.variant(), rounding);

  if (varies(bundler, fit_for(*witness, draft.subject), witness))
    return set_apart("its output varies from run to run on the reference");
  // If the suspect does not repeat what it gave the application, its output varies too.
  const Run again = bundler.replay(observed, suspect);
  if (has_results(again)) {
    Case steady = expecting(observed, again, tolerance);
    allow_lawful_rounding(steady.variants[0], rounding);
    if (!differing_memory(observed.variants[0], steady.variants[0]).empty() || varies(bundler, steady, suspect)) {
      return set_apart("its output varies from run to run on the application's device");
    }
  }

  draft.variant().expected.origin = Origin::reference;
  draft.notes.push_back("the expected values are those of " + describe(witness->identity));
  for (const std::string& name : differing) {
    if (memory_named(draft.variant().memory, name).type == ElementType{} && tolerance.is_exact()) {
      draft.notes.push_back(name +
                            " is compared byte by byte; if it holds floats or padding, the difference may be harmless");
    }
  }
  Bundler::complete(draft, case_name(launches),
                    fmt::format("{} differs from the reference in {}", subject, join(differing, ", ")), kernel.device);
  const Run run = bundler.record(draft.subject, suspect);
  const bool shows = run.outcome == Outcome::mismatch;
  bundler.write(draft, {run, bundler.replay(fit_for(*witness, draft.subject), witness)},
                {"", subject, kernel.name, launches[0]->record.number, run.outcome, shows,
                 (shows ? "it differs from the reference, outside the application too: "
                        : "it differs from the reference; outside the application, ") +
                     describe(run)});
}

}  // namespace clrepro

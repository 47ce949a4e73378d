#include "commands/capture/reference.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <cmath>

#include "judge/comparison.hpp"
#include "judge/feature_refusals.hpp"
#include "judge/wording.hpp"
#include "model/features.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kRoundsForVariation = 8;

/// The median size of the values. The largest would not do: one stray value could then excuse any error.
double typical_magnitude(LaneView lanes) {
  constexpr std::size_t kSamples = 100'000;
  std::vector<double> sizes;
  for (std::size_t index = 0; index < lanes.size(); index += (lanes.size() / kSamples) | 1U) {
    const auto size = static_cast<double>(std::abs(real_value(lanes.scalar(), lanes[index])));
    if (std::isfinite(size) && size > 0) sizes.push_back(size);
  }
  if (sizes.empty()) return 0;
  const auto middle = sizes.begin() + static_cast<std::ptrdiff_t>(sizes.size() / 2);
  std::nth_element(sizes.begin(), middle, sizes.end());
  return *middle;
}

/// Correct drivers round differently, and a sum that nearly cancels has an error the size of its terms'.
Tolerance default_tolerance(const Memory& memory, const Blob& values, const Blob& before) {
  const Scalar scalar = memory.type.scalar;
  if (!is_float(scalar)) {
    const bool is_rounded = memory.image() != nullptr && memory.image()->channel <= CL_UNORM_INT16;
    return {is_rounded ? std::optional(1.0) : std::nullopt};
  }
  const LaneView now(scalar, values.view());
  const LaneView earlier(scalar, before.view());
  std::string written;
  for (std::size_t index = 0; index < now.size(); ++index) {
    if (index >= earlier.size() || now[index] != earlier[index]) append_lane(written, scalar, now[index]);
  }
  const double relative = scalar == Scalar::f16 ? 1e-2 : scalar == Scalar::f32 ? 1e-4 : 1e-9;
  return {std::nullopt, relative * typical_magnitude({scalar, written}), relative};
}

/// The case, expecting what a run gave.
Case expecting(Case subject, const Run& run, const Tolerance& given) {
  Variant& variant = subject.variants[0];
  for (ExpectedMemory& expected : variant.expected.memory) {
    const Memory& memory = memory_named(variant.memory, expected.name);
    const Blob& values = run.outputs.at(expected.name);
    const Blob before = memory.init ? generate(*memory.init, memory.type.scalar, memory.lane_count()) : Blob();
    expected.data = data_of(values, memory.type.scalar);
    expected.tolerance = given.is_exact() ? default_tolerance(memory, values, before) : given;
  }
  return subject;
}

/// The memories whose observed values miss what `reference` expects.
Strings differing_memory(const Variant& observed, const Variant& reference) {
  Strings names;
  for (const ExpectedMemory& seen : observed.expected.memory) {
    const Blob values = generate(seen.data, memory_named(observed.memory, seen.name).type.scalar, seen.count);
    if (compare_memory(reference, *find_by(reference.expected.memory, &ExpectedMemory::name, seen.name), values)) {
      names.push_back(seen.name);
    }
  }
  return names;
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

  if (varies(bundler, fit_for(*witness, draft.subject), witness))
    return set_apart("its output varies from run to run on the reference");
  // If the suspect does not repeat what it gave the application, its output varies too.
  const Run again = bundler.replay(observed, suspect);
  if (has_results(again)) {
    const Case steady = expecting(observed, again, tolerance);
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

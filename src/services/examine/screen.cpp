#include "services/examine/screen.hpp"

#include "core/judge/feature_refusals.hpp"
#include "core/judge/ruling.hpp"
#include "core/model/features.hpp"
#include "util/lookup.hpp"

namespace clrepro {

Case fit_for(const Device& reference, Case subject) {
  Variant& variant = subject.variants[0];
  if (refusal_of_features(variant, reference)) variant = with_buffers_for_pointers(variant);
  return subject;
}

std::vector<Device> Screen::others_than(const std::optional<Device>& suspect) {
  constexpr std::size_t kMostOthers = 2;
  std::vector<Device> others = bench_.references();
  std::erase_if(others, [&](const Device& other) {
    const bool is_simulator = other.is_checker() || other.identity.platform == "Oclgrind";
    return is_simulator || (suspect && other.identity == suspect->identity);
  });
  // Clang 14, which builds the fuzzers, cannot compile the subrange that the ranges form returns.
  std::stable_partition(others.begin(), others.end(), [&](const Device& other) {
    return !suspect || are_independent(other.identity, suspect->identity);
  });
  if (others.size() > kMostOthers) others.resize(kMostOthers);
  bench_.runner().keep_only(others);
  return others;
}

std::optional<Screen::Result> Screen::run(const Case& subject, const std::optional<Device>& suspect, std::size_t first,
                                          double seconds) {
  const Deadline deadline = deadline_in(seconds);
  std::vector<Device> devices = others_than(suspect);
  const std::size_t others = devices.size();
  const Program& program = subject.variants[0].program;
  if (suspect && program.language == Language::opencl_c && !contains(program.options, "-cl-opt-disable"))
    devices.push_back(*suspect);
  for (std::size_t index = first; index < devices.size() && Clock::now() < deadline; ++index) {
    const Device& device = devices[index];
    if (has(too_slow_, device.identity)) continue;
    Case tried = fit_for(device, subject);
    Variant& variant = tried.variants[0];
    variant.expected.printed_lines.reset();
    if (index < others) variant.variables.clear();
    if (index == others) variant.program.options += " -cl-opt-disable";
    Run run = bench_.runner().run(tried, variant, device,
                                  {.repeat = 1,
                                   .timeout_seconds = seconds_until(deadline),
                                   .fill_byte = 0,
                                   .keep_worker = true,
                                   .keep_program = true,
                                   .examine_failure = false});
    if (run.outcome == Outcome::timeout) too_slow_.push_back(device.identity);
    if (run.outcome != Outcome::pass && run.outcome != Outcome::mismatch) continue;
    return Result{device, index < others ? "on " + device.identity.platform : "without optimisation",
                  std::move(run.outputs), index + 1};
  }
  return std::nullopt;
}

}  // namespace clrepro

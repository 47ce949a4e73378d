// What libFuzzer calls. scripts/fuzz.sh sets the variables.
#include <fmt/format.h>

#include <cstdint>
#include <cstdlib>

#include "fuzz_targets.hpp"
#include "os/process.hpp"
#include "util/lookup.hpp"

namespace {

const clrepro::FuzzTarget* chosen_target = nullptr;

}  // namespace

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  using namespace clrepro;
  const std::span<const FuzzTarget> targets = fuzz_targets();
  chosen_target = find_by(targets, &FuzzTarget::name, variable("FUZZ_TARGET"));
  if (chosen_target == nullptr) {
    for (const FuzzTarget& target : targets) fmt::print("{}\n", target.name);
    std::exit(variable("FUZZ_TARGET").empty() ? 0 : 2);
  }
  if (const fs::path corpus = variable("FUZZ_CORPUS"); !corpus.empty()) {
    std::size_t number = 0;
    for (const std::string& seed : chosen_target->seeds()) write_file(corpus / fmt::format("seed-{}", ++number), seed);
  }
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  clrepro::feed(*chosen_target, {reinterpret_cast<const char*>(data), size});
  return 0;
}

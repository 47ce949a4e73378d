#include "case/step.hpp"

#include "util/lookup.hpp"
#include "util/overloaded.hpp"

namespace clrepro {

std::string describe(const Step& step) {
  return std::visit(Overloaded{[](const Launch& launch) { return "launch of " + launch.kernel; },
                               [](const Write& write) { return "write to " + write.memory; },
                               [](const Fill& fill) { return "fill of " + fill.memory; },
                               [](const Copy& copy) { return "copy from " + copy.from + " to " + copy.to; }},
                    step.action);
}

Strings kernel_names(const std::vector<Step>& steps) {
  Strings names;
  for (const Step& step : steps) {
    if (step.launch() != nullptr && !has(names, step.launch()->kernel)) names.push_back(step.launch()->kernel);
  }
  return names;
}

bool passes_memory(const Launch& launch, const std::string& name) {
  return std::any_of(launch.arguments.begin(), launch.arguments.end(), [&](const Argument& argument) {
    const auto* memory = std::get_if<MemoryArgument>(&argument);
    return memory != nullptr && memory->name == name;
  });
}

long double local_argument_bytes(const Launch& launch) {
  long double bytes = 0;
  for (const Argument& argument : launch.arguments) {
    if (const auto* local = std::get_if<LocalArgument>(&argument)) bytes += static_cast<long double>(local->bytes);
  }
  return bytes;
}

}  // namespace clrepro

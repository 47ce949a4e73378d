#include "core/model/case.hpp"

#include <CL/cl.h>

#include <functional>
#include <tuple>
#include <utility>

#include "util/lookup.hpp"

namespace clrepro {

// Defaulted, this crashes Clang 14, since a program and its linking hold each other.
bool Linking::operator==(const Linking& other) const {
  return units == other.units && options == other.options;
}

std::vector<const Program*> programs_of(const Variant& variant) {
  std::vector<const Program*> programs{&variant.program};
  for (const Program& program : variant.more_programs) programs.push_back(&program);
  return programs;
}

std::vector<const Program*> units_of(const Variant& variant) {
  std::vector<const Program*> units;
  for (const Program* program : programs_of(variant)) {
    units.push_back(program);
    if (!program->link) continue;
    for (const Program& unit : program->link->units) units.push_back(&unit);
  }
  return units;
}

std::vector<Program*> units_of(Variant& variant) {
  std::vector<Program*> units;
  for (const Program* unit : units_of(std::as_const(variant))) units.push_back(const_cast<Program*>(unit));
  return units;
}

std::pair<const Program*, std::string> find_kernel(const Variant& variant, const std::string& kernel) {
  for (const Program& program : variant.more_programs) {
    if (kernel.starts_with(program.name + ":")) return {&program, kernel.substr(program.name.size() + 1)};
  }
  return {&variant.program, kernel};
}

bool same_build(const Variant& left, const Variant& right) {
  return std::tie(left.program, left.more_programs, left.context, left.variables) ==
         std::tie(right.program, right.more_programs, right.context, right.variables);
}

std::string build_options(const Program& program) {
  if (program.language != Language::opencl_c) return program.options;
  return program.options + (program.options.empty() ? "" : " ") + "-I .";
}

Sizes grid_of(const Variant& variant, const Memory& memory) {
  if (const Image* image = memory.image()) return image->size.size() > 1 ? image->size : Sizes{};
  for (auto step = variant.steps.rbegin(); step != variant.steps.rend(); ++step) {
    const Launch* launch = step->launch();
    if (launch == nullptr || launch->global.size() < 2 || !passes_memory(*launch, memory.name)) continue;
    if (work_item_count(*launch) == static_cast<double>(memory.count)) return launch->global;
  }
  return {};
}

Strings memory_to_read(const Variant& variant, bool all) {
  Strings names;
  for (const Memory& memory : variant.memory) {
    const bool checked = find_by(variant.expected.memory, &ExpectedMemory::name, memory.name) != nullptr ||
                         find_by(variant.expected.memory, &ExpectedMemory::equals, memory.name) != nullptr;
    if (all || checked || (variant.expected.memory.empty() && (memory.flags & CL_MEM_READ_ONLY) == 0))
      names.push_back(memory.name);
  }
  return names;
}

bool expects_any(const Variant& variant, std::initializer_list<std::int32_t> errors) {
  return variant.expected.error && has(errors, *variant.expected.error);
}

bool passes_doubles(const Variant& variant) {
  const auto is_double_value = [](const Argument& argument) {
    const auto* value = std::get_if<ValueArgument>(&argument);
    return value != nullptr && value->type && value->type->scalar == Scalar::f64;
  };
  return std::any_of(variant.memory.begin(), variant.memory.end(),
                     [](const Memory& memory) { return memory.type.scalar == Scalar::f64; }) ||
         std::any_of(variant.steps.begin(), variant.steps.end(), [&](const Step& step) {
           return step.launch() != nullptr &&
                  std::any_of(step.launch()->arguments.begin(), step.launch()->arguments.end(), is_double_value);
         });
}

}  // namespace clrepro

#include "commands/reduce/floats.hpp"

#include <fmt/format.h>

#include <cmath>

#include "commands/reduce/undefined_behaviour.hpp"
#include "source/program_text.hpp"

namespace clrepro {
namespace {

struct Precision {
  double ulps;  ///< the spec's loosest bound for one function is 16; this leaves room for a few in a row
  double epsilon;
  double least_normal;
};

Precision precision_of(Scalar scalar) {
  if (scalar == Scalar::f16) return {8, 0x1p-10, 0x1p-14};
  return scalar == Scalar::f32 ? Precision{64, 0x1p-23, 0x1p-126} : Precision{64, 0x1p-52, 0};
}

double largest_in(Scalar scalar, std::string_view bytes) {
  const LaneView lanes(scalar, bytes);
  double largest = 0;
  for (std::size_t index = 0; is_float(scalar) && index < lanes.size(); ++index) {
    const auto value = static_cast<double>(std::fabs(real_value(scalar, lanes[index])));
    if (std::isfinite(value) && lanes[index] != filled_lane(scalar)) largest = std::max(largest, value);
  }
  return largest;
}

double largest_in(const Data& data, Scalar scalar, std::size_t count) {
  return is_float(scalar) ? largest_in(scalar, generate(data, scalar, count).view()) : 0;
}

double largest_input(const Variant& variant) {
  double largest = 0;
  for (const Memory& memory : variant.memory) {
    if (memory.init) largest = std::max(largest, largest_in(*memory.init, memory.type.scalar, memory.lane_count()));
  }
  for (const Step& step : variant.steps) {
    if (step.launch() == nullptr) continue;
    for (const Argument& argument : step.launch()->arguments) {
      if (const auto* value = std::get_if<ValueArgument>(&argument); value != nullptr && value->type)
        largest = std::max(largest, largest_in(value->type->scalar, value->bytes));
    }
  }
  return largest;
}

}  // namespace

Tolerance narrow_tolerance(Scalar scalar, const Tolerance& stated, const Program& program) {
  if (!is_float(scalar)) return stated;
  Tolerance tolerance = stated;
  if (stated.is_exact()) {
    // The smallest distance also makes the two zeros equal.
    tolerance.ulp = precision_of(scalar).ulps;
    if (precision_of(scalar).least_normal > 0) tolerance.absolute = precision_of(scalar).least_normal;
  }
  tolerance.finite_only |=
      contains(program.options, "-cl-fast-relaxed-math") || contains(program.options, "-cl-finite-math-only");
  return tolerance;
}

Tolerance wide_tolerance(const Case& subject, const ExpectedMemory& part) {
  const Variant& variant = subject.variants[0];
  const Scalar scalar = memory_named(variant.memory, part.name).type.scalar;
  Tolerance tolerance = part.tolerance;
  if (!is_float(scalar)) return tolerance;
  const Precision precision = precision_of(scalar);
  const double scale = std::max({1.0, largest_input(variant), largest_in(part.data, scalar, part.count)});
  const int digits = static_cast<int>(std::ceil(std::log10(scale * precision.epsilon * precision.ulps)));
  tolerance.ulp = std::max(tolerance.ulp.value_or(0), precision.ulps);
  tolerance.absolute = std::max(tolerance.absolute.value_or(0), std::stod(fmt::format("1e{}", digits)));
  return tolerance;
}

bool computes_with_floats(const Case& subject) {
  const std::string code = searchable_code(subject, subject.variants[0]);
  return contains(code, "float") || contains(code, "double") || contains(code, "half") || contains(code, "native_");
}

Case with_strict_floats(Case subject) {
  for (const char* option : {"-cl-fast-relaxed-math", "-cl-unsafe-math-optimizations", "-cl-mad-enable",
                             "-cl-finite-math-only", "-cl-no-signed-zeros", "-cl-denorms-are-zero"})
    for (Program* unit : units_of(subject.variants[0])) unit->options = replace_all(unit->options, option, "");
  std::string prelude = "#pragma OPENCL FP_CONTRACT OFF\n#undef mad\n#define mad fma\n";
  for (const char* prefix : {"native_", "half_"}) {
    for (const char* name :
         {"cos", "exp", "exp2", "exp10", "log", "log2", "log10", "powr", "rsqrt", "sin", "sqrt", "tan"})
      prelude += fmt::format("#undef {0}{1}\n#define {0}{1} {1}\n", prefix, name);
    prelude += fmt::format("#undef {0}divide\n#define {0}divide(x, y) ((x) / (y))\n", prefix);
    prelude += fmt::format("#undef {0}recip\n#define {0}recip(x) (1.0f / (x))\n", prefix);
  }
  return with_prelude(std::move(subject), prelude);
}

}  // namespace clrepro

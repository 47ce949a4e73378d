#include "engines/capture/data_fit.hpp"

#include <fmt/format.h>

#include <cmath>

namespace clrepro {
namespace {

/// Read as 32-bit numbers, 64-bit ones have a tame upper half and a wild or empty lower one.
bool seems_twice_as_wide(Scalar scalar, const Blob& bytes) {
  constexpr std::size_t kMostLooks = 256;
  constexpr std::size_t kLeastLooks = 4;
  const std::size_t pairs = std::min(bytes.size() / 8, kMostLooks);
  const LaneView narrow(scalar, bytes.view());
  const auto is_ordinary = [](long double value) { return std::fabs(value) > 1e-12L && std::fabs(value) < 1e12L; };
  std::size_t telling = 0;
  for (std::size_t pair = 0; pair < pairs; ++pair) {
    const Lane low = narrow[2 * pair];
    const Lane high = narrow[2 * pair + 1];
    if (low == 0 && high == 0) continue;
    const bool fits =
        is_float(scalar) ? is_ordinary(real_value(Scalar::f64, low | high << 32U)) : high == 0 || high == UINT32_MAX;
    if (!fits) return false;
    if (!is_float(scalar) || !is_ordinary(real_value(scalar, low))) ++telling;
  }
  return telling >= kLeastLooks && 3 * telling > pairs;
}

std::string advice_for(const KernelParameter& parameter, std::uint64_t hosts_size) {
  if (!parameter.type)
    return "Give the host's struct the same members, types and padding, as with cl_float4 and cl_int.";
  const ElementType& type = *parameter.type;
  if (type.lanes == 3 && hosts_size == 3 * size_of(type.scalar))
    return "A vector of three takes the room of four. Pad each element to four components, or take a pointer to "
           "scalars and use vload3.";
  return "Convert the host's data to the kernel's type, or change that type.";
}

}  // namespace

std::optional<Finding> misfit_of(const Memory& memory, const KernelParameter& parameter, const Launch& launch,
                                 const MemoryFacts* facts) {
  const double count = work_item_count(launch);
  if (parameter.kind != ParameterKind::buffer || count < 2 || count > static_cast<double>(memory.byte_size()))
    return std::nullopt;
  const auto items = static_cast<std::uint64_t>(count);
  if (memory.byte_size() % items != 0) return std::nullopt;
  const std::uint64_t hosts_size = memory.byte_size() / items;
  const std::uint64_t needed = facts != nullptr && !facts->has_access_before_start ? facts->needed_bytes : 0;
  std::uint64_t kernels_size = parameter.type ? parameter.type->size() : parameter.size;
  if (kernels_size == 0) kernels_size = (needed + items - 1) / items;
  if (kernels_size == 0 || hosts_size == kernels_size) return std::nullopt;

  Finding finding =
      finding_of(Rule::element_size, fmt::format("{} has {} for each work-item, and the kernel's {} takes {}",
                                                 memory.name, counted(hosts_size, "byte"),
                                                 parameter.type ? parameter.type->name() : "struct", kernels_size));
  finding.remedy = advice_for(parameter, hosts_size);
  if (hosts_size < kernels_size) {
    const bool reaches_last_element = needed > (items - 1) * kernels_size && needed <= items * kernels_size;
    // A count of elements that is given as the size in bytes is a mistake of another kind.
    const bool is_some_type = hosts_size > 1 && (!parameter.type || hosts_size % size_of(parameter.type->scalar) == 0 ||
                                                 2 * hosts_size == kernels_size);
    return reaches_last_element && is_some_type ? std::optional(finding) : std::nullopt;
  }
  finding.weight = Weight::doubt;
  if (!parameter.type) return hosts_size % kernels_size != 0 ? std::optional(finding) : std::nullopt;
  const Scalar scalar = parameter.type->scalar;
  if (hosts_size != 2 * kernels_size || size_of(scalar) != 4 || !memory.init) return std::nullopt;
  // Small integers beside zeros are common in an output that is partly written.
  if (!is_float(scalar) && !parameter.is_read_only) return std::nullopt;
  if (!seems_twice_as_wide(scalar, generate(*memory.init, memory.type.scalar, memory.lane_count())))
    return std::nullopt;
  finding.text += fmt::format(". Its bytes look like {}", is_float(scalar) ? "double (float64)" : "long (int64)");
  return finding;
}

}  // namespace clrepro

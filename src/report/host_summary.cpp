#include "report/host_summary.hpp"

#include <fmt/format.h>

#include "case/literal.hpp"
#include "case/opencl_names.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
namespace {

std::string list_lanes(LaneView lanes, std::size_t most) {
  Strings values;
  for (std::size_t index = 0; index < std::min(lanes.size(), most); ++index)
    values.push_back(format_lane(lanes.scalar(), lanes[index]));
  return join(values, ", ");
}

std::string data_in_words(const Data& data, Scalar scalar, std::size_t count) {
  constexpr std::size_t kListedValues = 16;
  if (const auto* fill = std::get_if<FillValue>(&data)) return "all " + format_lane(scalar, fill->value);
  const bool is_range = std::holds_alternative<RangeValues>(data);
  const std::size_t shown = std::min(count, is_range ? 3 : kListedValues);
  std::string values = list_lanes({scalar, generate(data, scalar, shown).view()}, shown);
  if (shown == count) return values;
  if (const auto* random = std::get_if<RandomValues>(&data)) {
    return fmt::format("random, from {} to {}", format_lane(wide_scalar(scalar), random->least),
                       format_lane(wide_scalar(scalar), random->most));
  }
  return values + (is_range ? ", and so on" : ", ... (the rest is in the bundle)");
}

std::string memory_in_words(const Memory& memory) {
  std::string text = fmt::format("{} x {}", memory.count, memory.type.name());
  if (const Image* image = memory.image()) {
    text = fmt::format("{} image, {}, {}, {}", kImageKinds.name_of(image->kind), fmt::join(image->size, " x "),
                       kChannelOrders.full_name_of(image->order), kChannelTypes.full_name_of(image->channel));
  }
  if (const SubBuffer* part = memory.sub_buffer())
    text += fmt::format(", a sub-buffer of {} from element {}", part->parent, part->offset);
  if (memory.flags != 0) text += ", " + join(kMemoryFlags.names_in(memory.flags), " | ");
  if (memory.init) text += ": " + data_in_words(*memory.init, memory.type.scalar, memory.lane_count());
  return fmt::format("create {} as {}", memory.name, text);
}

std::string argument_in_words(const Argument& argument) {
  return std::visit(
      Overloaded{[](const MemoryArgument& memory) { return memory.name; },
                 [](const NullArgument&) { return std::string("NULL"); },
                 [](const LocalArgument& local) { return fmt::format("{} bytes of local memory", local.bytes); },
                 [](const ValueArgument& value) {
                   if (!value.type) return "bytes " + shorten(to_hex(value.bytes), 130);
                   return fmt::format("({})({})", value.type->name(),
                                      list_lanes({value.type->scalar, value.bytes}, value.type->lanes));
                 },
                 [](const SamplerArgument& sampler) {
                   return fmt::format("sampler({}normalized, {}, {})", sampler.normalized ? "" : "not ",
                                      kAddressingModes.name_of(sampler.addressing),
                                      kFilterModes.name_of(sampler.filter));
                 }},
      argument);
}

std::string step_in_words(const Step& step, const std::vector<Memory>& memory) {
  return std::visit(
      Overloaded{[](const Launch& launch) {
                   Strings arguments;
                   for (const Argument& argument : launch.arguments) arguments.push_back(argument_in_words(argument));
                   std::string text = fmt::format("launch {}({}), global {}", launch.kernel, join(arguments, ", "),
                                                  fmt::join(launch.global, " x "));
                   if (!launch.local.empty()) text += fmt::format(", local {}", fmt::join(launch.local, " x "));
                   return launch.offset.empty() ? text
                                                : fmt::format("{}, offset {}", text, fmt::join(launch.offset, ", "));
                 },
                 [&](const Write& write) {
                   return fmt::format(
                       "write to {} from element {}: {}", write.memory, write.offset,
                       data_in_words(write.data, memory_named(memory, write.memory).type.scalar, write.lane_count));
                 },
                 [&](const Fill& fill) {
                   const ElementType& type = memory_named(memory, fill.memory).type;
                   return fmt::format("fill {} of {} from {} with {}", counted(fill.count, "element"), fill.memory,
                                      fill.offset, list_lanes({type.scalar, fill.pattern}, type.lanes));
                 },
                 [](const Copy& copy) {
                   return fmt::format("copy {} from {}[{}] to {}[{}]", counted(copy.count, "element"), copy.from,
                                      copy.from_offset, copy.to, copy.to_offset);
                 }},
      step.action);
}

}  // namespace

std::string summarise_host(const Variant& variant) {
  Strings lines;
  for (const Memory& memory : variant.memory) lines.push_back(memory_in_words(memory));
  for (const Step& step : variant.steps) lines.push_back(step_in_words(step, variant.memory));
  const Expectation& expected = variant.expected;
  for (const ExpectedMemory& part : expected.memory) {
    lines.push_back(fmt::format(
        "expect in {}{}{}: {}", part.name, part.offset == 0 ? "" : fmt::format(" from lane {}", part.offset),
        part.tolerance.is_exact() ? "" : ", within a tolerance",
        data_in_words(part.data, memory_named(variant.memory, part.name).type.scalar, part.count)));
  }
  if (expected.printed_lines)
    lines.push_back("expect it to print: " +
                    (expected.printed_lines->empty() ? "nothing" : shorten(join(*expected.printed_lines, " / "), 300)));
  if (expected.error) lines.push_back("expect the error " + kErrorCodes.full_name_of(*expected.error));
  if (expected.build_error) lines.emplace_back("expect the build to fail");
  if (lines.empty()) lines.emplace_back("expect the build to succeed");
  return join(lines, "\n");
}

}  // namespace clrepro

#include "case/step_reader.hpp"

#include <CL/cl.h>

#include "case/value_reader.hpp"
#include "util/error.hpp"

namespace clrepro {
namespace {

SamplerArgument read_sampler(const JsonNode& node) {
  node.allow_keys({"normalized", "addressing", "filter"});
  const auto addressing = node.find("addressing");
  const auto filter = node.find("filter");
  return {
      node.boolean_or("normalized", false),
      static_cast<std::uint32_t>(addressing ? read_constant(*addressing, kAddressingModes) : CL_ADDRESS_CLAMP_TO_EDGE),
      static_cast<std::uint32_t>(filter ? read_constant(*filter, kFilterModes) : CL_FILTER_NEAREST)};
}

Argument read_argument(const JsonNode& node, const std::vector<Memory>& memory) {
  if (node.json().is_null()) return NullArgument{};
  if (node.json().is_string()) return MemoryArgument{known_memory(node.text(), memory, node).name};
  if (!node.json().is_object() || node.json().size() != 1) {
    node.reject("an argument is a memory's name, null, or one typed value such as {\"int\": 4} or {\"local\": 1024}");
  }
  const auto [key, value] = node.members().front();
  if (key == "local") return LocalArgument{value.whole_number(1)};
  if (key == "sampler") return read_sampler(value);
  if (key == "bytes") {
    const std::string digits = join(split(value.text()), "");
    const auto bytes = from_hex(digits.starts_with("0x") ? digits.substr(2) : digits);
    if (!bytes || bytes->empty()) value.reject("expected hex digits, two for each byte");
    return ValueArgument{std::nullopt, *bytes};
  }
  const auto type = element_type_named(key);
  if (!type) {
    Strings known = element_type_names();
    known.insert(known.begin(), {"local", "sampler", "bytes"});
    value.reject(fmt::format("unknown key \"{}\". {}", key, suggestion(key, known)));
  }
  return ValueArgument{type, read_element(value, *type)};
}

Launch read_launch(const JsonNode& node, const std::vector<Memory>& memory) {
  node.allow_keys({"kernel", "global", "local", "offset", "args", "finish"});
  Launch launch{node.at("kernel").text(), read_sizes(node.at("global"), 0)};
  if (launch.kernel.empty()) node.at("kernel").reject("expected the kernel's name");
  const auto per_dimension = [&](const std::string& key, std::size_t least) {
    const auto member = node.find(key);
    Sizes sizes = member ? read_sizes(*member, least) : Sizes{};
    if (member && sizes.size() != launch.global.size()) {
      member->reject(fmt::format("expected {}, as in \"global\"", counted(launch.global.size(), "number")));
    }
    return sizes;
  };
  launch.local = per_dimension("local", 1);
  launch.offset = per_dimension("offset", 0);
  if (const auto arguments = node.find("args")) {
    for (const JsonNode& argument : arguments->items()) launch.arguments.push_back(read_argument(argument, memory));
  }
  return launch;
}

const Memory& known_buffer(const JsonNode& name, const std::vector<Memory>& memory) {
  const Memory& found = known_memory(name.text(), memory, name);
  if (found.image() != nullptr) name.reject("this step works on buffers, and that is an image; give it an \"init\"");
  return found;
}

std::size_t read_offset(const JsonNode& step, const std::string& key, const Memory& memory, std::size_t count) {
  const std::size_t offset = step.whole_number_or(key, 0);
  if (offset >= count) {
    step.reject(fmt::format("\"{}\" is past the end of \"{}\", which has room for {}", key, memory.name, count));
  }
  return offset;
}

std::size_t read_count(const JsonNode& step, std::size_t fallback, std::size_t room) {
  const std::size_t count = step.whole_number_or("count", fallback, 1);
  if (count > room) step.reject(fmt::format("covers {}, and there is room for {}", counted(count, "element"), room));
  return count;
}

Write read_write(const JsonNode& node, const std::vector<Memory>& memory, CaseSource& source) {
  node.allow_keys({"write", "offset", "data", "finish"});
  const Memory& target = known_buffer(node.at("write"), memory);
  const std::size_t offset = read_offset(node, "offset", target, target.count);
  const JsonNode data_node = node.at("data");
  data_node.allow_keys(kDataKeys);
  const Data data = read_data(data_node, target.type.scalar, source);
  const std::size_t room = (target.count - offset) * target.type.lanes;
  return {target.name, offset, lanes_given(data, target.type.scalar, room, data_node), data};
}

Fill read_fill(const JsonNode& node, const std::vector<Memory>& memory) {
  node.allow_keys({"fill", "value", "offset", "count", "finish"});
  const Memory& target = known_buffer(node.at("fill"), memory);
  const std::size_t offset = read_offset(node, "offset", target, target.count);
  return {target.name, offset, read_count(node, target.count - offset, target.count - offset),
          read_element(node.at("value"), target.type)};
}

Copy read_copy(const JsonNode& node, const std::vector<Memory>& memory) {
  node.allow_keys({"copy", "to", "from_offset", "to_offset", "count", "finish"});
  const Memory& from = known_buffer(node.at("copy"), memory);
  const Memory& to = known_buffer(node.at("to"), memory);
  const std::size_t target_room = to.byte_size() / from.type.size();
  Copy copy{from.name, to.name, read_offset(node, "from_offset", from, from.count),
            read_offset(node, "to_offset", to, target_room)};
  const std::size_t rest = from.count - copy.from_offset;
  copy.count = read_count(node, rest, std::min(rest, target_room - copy.to_offset));
  return copy;
}

Action read_action(const JsonNode& node, const std::vector<Memory>& memory, CaseSource& source) {
  if (node.find("kernel")) return read_launch(node, memory);
  if (node.find("write")) return read_write(node, memory, source);
  if (node.find("fill")) return read_fill(node, memory);
  if (node.find("copy")) return read_copy(node, memory);
  node.allow_keys({"kernel", "write", "fill", "copy", "global", "local", "offset", "args", "data", "value", "count",
                   "to", "from_offset", "to_offset", "finish"});
  node.reject("a step needs one of the keys kernel, write, fill and copy");
}

}  // namespace

std::vector<Step> read_steps(const JsonNode& node, const std::vector<Memory>& memory, CaseSource& source) {
  std::vector<Step> steps;
  for (const JsonNode& step : node.items()) {
    steps.push_back({read_action(step, memory, source), step.boolean_or("finish", true), step.line()});
  }
  return steps;
}

}  // namespace clrepro

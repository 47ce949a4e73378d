#include "case/expected_reader.hpp"

#include "case/value_reader.hpp"
#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

std::optional<double> read_tolerance(const JsonNode& node, const std::string& key) {
  const auto member = node.find(key);
  if (!member) return std::nullopt;
  if (member->number() < 0) member->reject("a tolerance cannot be negative");
  return member->number();
}

ExpectedMemory read_expected_memory(const JsonNode& node, const Memory& memory, CaseSource& source) {
  Strings keys = kDataKeys;
  keys.insert(keys.end(), {"offset", "count", "ulp", "abs", "rel", "finite_only"});
  node.allow_keys(keys);
  ExpectedMemory expected{memory.name,
                          node.whole_number_or("offset", 0),
                          0,
                          read_data(node, memory.type.scalar, source),
                          {read_tolerance(node, "ulp"), read_tolerance(node, "abs"), read_tolerance(node, "rel"),
                           node.boolean_or("finite_only", false)}};
  const std::size_t rest = memory.lane_count() - std::min(expected.offset, memory.lane_count());
  const std::size_t room = node.whole_number_or("count", rest, 1);
  if (rest == 0 || room > rest) {
    node.reject(
        fmt::format("reaches past the end of \"{}\", which has {}", memory.name, counted(memory.lane_count(), "lane")));
  }
  expected.count = lanes_given(expected.data, memory.type.scalar, room, node);
  if (node.find("count") && expected.count != room) {
    node.reject(fmt::format("gives {}, and \"count\" says {}", counted(expected.count, "value"), room));
  }
  return expected;
}

bool read_build_error(const JsonNode& node) {
  const std::string value = to_lower(node.text());
  if (value != "ok" && value != "error") node.reject("expected \"ok\" or \"error\"");
  return value == "error";
}

}  // namespace

Expectation read_expectation(const std::string& file, const Variant& variant, CaseSource& source) {
  const JsonDocument document(source.display_name(file), source.use(file).view());
  JsonOrigin origin = JsonOrigin::of(document);
  if (variant.name != "base") origin.context = fmt::format("in variant \"{}\", ", variant.name);
  const JsonNode root(document.root(), origin);
  root.allow_keys({"memory", "printf", "build", "error", "origin", "$schema"});

  Expectation expected;
  if (const auto node = root.find("origin")) {
    const auto named = enum_named<Origin>(kOriginNames, node->text());
    if (!named) node->reject("expected \"stated\", \"observed\" or \"reference\"");
    expected.origin = *named;
  }
  if (const auto memory = root.find("memory")) {
    for (const auto& [name, node] : memory->members()) {
      expected.memory.push_back(read_expected_memory(node, known_memory(name, variant.memory, node), source));
    }
  }
  if (const auto lines = root.find("printf")) {
    expected.printed_lines.emplace();
    for (const std::string& text : lines->texts()) {
      for (const std::string& line : split_lines(text.empty() ? "\n" : text)) expected.printed_lines->push_back(line);
    }
  }
  if (const auto build = root.find("build")) expected.build_error = read_build_error(*build);
  if (const auto error = root.find("error")) {
    if (expected.build_error) error->reject("no step runs after a failed build; remove this or \"build\"");
    expected.error = static_cast<std::int32_t>(read_constant(*error, kErrorCodes));
  }
  return expected;
}

}  // namespace clrepro

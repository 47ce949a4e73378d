#include "util/json_node.hpp"

#include <cmath>

#include "util/error.hpp"
#include "util/lookup.hpp"

namespace clrepro {

JsonOrigin JsonOrigin::of(const JsonDocument& document) {
  return {document.name(), [&document](const std::string& pointer) { return document.line_of(pointer); }, ""};
}

void JsonNode::reject(std::string_view message) const {
  fail("{}:{}: {}{}{}{}", origin_->file, line(), origin_->context, pointer_, pointer_.empty() ? "" : ": ", message);
}

void JsonNode::expect(bool holds, std::string_view wanted) const {
  if (holds) return;
  reject(fmt::format("expected {}, found {}", wanted, shorten(compact_json(*value_), 60)));
}

void JsonNode::allow_keys(const Strings& known) const {
  for (const auto& [key, member] : members()) {
    if (!has(known, key)) member.reject(fmt::format("unknown key \"{}\". {}", key, suggestion(key, known)));
  }
}

std::optional<JsonNode> JsonNode::find(const std::string& key) const {
  expect(value_->is_object(), "an object in { }");
  const auto member = value_->find(key);
  if (member == value_->end() || member->is_null()) return std::nullopt;
  return JsonNode(*member, *origin_, pointer_ + pointer_part(key));
}

JsonNode JsonNode::at(const std::string& key) const {
  auto member = find(key);
  if (!member) reject(fmt::format("the key \"{}\" is missing", key));
  return *member;
}

std::vector<std::pair<std::string, JsonNode>> JsonNode::members() const {
  expect(value_->is_object(), "an object in { }");
  std::vector<std::pair<std::string, JsonNode>> all;
  for (auto member = value_->begin(); member != value_->end(); ++member) {
    all.emplace_back(member.key(), JsonNode(*member, *origin_, pointer_ + pointer_part(member.key())));
  }
  return all;
}

std::vector<JsonNode> JsonNode::items() const {
  expect(value_->is_array(), "a list in [ ]");
  std::vector<JsonNode> all;
  for (std::size_t index = 0; index < value_->size(); ++index) all.push_back(item(index));
  return all;
}

JsonNode JsonNode::item(std::size_t index) const {
  return {value_->at(index), *origin_, pointer_ + "/" + std::to_string(index)};
}

std::string JsonNode::text() const {
  expect(value_->is_string(), "a string");
  return value_->get<std::string>();
}

Strings JsonNode::texts() const {
  Strings all;
  for (const JsonNode& entry : items()) all.push_back(entry.text());
  return all;
}

bool JsonNode::boolean() const {
  expect(value_->is_boolean(), "true or false");
  return value_->get<bool>();
}

double JsonNode::number() const {
  expect(value_->is_number(), "a number");
  return value_->get<double>();
}

std::uint64_t JsonNode::whole_number(std::uint64_t least) const {
  const double real = value_->is_number() ? value_->get<double>() : -1;
  const bool whole = value_->is_number_unsigned() || (real >= 0 && real < 0x1p53 && real == std::floor(real));
  expect(whole && value_->get<std::uint64_t>() >= least, fmt::format("a whole number, {} or more", least));
  return value_->get<std::uint64_t>();
}

std::string JsonNode::text_or(const std::string& key, const std::string& fallback) const {
  const auto member = find(key);
  return member ? member->text() : fallback;
}

bool JsonNode::boolean_or(const std::string& key, bool fallback) const {
  const auto member = find(key);
  return member ? member->boolean() : fallback;
}

std::uint64_t JsonNode::whole_number_or(const std::string& key, std::uint64_t fallback, std::uint64_t least) const {
  const auto member = find(key);
  return member ? member->whole_number(least) : fallback;
}

}  // namespace clrepro

#include "engines/capture/unwritten_memory.hpp"

#include "core/model/check.hpp"
#include "util/lookup.hpp"

namespace clrepro {

void UnwrittenMemory::complete(LaunchRecord& launch) const {
  for (SeenMemory& memory : launch.memory) {
    if (!std::exchange(memory.was_launched_on, false)) continue;
    const auto known = by_root_.find(memory.root);
    memory.unwritten = known == by_root_.end() ? ByteRanges{} : intersection(memory.unwritten, known->second);
  }
}

void UnwrittenMemory::update(const LaunchRecord& launch, const Variant& variant, const CheckReport& checked) {
  constexpr std::size_t kMostRoots = 4096;
  for (const SeenMemory& memory : launch.memory) by_root_[memory.root] = memory.unwritten;
  const std::vector<Argument>& arguments = launch_in(variant.steps).arguments;
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const auto* named = std::get_if<MemoryArgument>(&arguments[index]);
    if (named == nullptr || find_by(variant.expected.memory, &ExpectedMemory::name, named->name) == nullptr) continue;
    const auto& use = std::get<MemoryUse>(launch.arguments[index]);
    const SeenMemory& memory = launch.memory[use.memory];
    const std::uint64_t start = memory.origin + use.offset;
    const MemoryFacts* facts = find_by(checked.memory, &MemoryFacts::name, named->name);
    ByteRanges left = facts == nullptr ? ByteRanges{} : facts->unwritten;
    for (ByteRange& range : left) range = {start + range.start, start + range.end};
    by_root_[memory.root] = without(by_root_[memory.root], without({{start, memory.range().end}}, left));
  }
  for (const SeenMemory& memory : launch.memory) {
    const std::size_t pieces = by_root_[memory.root].size();
    if (pieces == 0 || pieces > kMostUnwrittenRanges) by_root_.erase(memory.root);
  }
  while (by_root_.size() > kMostRoots) by_root_.erase(by_root_.begin());
}

void UnwrittenMemory::give_up_on(const LaunchRecord& launch) {
  for (const SeenMemory& memory : launch.memory) by_root_.erase(memory.root);
}

}  // namespace clrepro

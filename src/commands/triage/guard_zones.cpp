#include "commands/triage/guard_zones.hpp"

#include <algorithm>

#include "reference/experiments.hpp"

namespace clrepro {
namespace {

void weigh(Triage& triage, const std::string& check, const std::vector<Strings>& seen, const std::string& rule,
           std::string_view text) {
  const auto showing = std::ranges::find_if(seen, [](const Strings& names) { return !names.empty(); });
  if (showing == seen.end())
    return triage.evidence.push_back(
        check + (seen.empty() ? ": could not check" : ": nothing shows on " + counted(seen.size(), "device")));
  const bool confirmed = seen.size() == 2 && seen[0] == seen[1];
  const Weight unconfirmed = seen.size() == 1 ? Weight::doubt : Weight::hint;
  triage.findings.push_back(
      {rule, confirmed ? Weight::witness : unconfirmed,
       replace_all(text, "{}", join(*showing, " and ")) + (confirmed ? "" : ". Only one device shows this")});
  triage.evidence.push_back(check + ": 1 finding");
}

}  // namespace

bool ran_to_the_end(const Run& run) {
  return run.rounds > 0 && !run.failure && !run.outputs.empty() && !run.set_up_is_broken();
}

void watch_memory(const Variant& variant, const std::vector<Watcher>& watchers, const Experiment& attempt,
                  Triage& triage) {
  const std::optional<Variant> guarded = with_guard_zones(variant);
  const bool has_fill = std::ranges::any_of(
      variant.memory, [](const Memory& memory) { return !memory.init && memory.sub_buffer() == nullptr; });
  std::vector<Strings> overruns;
  std::vector<Strings> unwritten_reads;
  for (const auto& [device, usual] : watchers) {
    const Run zoned = guarded ? attempt("guard zones", *guarded, *device, kUnwrittenByte) : Run();
    if (ran_to_the_end(zoned)) overruns.push_back(overrun_buffers(*guarded, zoned));
    const Run other = has_fill ? attempt("another fill byte", variant, *device, kOtherFillByte) : Run();
    if (!ran_to_the_end(other)) continue;
    Strings changed = memory_that_follows_the_fill(variant, *usual, other, kOtherFillByte);
    // Results that vary on their own say nothing about the fill.
    if (changed.empty() || attempt("the usual fill byte", variant, *device, kUnwrittenByte).outputs == usual->outputs)
      unwritten_reads.push_back(std::move(changed));
  }
  weigh(triage, "guard zones", overruns, "stray-write",
        "the kernel writes outside {}; check the index against the size");
  if (has_fill)
    weigh(triage, "another fill byte", unwritten_reads, "unwritten-read",
          "{} depends on memory that nothing wrote; give that memory an \"init\"");
}

}  // namespace clrepro

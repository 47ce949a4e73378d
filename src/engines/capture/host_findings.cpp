#include "engines/capture/host_findings.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <algorithm>

#include "engines/capture/data_fit.hpp"
#include "engines/capture/host_places.hpp"
#include "util/lookup.hpp"

namespace clrepro {
namespace {

std::string describe_call(const ApplicationCall& call) {
  return call.launch == 0 ? call.name : fmt::format("{} (launch {}, of {})", call.name, call.launch, call.kernel);
}

std::optional<std::size_t> given_size(const SeenArgument& argument) {
  if (const auto* value = std::get_if<ValueArgument>(&argument)) return value->bytes.size();
  if (std::holds_alternative<MemoryUse>(argument)) return sizeof(cl_mem);
  return std::nullopt;
}

/// Nothing for a struct.
std::optional<std::size_t> wanted_size(const KernelParameter& parameter) {
  if (parameter.is_handle()) return sizeof(cl_mem);
  return parameter.type ? std::optional(parameter.type->size()) : std::nullopt;
}

Finding too_small(const Memory& memory, const MemoryFacts& facts, const ApplicationCall& call) {
  Finding finding = finding_of(Rule::buffer_too_small, fmt::format("{} has {}, and {} needs {}", memory.name,
                                                                   counted(memory.byte_size(), "byte"),
                                                                   describe_call(call), facts.needed_bytes));
  finding.remedy = fmt::format(
      "Make the buffer at least {} bytes. If its size is right, launch fewer work-items, or have the kernel check its "
      "index.",
      facts.needed_bytes);
  return finding;
}

/// Working in place is allowed, until one work-item reads what another writes.
std::optional<Finding> passed_twice(const Launch& launch, std::size_t index,
                                    const std::vector<KernelParameter>& parameters, const CheckReport& checked) {
  const std::string& name = std::get<MemoryArgument>(launch.arguments[index]).name;
  const auto is_race = [&](const Finding& finding) {
    return finding.rule == Rule::data_race && finding.variable == name;
  };
  if (std::ranges::none_of(checked.findings, is_race)) return std::nullopt;
  for (std::size_t later = index + 1; later < std::min(launch.arguments.size(), parameters.size()); ++later) {
    const auto* other = std::get_if<MemoryArgument>(&launch.arguments[later]);
    if (other == nullptr || other->name != name) continue;
    return finding_of(
        Rule::same_buffer_twice,
        fmt::format("one buffer is passed for both {} and {} of {}, so its work-items overwrite each other's data",
                    parameters[index].name, parameters[later].name, launch.kernel));
  }
  return std::nullopt;
}

}  // namespace

bool is_too_small(const MemoryFacts& facts, const Memory& memory) {
  constexpr std::uint64_t kLargestLikelyBuffer = 1ULL << 31U;
  return !facts.has_access_before_start && facts.needed_bytes > memory.byte_size() + memory.type.size() &&
         facts.needed_bytes <= kLargestLikelyBuffer;
}

void HostFindings::learn_names(const LaunchRecord& launch, const std::vector<KernelParameter>& parameters) {
  constexpr std::size_t kMostNames = 4096;
  for (std::size_t index = 0; index < std::min(launch.arguments.size(), parameters.size()); ++index) {
    const auto* use = std::get_if<MemoryUse>(&launch.arguments[index]);
    if (use == nullptr || parameters[index].name.empty()) continue;
    names_.try_emplace(launch.memory[use->memory].root, parameters[index].name);
    if (names_.size() > kMostNames) names_.erase(std::next(names_.begin(), kMostNames / 2));
  }
}

bool HostFindings::check_arguments(const LaunchRecord& launch, const std::vector<KernelParameter>& parameters,
                                   const Run* checked) {
  const bool is_refused = checked != nullptr && checked->failure && checked->failure->error == CL_INVALID_ARG_SIZE;
  for (std::size_t index = 0; index < std::min(launch.arguments.size(), parameters.size()); ++index) {
    const KernelParameter& parameter = parameters[index];
    const std::optional<std::size_t> given = given_size(launch.arguments[index]);
    const std::optional<std::size_t> wanted = wanted_size(parameter);
    if (!given || parameter.kind == ParameterKind::local || (wanted ? given == wanted : !is_refused)) continue;
    const std::string name = parameter.name.empty() ? "" : ", " + parameter.name + ",";
    const std::string text =
        fmt::format("clSetKernelArg gives {} for argument {}{} of {}, which {}", counted(*given, "byte"), index, name,
                    launch.kernel.name, wanted ? fmt::format("takes {}", *wanted) : "is a struct of another size");
    add({finding_of(Rule::argument_size, text),
         {"clSetKernelArg", launch.argument_sites.at(index), launch.kernel.name, launch.number}});
    return true;
  }
  return false;
}

bool HostFindings::check_memory(const LaunchRecord& launch, const Variant& variant,
                                const std::vector<KernelParameter>& parameters, CheckReport& checked) {
  const Launch& step = launch_in(variant.steps);
  const ApplicationCall call{"clEnqueueNDRangeKernel", launch.site, launch.kernel.name, launch.number};
  bool found = false;
  for (std::size_t index = 0; index < step.arguments.size(); ++index) {
    const auto* named = std::get_if<MemoryArgument>(&step.arguments[index]);
    if (named == nullptr) continue;
    const Memory& memory = memory_named(variant.memory, named->name);
    const std::string& root = memory.sub_buffer() != nullptr ? memory.sub_buffer()->parent : memory.name;
    const auto add_in_place_of = [&](Rule checkers_rule, Finding finding) {
      const auto is_symptom = [&](const Finding& other) {
        return other.rule == checkers_rule && (other.variable == memory.name || other.variable == root);
      };
      if (const auto symptom = std::ranges::find_if(checked.findings, is_symptom); symptom != checked.findings.end()) {
        finding.other = fmt::format("in line {} of the kernel's source, {}", symptom->line, symptom->text);
        finding.work_item = symptom->work_item;
      }
      finding.variable = memory.name;
      found |= is_error(finding);
      if (is_error(finding)) std::erase_if(checked.findings, is_symptom);
      add({finding, call, launch.memory[std::get<MemoryUse>(launch.arguments[index]).memory]});
    };
    const MemoryFacts* facts = find_by(checked.memory, &MemoryFacts::name, memory.name);
    if (const auto misfit =
            index < parameters.size() ? misfit_of(memory, parameters[index], step, facts) : std::nullopt) {
      add_in_place_of(Rule::out_of_bounds, *misfit);
    } else if (facts != nullptr && is_too_small(*facts, memory)) {
      add_in_place_of(Rule::out_of_bounds, too_small(memory, *facts, call));
    }
    facts = find_by(checked.memory, &MemoryFacts::name, root);
    if (facts != nullptr && facts->unwritten_value_has_effect) {
      add_in_place_of(Rule::unwritten_read, finding_of(Rule::unwritten_buffer,
                                                       fmt::format("{} reads {}, and nothing has written what it reads",
                                                                   describe_call(call), memory.name)));
    }
    if (const auto twice = passed_twice(step, index, parameters, checked)) add_in_place_of(Rule::data_race, *twice);
  }
  return found;
}

void HostFindings::add(Draft draft) {
  constexpr std::size_t kMostFindings = 50;
  const auto is_same = [&](const Draft& known) {
    return known.finding.rule == draft.finding.rule && known.call.site == draft.call.site &&
           known.call.kernel == draft.call.kernel &&
           (!draft.memory || !known.memory || name_of(*known.memory) == name_of(*draft.memory));
  };
  if (drafts_.size() < kMostFindings && std::ranges::none_of(drafts_, is_same)) drafts_.push_back(std::move(draft));
}

std::string HostFindings::name_of(const SeenMemory& memory) const {
  const auto known = names_.find(memory.root);
  if (known != names_.end()) return known->second;
  return memory.image ? "an image" : "a buffer";
}

HostFindings::Draft HostFindings::draft_of(const MistakeRecord& mistake) const {
  const std::string call = describe_call(mistake.call);
  const std::string memory = mistake.memory ? name_of(*mistake.memory) : "";
  const auto draft = [&](Rule rule, std::string text, const char* other_words = "") {
    return Draft{finding_of(rule, std::move(text)), mistake.call, mistake.memory, mistake.other, other_words};
  };
  const auto before_its_end = [&](const char* direction, const char* what) {
    return fmt::format("the host memory of a non-blocking {} {} {} is {} before the command is known to have ended",
                       call, direction, memory, what);
  };
  switch (mistake.kind) {
    case Mistake::used_early: return draft(Rule::use_before_end, before_its_end("of", "used"), "it is used");
    case Mistake::never_awaited:
      return draft(Rule::use_before_end,
                   fmt::format("nothing waits for the end of a non-blocking {} of {}", call, memory));
    case Mistake::changed_in_write:
      return draft(Rule::changed_during_write, before_its_end("to", "changed or freed"), "it is changed");
    case Mistake::freed_in_write: return draft(Rule::changed_during_write, before_its_end("to", "freed"));
    case Mistake::unordered:
      return draft(
          Rule::unordered_commands,
          fmt::format("{} and an earlier {} both use {}, one of them writes it, and no queue or event orders them",
                      call, describe_call(mistake.other), memory),
          "the earlier command is made");
    case Mistake::mapped:
      return draft(Rule::kernel_on_mapped_memory, fmt::format("{} uses {} while it is mapped", call, memory),
                   "it was mapped");
    case Mistake::unflushed:
      return draft(Rule::unflushed_queue,
                   fmt::format("{} waits for an earlier {} on another queue, and nothing has flushed that queue, so "
                               "the wait may never end",
                               call, describe_call(mistake.other)),
                   "the earlier command is made");
    case Mistake::command_on_mapped:
      return draft(Rule::command_on_mapped_memory, fmt::format("{} uses {} while it is mapped", call, memory),
                   "it was mapped");
    case Mistake::used_after_unmap:
      return draft(Rule::use_after_unmap, fmt::format("the mapping of {} is used after {}", memory, call),
                   "it is used");
    case Mistake::host_pointer_changed:
      return draft(
          Rule::host_pointer_changed,
          fmt::format("{} uses {}, whose CL_MEM_USE_HOST_PTR memory the host has changed with no map and no write",
                      call, memory));
    case Mistake::waits_in_callback:
      return draft(Rule::wait_in_callback,
                   fmt::format("an event's callback waits in {}, which may never return", call));
    case Mistake::used_missing_result:
      return draft(Rule::ignored_error,
                   fmt::format("{} uses {}, though {} was refused", call, memory, describe_call(mistake.other)),
                   "the launch is made");
    case Mistake::released: break;
  }
  const std::string object = mistake.memory ? memory : "the " + mistake.object;
  return draft(Rule::use_after_release, fmt::format("{} uses {} after its release", call, object), "it was released");
}

Finding HostFindings::place(const Trace& trace, Draft draft) const {
  Finding& finding = draft.finding;
  const ApplicationCall& launch = draft.call.kernel.empty() ? draft.other : draft.call;
  std::tie(finding.kernel, finding.launch) = std::tie(launch.kernel, launch.launch);
  HostPlace call = locate(trace, draft.call.site);
  if (!call.lines.empty()) {
    finding.file = call.lines[0].file;
    finding.line = call.lines[0].line;
    const Strings source = split_lines(read_text_if_any(finding.file));
    if (finding.line >= 1 && finding.line <= source.size())
      finding.excerpt = shorten(trim(source[finding.line - 1]), 200);
  }
  if (call.lines.size() > 1)
    finding.caller = fmt::format("its function is called from {}:{}", call.lines[1].file, call.lines[1].line);
  if (call.lines.empty() && !call.module.empty())
    finding.caller = "it is " + call.in_words() + ", and a build with -g would show its line";
  if (draft.memory) {
    const std::string made = locate(trace, draft.memory->site).in_words();
    const std::string name = finding.variable.empty() ? name_of(*draft.memory) : finding.variable;
    finding.memory =
        fmt::format("{} ({}){}", name, counted(draft.memory->size, "byte"), made.empty() ? "" : ", made " + made);
  }
  const HostPlace other = locate(trace, draft.other.site);
  if (!other.lines.empty()) finding.other_line = other.lines[0].line;
  if (!other.lines.empty() || !draft.other.name.empty()) {
    finding.other = draft.other_words + (draft.other.name.empty() ? "" : " by " + draft.other.name) +
                    (other.lines.empty() ? "" : " " + other.in_words());
  }
  return finding;
}

std::vector<Finding> HostFindings::in_words(const Trace& trace) const {
  std::vector<Finding> findings;
  for (const MistakeRecord& mistake : trace.mistakes) {
    // An application that gives up at an error leaves much undone.
    if (mistake.kind != Mistake::never_awaited || trace.errors.empty())
      findings.push_back(place(trace, draft_of(mistake)));
  }
  for (const Draft& draft : drafts_) findings.push_back(place(trace, draft));
  std::ranges::stable_sort(findings, std::greater(), &Finding::weight);
  return findings;
}

}  // namespace clrepro

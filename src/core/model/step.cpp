#include "core/model/step.hpp"

#include <CL/cl.h>

#include <deque>

#include "util/lookup.hpp"
#include "util/overloaded.hpp"

namespace clrepro {

std::string describe(const Step& step) {
  return std::visit(
      Overloaded{
          [](const Launch& launch) { return "launch of " + launch.kernel; },
          [](const Write& write) { return "write to " + write.memory; },
          [](const Fill& fill) { return "fill of " + fill.memory; },
          [](const Copy& copy) { return "copy from " + copy.from + " to " + copy.to; },
          [](const RectCopy& copy) { return "copy of a region from " + copy.from.memory + " to " + copy.to.memory; },
          [](const Map& map) { return "map of " + map.memory; },
          [](const Unmap& unmap) { return "unmap of " + unmap.memory; },
          [](const UserEvent& event) { return "creation of the user event " + event.name; },
          [](const SetEvent& set) { return "setting of the user event " + set.name; },
          [&](const Sync& sync) {
            if (sync.kind == SyncKind::wait) return "wait for " + join(step.waits, ", ");
            return std::string(kSyncNames[static_cast<std::size_t>(sync.kind)]) + " of the queue " + step.queue;
          }},
      step.action);
}

bool enqueues(const Step& step) {
  return std::visit(
      Overloaded{[](const OneOf<Launch, Write, Fill, RectCopy, Map, Unmap> auto&) { return true; },
                 [](const Copy& copy) { return !copy.by_host; },
                 [](const Sync& sync) { return sync.kind == SyncKind::marker || sync.kind == SyncKind::barrier; },
                 [](const OneOf<UserEvent, SetEvent> auto&) { return false; }},
      step.action);
}

bool blocks(const Step& step) {
  return step.blocking.value_or(step.finish);
}

bool finishes_by_default(const Step& step) {
  return enqueues(step) && step.waits.empty() && step.event.empty() && !step.callback && !step.blocking &&
         !std::holds_alternative<Sync>(step.action);
}

bool is_sync(const Step& step, SyncKind kind) {
  const auto* sync = std::get_if<Sync>(&step.action);
  return sync != nullptr && sync->kind == kind;
}

const std::string& event_of(const Step& step) {
  const auto* user_event = std::get_if<UserEvent>(&step.action);
  return user_event != nullptr ? user_event->name : step.event;
}

std::size_t map_ended_by(const std::vector<Step>& steps, std::size_t unmap) {
  const std::string& memory = std::get<Unmap>(steps[unmap].action).memory;
  std::deque<std::size_t> open;
  for (std::size_t index = 0; index < unmap; ++index) {
    const auto* map = std::get_if<Map>(&steps[index].action);
    const auto* earlier = std::get_if<Unmap>(&steps[index].action);
    if (map != nullptr && map->memory == memory) open.push_back(index);
    if (earlier != nullptr && earlier->memory == memory && !open.empty()) open.pop_front();
  }
  return open.empty() ? unmap : open.front();
}

std::size_t unit_size(const std::vector<Memory>& memory, const RectCopy& copy) {
  const Memory& target = memory_named(memory, copy.to.memory);
  return (target.image() != nullptr ? target : memory_named(memory, copy.from.memory)).type.size();
}

std::vector<MemoryAccess> memory_used_by(const Step& step) {
  using Uses = std::vector<MemoryAccess>;
  Uses uses =
      std::visit(Overloaded{[](const Launch& launch) {
                              Uses passed;
                              for (const Argument& argument : launch.arguments) {
                                if (const auto* memory = std::get_if<MemoryArgument>(&argument))
                                  passed.push_back({memory->name, true});
                              }
                              return passed;
                            },
                            [](const Write& write) {
                              return Uses{{write.memory, true}};
                            },
                            [](const Fill& fill) {
                              return Uses{{fill.memory, true}};
                            },
                            [](const Copy& copy) {
                              return Uses{{copy.from, false}, {copy.to, true}};
                            },
                            [](const RectCopy& copy) {
                              return Uses{{copy.from.memory, false}, {copy.to.memory, true}};
                            },
                            [](const Map& map) {
                              return Uses{{map.memory, map.flags != CL_MAP_READ}, {map.to, true}, {map.from, false}};
                            },
                            [](const Unmap& unmap) {
                              return Uses{{unmap.memory, false}};
                            },
                            [](const OneOf<UserEvent, SetEvent, Sync> auto&) { return Uses{}; }},
                 step.action);
  std::erase_if(uses, [](const MemoryAccess& use) { return use.name.empty(); });
  return uses;
}

Strings kernel_names(const std::vector<Step>& steps) {
  Strings names;
  for (const Step& step : steps) {
    if (step.launch() != nullptr && !has(names, step.launch()->kernel)) names.push_back(step.launch()->kernel);
  }
  return names;
}

std::size_t first_launch(const std::vector<Step>& steps) {
  const auto found = std::ranges::find_if(steps, [](const Step& step) { return step.launch() != nullptr; });
  return static_cast<std::size_t>(found - steps.begin());
}

const Launch& launch_in(const std::vector<Step>& steps) {
  return std::get<Launch>(steps.at(first_launch(steps)).action);
}

bool passes_memory(const Launch& launch, const std::string& name) {
  return std::any_of(launch.arguments.begin(), launch.arguments.end(), [&](const Argument& argument) {
    const auto* memory = std::get_if<MemoryArgument>(&argument);
    return memory != nullptr && memory->name == name;
  });
}

long double group_size(const Launch& launch) {
  long double size = 1;
  for (const std::size_t extent : launch.local) size *= static_cast<long double>(extent);
  return size;
}

double work_item_count(const Launch& launch) {
  double count = 1;
  for (const std::size_t extent : launch.global) count *= static_cast<double>(extent);
  return count;
}

bool has_uneven_groups(const Launch& launch) {
  for (std::size_t axis = 0; axis < launch.local.size(); ++axis) {
    if (launch.local[axis] != 0 && launch.global[axis] % launch.local[axis] != 0) return true;
  }
  return false;
}

long double local_argument_bytes(const Launch& launch) {
  long double bytes = 0;
  for (const Argument& argument : launch.arguments) {
    if (const auto* local = std::get_if<LocalArgument>(&argument)) bytes += static_cast<long double>(local->bytes);
  }
  return bytes;
}

}  // namespace clrepro

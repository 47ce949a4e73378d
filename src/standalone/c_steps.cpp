#include "standalone/c_steps.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include "model/run.hpp"
#include "util/lookup.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
namespace {

std::string c_triple(const Triple& triple, std::size_t unit = 1) {
  return c_sizes({triple[0] * unit, triple[1], triple[2]});
}

/// Makes the calls that the worker makes, in its order.
class StepTranslator {
 public:
  StepTranslator(const Variant& variant, CPool& pool)
      : variant_(variant), pool_(pool), is_scheduled_(pool.code.helpers.contains("events")) {}

  Strings translate() {
    if (is_scheduled_) pool_.need({"begin_step"});
    for (index_ = 0; index_ < variant_.steps.size(); ++index_) {
      begin_step();
      std::visit([this](const auto& action) { add(action); }, step().action);
      end_step();
    }
    for (const std::size_t queue : busy_queues_)
      call("clFinish", is_scheduled_ ? fmt::format("queues[{}]", queue) : "queue");
    lines_.emplace_back(is_scheduled_ ? "\nbegin_step(\"read\", -1, 0);" : "\nenter(\"read\", -1);");
    if (is_scheduled_ && !variant_.expected.error) {
      pool_.need({"check_events"});
      lines_.emplace_back("check_events();");
    }
    return std::move(lines_);
  }

 private:
  const Step& step() const { return variant_.steps[index_]; }
  const Memory& named(const std::string& name) const { return memory_named(variant_.memory, name); }
  Storage storage(const std::string& name) const { return storage_of(variant_.memory, named(name)); }
  int blocking() const { return blocks(step()) ? 1 : 0; }
  static std::string handle(const std::string& name) { return "mem_" + name + ".handle"; }
  static std::string pointer(const std::string& name, std::size_t bytes = 0) {
    return name.empty() ? "NULL" : fmt::format("mem_{}.pointer{}", name, bytes == 0 ? "" : fmt::format(" + {}", bytes));
  }
  std::size_t queue_number(const std::string& name) const {
    return static_cast<std::size_t>(find_by(variant_.context.queues, &Queue::name, name) -
                                    variant_.context.queues.data());
  }

  template <typename... Arguments>
  void call(std::string_view function, const Arguments&... arguments) {
    lines_.push_back(fmt::format("CALL({}, {});", function, join({fmt::to_string(arguments)...}, ", ")));
  }
  template <typename... Arguments>
  void enqueue(std::string_view function, const Arguments&... arguments) {
    call(function, "queue", arguments..., c_event_arguments(pool_.code));
  }

  void begin_step() {
    const std::string stage = name_of(stage_of(step()));
    if (!is_scheduled_) return lines_.push_back(fmt::format("\nenter(\"{}\", {});", stage, index_));
    lines_.push_back(fmt::format("\nbegin_step(\"{}\", {}, /* queue {} */ {});", stage, index_, step().queue,
                                 queue_number(step().queue)));
    for (const std::string& name : step().waits) {
      pool_.need({"wait_for"});
      lines_.push_back(fmt::format("wait_for(/* {} */ {});", name, events_.at(name)));
    }
    if (!step().event.empty() || step().callback || (std::holds_alternative<Map>(step().action) && !blocks(step()))) {
      pool_.need({"keep_event"});
      const auto end = variant_.expected.events.find(step().event);
      const bool must_fail = end != variant_.expected.events.end() && end->second == EventEnd::error;
      lines_.emplace_back(must_fail ? "keep_event()->must_fail = 1;" : "keep_event();");
    }
    events_[event_of(step())] = index_;
  }

  void end_step() {
    const std::size_t queue = queue_number(step().queue);
    if (enqueues(step()) && !has(busy_queues_, queue)) busy_queues_.push_back(queue);
    if (const std::optional<Callback>& callback = step().callback) {
      pool_.need({"callbacks"});
      lines_.push_back(fmt::format("call_back({}, {});", kEventStatuses.full_name_of(callback->status),
                                   callback->sets.empty() ? "NULL" : event(callback->sets)));
    }
    if (step().finish) add(Sync{SyncKind::finish});
  }

  std::string event(const std::string& name) const {
    return fmt::format("/* {} */ events[{}].handle", name, events_.at(name));
  }

  std::string argument_code(std::size_t index, const Argument& argument) {
    const auto set = [&](const std::string& size, const std::string& value) {
      return fmt::format("CALL(clSetKernelArg, kernel, {}, {}, {});", index, size, value);
    };
    return std::visit(
        Overloaded{[&](const MemoryArgument& memory) {
                     if (storage(memory.name) == Storage::object)
                       return set("sizeof(cl_mem)", "&" + handle(memory.name));
                     return fmt::format(
                         "CALL({}, kernel, {}, mem_{}.pointer);",
                         is_svm(storage(memory.name)) ? "clSetKernelArgSVMPointer" : "clSetKernelArgMemPointerINTEL",
                         index, memory.name);
                   },
                   [&](const QueueArgument& queue) {
                     return set("sizeof(cl_queue)", fmt::format("&queues[{}]", queue_number(queue.name)));
                   },
                   [&](const NullArgument&) { return set("sizeof(cl_mem)", "(cl_mem[]){NULL}"); },
                   [&](const LocalArgument& local) { return set(std::to_string(local.bytes), "NULL"); },
                   [&](const ValueArgument& value) {
                     return set(std::to_string(value.bytes.size()),
                                value.type ? c_literal(value.type->scalar, value.bytes)
                                           : pool_.array("struct_bytes", c_array({Scalar::u8, value.bytes})));
                   },
                   [&](const SamplerArgument& sampler) {
                     pool_.need({"sampler"});
                     return fmt::format("set_sampler(kernel, {}, {}, {}, {});", index, int{sampler.normalized},
                                        kAddressingModes.full_name_of(sampler.addressing),
                                        kFilterModes.full_name_of(sampler.filter));
                   }},
        argument);
  }

  void add(const Launch& launch) {
    pool_.need({"launch", "require_limit"});
    lines_.push_back(fmt::format("kernel = find_kernel({});", c_string(launch.kernel)));
    for (std::size_t index = 0; index < launch.arguments.size(); ++index)
      lines_.push_back(argument_code(index, launch.arguments[index]));
    lines_.push_back(fmt::format("launch(kernel, {}, /* global */ {}, /* local */ {}, /* offset */ {});",
                                 launch.global.size(), c_sizes(launch.global), c_sizes(launch.local),
                                 c_sizes(launch.offset)));
  }

  void add(const Write& write) {
    pool_.need({"write"});
    lines_.push_back(fmt::format(
        "write_lanes(mem_{}, {}, {}, {}, {});", write.memory, blocking(), write.offset, write.lane_count,
        pool_.data(write.data, named(write.memory).type.scalar, write.lane_count, "written_" + write.memory)));
  }

  void add(const Fill& fill) {
    const std::size_t size = fill.pattern.size();
    const std::string pattern = c_literal(named(fill.memory).type.scalar, fill.pattern);
    if (storage(fill.memory) == Storage::object)
      return enqueue("clEnqueueFillBuffer", handle(fill.memory), pattern, size, fill.offset * size, fill.count * size);
    enqueue(is_svm(storage(fill.memory)) ? "clEnqueueSVMMemFill" : "clEnqueueMemFillINTEL",
            pointer(fill.memory, fill.offset * size), pattern, size, fill.count * size);
  }

  void add(const Copy& copy) {
    const std::size_t unit = named(copy.from).type.size();
    const std::size_t from = copy.from_offset * unit;
    const std::size_t to = copy.to_offset * unit;
    const std::size_t size = copy.count * unit;
    const Storage source = storage(copy.from);
    const Storage target = storage(copy.to);
    if (copy.by_host) {
      lines_.push_back(fmt::format("memmove({}, {}, {});", pointer(copy.to, to), pointer(copy.from, from), size));
    } else if (source == Storage::object && target == Storage::object) {
      enqueue("clEnqueueCopyBuffer", handle(copy.from), handle(copy.to), from, to, size);
    } else if (source == Storage::object) {
      enqueue("clEnqueueReadBuffer", handle(copy.from), blocking(), from, size, pointer(copy.to, to));
    } else if (target == Storage::object) {
      enqueue("clEnqueueWriteBuffer", handle(copy.to), blocking(), to, size, pointer(copy.from, from));
    } else {
      enqueue(is_svm(std::max(source, target)) ? "clEnqueueSVMMemcpy" : "clEnqueueMemcpyINTEL", blocking(),
              pointer(copy.to, to), pointer(copy.from, from), size);
    }
  }

  void add(const RectCopy& copy) {
    const std::size_t unit = unit_size(variant_.memory, copy);
    if (named(copy.from.memory).image() != nullptr || named(copy.to.memory).image() != nullptr)
      return add_image_copy(copy, unit);
    const bool is_write = storage(copy.from.memory) == Storage::host;
    const RectSide& first = is_write ? copy.to : copy.from;
    const RectSide& second = is_write ? copy.from : copy.to;
    const std::string shape = fmt::format("/* origins */ {}, {},\n    /* region */ {}, /* pitches */ {}, {}, {}, {}",
                                          c_triple(first.origin, unit), c_triple(second.origin, unit),
                                          c_triple(copy.region, unit), first.row_pitch * unit, first.slice_pitch * unit,
                                          second.row_pitch * unit, second.slice_pitch * unit);
    if (storage(second.memory) != Storage::host)
      return enqueue("clEnqueueCopyBufferRect", handle(first.memory), handle(second.memory), shape);
    enqueue(is_write ? "clEnqueueWriteBufferRect" : "clEnqueueReadBufferRect", handle(first.memory), blocking(), shape,
            pointer(second.memory));
  }

  void add_image_copy(const RectCopy& copy, std::size_t unit) {
    const bool from_image = named(copy.from.memory).image() != nullptr;
    const RectSide& image = from_image ? copy.from : copy.to;
    const RectSide& other = from_image ? copy.to : copy.from;
    const std::string origin = c_triple(image.origin);
    const std::string region = c_triple(copy.region);
    if (storage(other.memory) == Storage::host) {
      enqueue(from_image ? "clEnqueueReadImage" : "clEnqueueWriteImage", handle(image.memory), blocking(), origin,
              region, other.row_pitch * unit, slice_pitch_for(*named(image.memory).image(), other) * unit,
              pointer(other.memory, other.start() * unit));
    } else if (named(other.memory).image() != nullptr) {
      enqueue("clEnqueueCopyImage", handle(image.memory), handle(other.memory), origin, c_triple(other.origin), region);
    } else if (from_image) {
      enqueue("clEnqueueCopyImageToBuffer", handle(image.memory), handle(other.memory), origin, region,
              other.start() * unit);
    } else {
      enqueue("clEnqueueCopyBufferToImage", handle(other.memory), handle(image.memory), other.start() * unit, origin,
              region);
    }
  }

  void add(const Map& map) {
    pool_.need({"mapping"});
    const Memory& mapped = named(map.memory);
    const std::size_t unit = mapped.type.size();
    const std::string flags = "CL_MAP_" + join(kMapFlags.names_in(map.flags), " | CL_MAP_");
    const std::string own = fmt::format("map_{}", index_);
    const auto create = [&](const char* function, const std::string& part) {
      lines_.push_back(fmt::format("CREATE({}.start, {}, queue, {}, {}, {}, {}, {});", own, function,
                                   handle(map.memory), blocking(), flags, part, c_event_arguments(pool_.code)));
    };
    lines_.push_back(fmt::format("mapping {} = {{NULL, 0, 0}};", own));
    if (const Image* image = mapped.image()) {
      create("clEnqueueMapImage", fmt::format("{0}, {1},\n    &{2}.row_pitch, &{2}.slice_pitch", c_triple(map.origin),
                                              c_triple(map.region), own));
      if (image->kind == CL_MEM_OBJECT_IMAGE1D_ARRAY)
        lines_.push_back(fmt::format("{0}.row_pitch = {0}.slice_pitch;", own));
    } else if (storage(map.memory) == Storage::object) {
      create("clEnqueueMapBuffer", fmt::format("{}, {}", map.origin[0] * unit, map.region[0] * unit));
    } else {
      lines_.push_back(fmt::format("{}.start = {};", own, pointer(map.memory, map.origin[0] * unit)));
      enqueue("clEnqueueSVMMap", blocking(), flags, own + ".start", map.region[0] * unit);
    }
    if (blocks(step())) use_mapping(index_);
  }

  void use_mapping(std::size_t map_step) {
    const Map& map = std::get<Map>(variant_.steps[map_step].action);
    lines_.push_back(fmt::format("use_mapping(map_{}, {}, /* to */ {}, /* from */ {});", map_step,
                                 c_triple(map.region, named(map.memory).type.size()), pointer(map.to),
                                 pointer(map.from)));
  }

  void add(const Unmap& unmap) {
    const std::size_t map_step = map_ended_by(variant_.steps, index_);
    const std::string start = fmt::format("map_{}.start", map_step);
    if (!blocks(variant_.steps[map_step])) {
      call("clWaitForEvents", 1, fmt::format("&events[{}].handle", map_step));
      use_mapping(map_step);
    }
    if (storage(unmap.memory) != Storage::object) return enqueue("clEnqueueSVMUnmap", start);
    enqueue("clEnqueueUnmapMemObject", handle(unmap.memory), start);
  }

  void add(const UserEvent& made) {
    lines_.push_back(fmt::format("CREATE({}, clCreateUserEvent, context);", event(made.name)));
  }
  void add(const SetEvent& set) { call("clSetUserEventStatus", event(set.name), set.status); }

  void add(const Sync& sync) {
    switch (sync.kind) {
      case SyncKind::marker: return enqueue("clEnqueueMarkerWithWaitList");
      case SyncKind::barrier: return enqueue("clEnqueueBarrierWithWaitList");
      case SyncKind::flush: return call("clFlush", "queue");
      case SyncKind::wait: return call("clWaitForEvents", "wait_count", "waits");
      case SyncKind::finish: std::erase(busy_queues_, queue_number(step().queue)); return call("clFinish", "queue");
    }
  }

  const Variant& variant_;
  CPool& pool_;
  bool is_scheduled_;
  std::size_t index_ = 0;
  Strings lines_;
  std::map<std::string, std::size_t> events_;  ///< the step of each
  std::vector<std::size_t> busy_queues_;
};

}  // namespace

Strings steps_in_c(const Variant& variant, CPool& pool) {
  return StepTranslator(variant, pool).translate();
}

}  // namespace clrepro

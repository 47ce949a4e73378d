#pragma once

#include "layer/launches.hpp"
#include "layer/programs.hpp"

/// What the layer does about each call of protocol/watched_calls.hpp. A handler gets the Call, a function that passes
/// the call on and notes its error, and the call's parameters. The driver gets the application's own parameters.
namespace clrepro::layer::handlers {

/// The function to hand out for `name`, given the driver's own.
void* watched_extension(const char* name, void* function);

template <typename Item>
std::span<const Item> listed(const Item* items, std::size_t count) {
  return {items, items == nullptr ? 0 : count};
}

inline std::string bytes_at(const void* start, std::size_t size) {
  return start == nullptr ? "" : std::string(static_cast<const char*>(start), size);
}

/// Passes the call on, and gives what it made to `remember`.
auto create(Call& call, const auto& pass, const auto& remember, auto... parameters) {
  auto* made = pass(parameters...);
  call.report();
  if (made != nullptr) quietly([&] { remember(made); });
  return made;
}

/// The same, for what matters only to a run that saves data.
auto create_data(Call& call, const auto& pass, const auto& remember, auto... parameters) {
  return create(
      call, pass, [&](auto* made) { saves_data() ? remember(made) : void(); }, parameters...);
}

auto wait_on(const QueueWait& wait, QueueWait::Waited waited, Call& call, const auto& pass, auto... parameters) {
  const auto result = pass(parameters...);
  wait.end(call, waited);
  return result;
}

inline QueueWait::Waited waited_if(cl_bool blocking) {
  return blocking != CL_FALSE ? QueueWait::Waited::for_last_command : QueueWait::Waited::no;
}

/// Only its crash or hang matters: applications try these calls to see what there is.
inline constexpr auto plain = [](Call&, auto pass, auto... parameters) { return pass(parameters...); };

inline constexpr auto not_capturable = [](Call& call, auto pass, auto... parameters) {
  note("the application calls " + call.name() + ", whose kernels cannot be captured");
  return pass(parameters...);
};

inline constexpr auto look_up = [](Call&, auto pass, const char* name) { return watched_extension(name, pass(name)); };

inline constexpr auto look_up_for_platform = [](Call&, auto pass, cl_platform_id platform, const char* name) {
  return watched_extension(name, pass(platform, name));
};

// Memory and samplers

inline constexpr auto create_memory = [](Call& call, auto pass, auto... parameters) {
  return create_data(
      call, pass, [](cl_mem made) { remember_memory(made); }, parameters...);
};

inline constexpr auto create_sub_buffer = [](Call& call, auto pass, cl_mem parent, cl_mem_flags flags,
                                             cl_buffer_create_type type, const void* region, cl_int* error) {
  const auto remember = [&](cl_mem made) {
    remember_memory(made, parent, static_cast<const cl_buffer_region*>(region)->origin);
  };
  return create_data(call, pass, remember, parent, flags, type, region, error);
};

inline constexpr auto retain_memory = [](Call&, auto pass, cl_mem memory) {
  if (saves_data()) count_memory_reference(memory, 1);
  return pass(memory);
};

inline constexpr auto release_memory = [](Call&, auto pass, cl_mem memory) {
  if (saves_data()) count_memory_reference(memory, -1);
  return pass(memory);
};

inline constexpr auto create_sampler = [](Call& call, auto pass, auto... parameters) {
  return create_data(call, pass, remember_sampler, parameters...);
};

inline constexpr auto allocate_svm = [](Call& call, auto pass, cl_context context, cl_svm_mem_flags flags,
                                        std::size_t size, cl_uint alignment) {
  const Storage storage = (flags & CL_MEM_SVM_FINE_GRAIN_BUFFER) != 0 ? Storage::svm_fine : Storage::svm;
  const auto remember = [&](void* made) {
    remember_allocation(made, size, storage, (flags & CL_MEM_SVM_ATOMICS) != 0);
  };
  return create_data(call, pass, remember, context, flags, size, alignment);
};

inline constexpr auto allocate_host_usm = [](Call& call, auto pass, cl_context context, auto properties,
                                             std::size_t size, auto... rest) {
  const auto remember = [&](void* made) { remember_allocation(made, size, Storage::usm_host, false); };
  return create_data(call, pass, remember, context, properties, size, rest...);
};

template <Storage Kind>
inline constexpr auto allocate_usm = [](Call& call, auto pass, cl_context context, cl_device_id device, auto properties,
                                        std::size_t size, auto... rest) {
  const auto remember = [&](void* made) { remember_allocation(made, size, Kind, false); };
  return create_data(call, pass, remember, context, device, properties, size, rest...);
};

inline constexpr auto free_pointer = [](Call&, auto pass, cl_context context, void* pointer) {
  if (saves_data()) forget_allocation(pointer);
  return pass(context, pointer);
};

inline constexpr auto free_pointers = [](Call&, auto pass, cl_command_queue queue, cl_uint count, void** pointers,
                                         auto... rest) {
  for (const void* pointer : listed(pointers, count)) forget_allocation(pointer);
  return pass(queue, count, pointers, rest...);
};

// Programs

inline constexpr auto create_from_source = [](Call& call, auto pass, cl_context context, cl_uint count,
                                              const char** texts, const std::size_t* lengths, cl_int* error) {
  const auto remember = [&](cl_program made) {
    std::string source;
    for (cl_uint index = 0; index < count; ++index) {
      const bool is_counted = lengths != nullptr && lengths[index] != 0;
      source += is_counted ? std::string_view(texts[index], lengths[index]) : std::string_view(texts[index]);
    }
    remember_program(made, CodeKind::source, std::move(source));
  };
  return create(call, pass, remember, context, count, texts, lengths, error);
};

inline constexpr auto create_from_il = [](Call& call, auto pass, cl_context context, const void* code, std::size_t size,
                                          cl_int* error) {
  quietly([&] { call.works_on(record_loading(context, CodeKind::il, bytes_at(code, size))); });
  const auto remember = [&](cl_program made) { remember_program(made, CodeKind::il, bytes_at(code, size)); };
  return create(call, pass, remember, context, code, size, error);
};

inline constexpr auto create_from_binary = [](Call& call, auto pass, cl_context context, cl_uint count,
                                              const cl_device_id* devices, const std::size_t* sizes,
                                              const unsigned char** binaries, auto... rest) {
  const auto first = [&] { return count > 0 && sizes && binaries ? bytes_at(binaries[0], sizes[0]) : ""; };
  quietly([&] { call.works_on(record_loading(context, CodeKind::binary, first())); });
  const auto remember = [&](cl_program made) { remember_program(made, CodeKind::binary, first()); };
  return create(call, pass, remember, context, count, devices, sizes, binaries, rest...);
};

inline constexpr auto create_built_in = [](Call& call, auto pass, auto... parameters) {
  return create(
      call, pass, [](cl_program made) { remember_program(made, CodeKind::built_in, ""); }, parameters...);
};

inline constexpr auto specialise = [](Call&, auto pass, cl_program program, auto... rest) {
  quietly([&] { remember_specialisation(program); });
  return pass(program, rest...);
};

inline constexpr auto query_program = [](Call& call, auto pass, cl_program program, cl_program_info name,
                                         std::size_t size, void* value, std::size_t* size_given) {
  // Some drivers compile only when they are asked for the binary.
  if (name == CL_PROGRAM_BINARIES || name == CL_PROGRAM_BINARY_SIZES) call.works_on(last_build(program));
  const cl_int error = pass(program, name, size, value, size_given);
  if (error == CL_SUCCESS && name == CL_PROGRAM_BINARIES) {
    quietly([&] { record_binaries(program, listed(static_cast<unsigned char**>(value), size / sizeof(void*))); });
  }
  return error;
};

inline constexpr auto build = [](Call& call, auto pass, cl_program program, cl_uint count, const cl_device_id* devices,
                                 const char* options, auto... rest) {
  std::uint64_t id = 0;
  quietly([&] { call.works_on(id = record_build(program, count > 0 ? devices : nullptr, options)); });
  const cl_int error = pass(program, count, devices, options, rest...);
  quietly([&] { report_build(call, program, id); });
  return error;
};

inline constexpr auto compile = [](Call& call, auto pass, cl_program program, cl_uint count,
                                   const cl_device_id* devices, const char* options, cl_uint header_count,
                                   const cl_program* headers, const char** names, auto... rest) {
  std::uint64_t id = 0;
  quietly([&] {
    call.works_on(
        id = record_build(program, count > 0 ? devices : nullptr, options, listed(headers, header_count), names));
  });
  const cl_int error = pass(program, count, devices, options, header_count, headers, names, rest...);
  quietly([&] { report_build(call, program, id); });
  return error;
};

inline constexpr auto link = [](Call& call, auto pass, cl_context context, cl_uint count, const cl_device_id* devices,
                                const char* options, cl_uint input_count, const cl_program* inputs, auto... rest) {
  std::uint64_t id = 0;
  quietly([&] {
    cl_device_id device = first_device(context, count > 0 ? devices : nullptr);
    call.works_on(id = record_link(device, options, listed(inputs, input_count)));
  });
  cl_program made = pass(context, count, devices, options, input_count, inputs, rest...);
  quietly([&] {
    if (made != nullptr) remember_linked(made, id);
    report_build(call, made, id);
  });
  return made;
};

// Kernels

inline constexpr auto create_kernel = [](Call& call, auto pass, cl_program program, const char* name, cl_int* error) {
  const std::uint64_t id = last_build(program);
  call.works_on(id);
  cl_kernel made = pass(program, name, error);
  quietly([&] { made != nullptr ? remember_kernel(made, id) : report_build(call, program, id); });
  return made;
};

inline constexpr auto create_kernels = [](Call& call, auto pass, cl_program program, cl_uint room, cl_kernel* kernels,
                                          cl_uint* count) {
  const std::uint64_t id = last_build(program);
  call.works_on(id);
  cl_uint own_count = 0;
  if (count == nullptr) count = &own_count;
  const cl_int error = pass(program, room, kernels, count);
  quietly([&] {
    if (error != CL_SUCCESS) return report_build(call, program, id);
    for (cl_kernel made : listed(kernels, std::min(room, *count))) remember_kernel(made, id);
  });
  return error;
};

inline constexpr auto clone_kernel = [](Call& call, auto pass, cl_kernel original, cl_int* error) {
  return create(
      call, pass, [&](cl_kernel made) { remember_clone(made, original); }, original, error);
};

inline constexpr auto set_argument = [](Call& call, auto pass, cl_kernel kernel, cl_uint index, std::size_t size,
                                        const void* value) {
  constexpr std::size_t kLongestRefusedValue = 128;  // a size that was refused may be larger than what is there
  const cl_int error = pass(kernel, index, size, value);
  call.report();
  if (saves_data() && (error == CL_SUCCESS || value == nullptr || size <= kLongestRefusedValue)) {
    const auto form = value == nullptr ? RawArgument::Form::size_only : RawArgument::Form::bytes;
    quietly([&] { remember_argument(kernel, index, {form, bytes_at(value, size), size}, error != CL_SUCCESS); });
  }
  return error;
};

inline constexpr auto set_pointer = [](Call& call, auto pass, cl_kernel kernel, cl_uint index, const void* pointer) {
  const cl_int error = pass(kernel, index, pointer);
  call.report();
  if (saves_data() && error == CL_SUCCESS) {
    quietly([&] { remember_argument(kernel, index, {RawArgument::Form::pointer, "", 0, pointer}, false); });
  }
  return error;
};

// Queues

inline constexpr auto launch = [](Call& call, auto pass, cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                  const std::size_t* offset, const std::size_t* global, const std::size_t* local,
                                  cl_uint count, const cl_event* after, cl_event* event) {
  WatchedLaunch watched({queue, kernel, dimensions, offset, global, local, listed(after, count)});
  event = watched.event_place(event);
  const cl_int error = pass(queue, kernel, dimensions, offset, global, local, count, after, event);
  watched.after_enqueue(call, event);
  return error;
};

inline constexpr auto launch_task = [](Call& call, auto pass, cl_command_queue queue, cl_kernel kernel, cl_uint count,
                                       const cl_event* after, cl_event* event) {
  const std::size_t one = 1;
  WatchedLaunch watched({queue, kernel, 1, nullptr, &one, &one, listed(after, count)});
  event = watched.event_place(event);
  const cl_int error = pass(queue, kernel, count, after, event);
  watched.after_enqueue(call, event);
  return error;
};

inline constexpr auto release_queue = [](Call&, auto pass, cl_command_queue queue) {
  doubt_queue(queue);
  return pass(queue);
};

inline constexpr auto create_user_event = [](Call& call, auto pass, auto... parameters) {
  return create(
      call, pass, [](cl_event) { ++open_user_events; }, parameters...);
};

inline constexpr auto set_user_event = [](Call&, auto pass, cl_event event, cl_int status) {
  const cl_int error = pass(event, status);
  if (error == CL_SUCCESS) --open_user_events;
  return error;
};

inline constexpr auto set_event_callback = [](Call&, auto pass, cl_event event, cl_int status, auto callback,
                                              void* data) {
  using Held = std::pair<decltype(callback), void*>;
  Held* held = saves_data() && callback != nullptr ? new (std::nothrow) Held(callback, data) : nullptr;
  if (held == nullptr) return pass(event, status, callback, data);
  const auto marked = [](cl_event ended, cl_int reached, void* own) {
    const std::unique_ptr<Held> wanted(static_cast<Held*>(own));
    ++open_callbacks;
    wanted->first(ended, reached, wanted->second);
    --open_callbacks;
  };
  const cl_int error = pass(event, status, marked, held);
  if (error != CL_SUCCESS) delete held;
  return error;
};

inline constexpr auto finish = [](Call& call, auto pass, cl_command_queue queue) {
  return wait_on(QueueWait(queue), QueueWait::Waited::for_all, call, pass, queue);
};

inline constexpr auto wait_for_events = [](Call& call, auto pass, cl_uint count, const cl_event* events) {
  return wait_on(QueueWait(listed(events, count)), waited_if(CL_TRUE), call, pass, count, events);
};

inline constexpr auto transfer = [](Call& call, auto pass, cl_command_queue queue, cl_mem memory, cl_bool blocking,
                                    auto... rest) {
  return wait_on(QueueWait(queue), waited_if(blocking), call, pass, queue, memory, blocking, rest...);
};

inline constexpr auto pointer_transfer = [](Call& call, auto pass, cl_command_queue queue, cl_bool blocking,
                                            auto... rest) {
  return wait_on(QueueWait(queue), waited_if(blocking), call, pass, queue, blocking, rest...);
};

/// A blocking write may return once its data is copied, so it proves nothing about earlier launches.
inline constexpr auto enqueue = [](Call& call, auto pass, cl_command_queue queue, auto... rest) {
  return wait_on(QueueWait(queue), QueueWait::Waited::no, call, pass, queue, rest...);
};

}  // namespace clrepro::layer::handlers

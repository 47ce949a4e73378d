#include "worker/opencl/opencl_round.hpp"

#include "os/child_setup.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
namespace {

const std::size_t* data_or_null(const Sizes& sizes) {
  return sizes.empty() ? nullptr : sizes.data();
}

}  // namespace

Parts OpenClRound::run(const RoundRequest& request, Parts bulk) {
  bulk_ = std::move(bulk);
  channel_.enter(Stage::setup);
  memory_.create_all(request.memory, bulk_, request.fill_byte);
  run_steps(request);

  channel_.enter(Stage::read);
  const Blob reports = encode(schedule_.reports());
  Parts outputs;
  for (const std::string& name : request.read_back) outputs.push_back(memory_.read_back(memory_.named(name)));
  outputs.push_back(reports);
  return outputs;
}

void OpenClRound::release() {
  schedule_.release();
  if (!samplers_.empty()) channel_.announce("clReleaseSampler");
  samplers_.clear();
  memory_.release();
}

void OpenClRound::run_steps(const RoundRequest& request) {
  const StdoutRedirection to_kernel_output(kKernelOutput);
  std::size_t next_write = request.memory.size();
  for (std::size_t index = 0; index < request.steps.size(); ++index) {
    const Step& step = request.steps[index];
    channel_.enter(stage_of(step), index);
    schedule_.begin(index, step, request.timed && step.launch() != nullptr);
    std::visit(Overloaded{[&](const Launch& action) { launch(action); },
                          [&](const Write& action) { transfers_.write(action, bulk_.at(next_write++)); },
                          [&](const UserEvent& action) { schedule_.perform(action); },
                          [&](const SetEvent& action) { schedule_.perform(action); },
                          [&](const Sync& action) { schedule_.perform(action); },
                          [&](const auto& action) { transfers_.perform(action); }},
               step.action);
    schedule_.end();
  }
  schedule_.finish_all();
}

void OpenClRound::set_argument(cl_kernel kernel, cl_uint index, const Argument& argument) {
  const auto set = [&](std::size_t size, const void* value) {
    channel_.call(CLREPRO_API(clSetKernelArg), kernel, index, size, value);
  };
  const auto set_handle = [&](const void* handle) { set(sizeof handle, &handle); };
  const auto set_memory = [&](const std::string& name) {
    const Storage kind = memory_.storage(name);
    if (kind == Storage::object) return set_handle(memory_.handle(name));
    if (is_svm(kind)) return channel_.call(CLREPRO_API(clSetKernelArgSVMPointer), kernel, index, memory_.pointer(name));
    channel_.call(CLREPRO_EXTENSION(context_, clSetKernelArgMemPointerINTEL), kernel, index, memory_.pointer(name));
  };
  std::visit(Overloaded{[&](const MemoryArgument& memory) { set_memory(memory.name); },
                        [&](const NullArgument&) { set_handle(nullptr); },
                        [&](const QueueArgument& queue) { set_handle(context_.queue(queue.name)); },
                        [&](const LocalArgument& local) { set(local.bytes, nullptr); },
                        [&](const ValueArgument& value) { set(value.bytes.size(), value.bytes.data()); },
                        [&](const SamplerArgument& wanted) {
                          cl_sampler sampler = channel_.create(CLREPRO_API(clCreateSampler), context_.handle(),
                                                               static_cast<cl_bool>(wanted.normalized),
                                                               wanted.addressing, wanted.filter);
                          samplers_.emplace_back(sampler, false);
                          set_handle(sampler);
                        }},
             argument);
}

void OpenClRound::launch(const Launch& launch) {
  cl_kernel kernel = kernels_.at(launch.kernel)();
  for (cl_uint index = 0; index < launch.arguments.size(); ++index)
    set_argument(kernel, index, launch.arguments[index]);
  schedule_.enqueue(CLREPRO_API(clEnqueueNDRangeKernel), kernel, static_cast<cl_uint>(launch.global.size()),
                    data_or_null(launch.offset), launch.global.data(), data_or_null(launch.local));
}

}  // namespace clrepro

#include "worker/opencl_round.hpp"

#include "os/child_setup.hpp"
#include "util/overloaded.hpp"

namespace clrepro {
namespace {

constexpr std::size_t kPageSize = 4096;
constexpr std::array<std::size_t, 3> kImageOrigin{};

const std::size_t* data_or_null(const Sizes& sizes) {
  return sizes.empty() ? nullptr : sizes.data();
}

}  // namespace

Parts OpenClRound::run(const RoundRequest& request, Parts bulk) {
  memory_ = request.memory;
  channel_.enter(Stage::setup);
  for (std::size_t index = 0; index < memory_.size(); ++index) {
    if (memory_[index].sub_buffer() == nullptr) create(memory_[index], std::move(bulk.at(index)), request.fill_byte);
  }
  for (const Memory& memory : memory_) {
    if (memory.sub_buffer() != nullptr) create_sub_buffer(memory);
  }
  written_data_ = std::move(bulk);
  next_write_ = memory_.size();
  run_steps(request.steps);

  channel_.enter(Stage::read);
  Parts outputs;
  for (const std::string& name : request.read_back) outputs.push_back(read_back(memory_named(memory_, name)));
  return outputs;
}

void OpenClRound::release() {
  if (queue_is_busy_) {
    // A step was refused, and those before it may still be running.
    const StdoutRedirection to_kernel_output(kKernelOutput);
    channel_.announce("clFinish");
    clFinish(queue_);
  }
  if (!samplers_.empty()) channel_.announce("clReleaseSampler");
  samplers_.clear();
  if (!objects_.empty()) channel_.announce("clReleaseMemObject");
  for (const Memory& memory : memory_) {
    if (memory.sub_buffer() != nullptr) objects_.erase(memory.name);
  }
  objects_.clear();
  support_buffers_.clear();
}

void OpenClRound::create(const Memory& memory, Blob initial, unsigned char fill_byte) {
  const std::size_t size = memory.byte_size();
  if (initial.empty()) initial = Blob(std::string(size, static_cast<char>(fill_byte)));
  void* host = const_cast<char*>(initial.data());  // COPY_HOST_PTR only reads it
  cl_mem_flags flags = memory.flags;
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    host = std::aligned_alloc(kPageSize, (size + kPageSize - 1) / kPageSize * kPageSize);
    if (host == nullptr) throw OutOfMemory();
    host_memory_.emplace_back(host, std::free);
    std::memcpy(host, initial.data(), size);
  } else {
    flags |= CL_MEM_COPY_HOST_PTR;
  }
  if ((flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY)) == 0) flags |= CL_MEM_READ_WRITE;
  objects_[memory.name] =
      memory.image() != nullptr
          ? create_image(memory, flags, host)
          : cl::Memory(channel_.create(CLREPRO_API(clCreateBuffer), context_, flags, size, host), false);
}

cl::Memory OpenClRound::create_image(const Memory& memory, cl_mem_flags flags, void* host) {
  const Image& image = *memory.image();
  const bool is_array = image.kind == CL_MEM_OBJECT_IMAGE1D_ARRAY || image.kind == CL_MEM_OBJECT_IMAGE2D_ARRAY;
  const std::size_t dimensions = image.size.size() - (is_array ? 1 : 0);
  cl_image_desc description{};
  description.image_type = image.kind;
  description.image_width = image.size[0];
  description.image_height = dimensions > 1 ? image.size[1] : 0;
  description.image_depth = dimensions > 2 ? image.size[2] : 0;
  description.image_array_size = is_array ? image.size.back() : 0;
  if (image.kind == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    description.buffer = channel_.create(CLREPRO_API(clCreateBuffer), context_, flags, memory.byte_size(), host);
    support_buffers_.emplace_back(description.buffer, false);
    flags &= CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
    host = nullptr;
  }
  const cl_image_format format{image.order, image.channel};
  return cl::Memory(channel_.create(CLREPRO_API(clCreateImage), context_, flags, &format, &description, host), false);
}

void OpenClRound::create_sub_buffer(const Memory& memory) {
  const cl_buffer_region region{byte_origin(memory_, *memory.sub_buffer()), memory.byte_size()};
  objects_[memory.name] =
      cl::Memory(channel_.create(CLREPRO_API(clCreateSubBuffer), handle(memory.sub_buffer()->parent), memory.flags,
                                 cl_buffer_create_type{CL_BUFFER_CREATE_TYPE_REGION}, &region),
                 false);
}

void OpenClRound::run_steps(const std::vector<Step>& steps) {
  const StdoutRedirection to_kernel_output(kKernelOutput);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const Step& step = steps[index];
    channel_.enter(step.launch() != nullptr ? Stage::launch : Stage::transfer, index);
    finishes_step_ = step.finish;
    std::visit([this](const auto& action) { perform(action); }, step.action);
    queue_is_busy_ = !step.finish && index + 1 < steps.size();
    if (!queue_is_busy_) channel_.call(CLREPRO_API(clFinish), queue_);
  }
}

void OpenClRound::set_argument(cl_kernel kernel, cl_uint index, const Argument& argument) {
  const auto set = [&](std::size_t size, const void* value) {
    channel_.call(CLREPRO_API(clSetKernelArg), kernel, index, size, value);
  };
  const auto set_memory = [&](cl_mem object) { set(sizeof(cl_mem), &object); };
  std::visit(Overloaded{[&](const MemoryArgument& memory) { set_memory(handle(memory.name)); },
                        [&](const NullArgument&) { set_memory(nullptr); },
                        [&](const LocalArgument& local) { set(local.bytes, nullptr); },
                        [&](const ValueArgument& value) { set(value.bytes.size(), value.bytes.data()); },
                        [&](const SamplerArgument& wanted) {
                          cl_sampler sampler = channel_.create(CLREPRO_API(clCreateSampler), context_,
                                                               static_cast<cl_bool>(wanted.normalized),
                                                               wanted.addressing, wanted.filter);
                          samplers_.emplace_back(sampler, false);
                          set(sizeof(cl_sampler), &sampler);
                        }},
             argument);
}

void OpenClRound::perform(const Launch& launch) {
  cl_kernel kernel = kernels_.at(launch.kernel)();
  for (cl_uint index = 0; index < launch.arguments.size(); ++index)
    set_argument(kernel, index, launch.arguments[index]);
  channel_.call(CLREPRO_API(clEnqueueNDRangeKernel), queue_, kernel, static_cast<cl_uint>(launch.global.size()),
                data_or_null(launch.offset), launch.global.data(), data_or_null(launch.local), 0U, nullptr, nullptr);
}

void OpenClRound::perform(const Write& write) {
  const Blob& data = written_data_.at(next_write_++);
  channel_.call(CLREPRO_API(clEnqueueWriteBuffer), queue_, handle(write.memory), static_cast<cl_bool>(finishes_step_),
                write.offset * element_size(write.memory), data.size(), data.data(), 0U, nullptr, nullptr);
}

void OpenClRound::perform(const Fill& fill) {
  const std::size_t size = fill.pattern.size();
  channel_.call(CLREPRO_API(clEnqueueFillBuffer), queue_, handle(fill.memory), fill.pattern.data(), size,
                fill.offset * size, fill.count * size, 0U, nullptr, nullptr);
}

void OpenClRound::perform(const Copy& copy) {
  const std::size_t size = element_size(copy.from);
  channel_.call(CLREPRO_API(clEnqueueCopyBuffer), queue_, handle(copy.from), handle(copy.to), copy.from_offset * size,
                copy.to_offset * size, copy.count * size, 0U, nullptr, nullptr);
}

Blob OpenClRound::read_back(const Memory& memory) {
  constexpr std::size_t kStart = 0;
  constexpr cl_bool kBlocking = CL_TRUE;
  const std::size_t size = memory.byte_size();
  // Pre-filled, so that a read that delivers nothing shows as such.
  std::string bytes(size, static_cast<char>(kUnwrittenByte));
  const Image* image = memory.image();
  cl_mem source = handle(memory.name);
  if (is_hidden_from_host(memory_, memory)) {
    cl_mem staging =
        channel_.create(CLREPRO_API(clCreateBuffer), context_, cl_mem_flags{CL_MEM_READ_WRITE}, size, nullptr);
    support_buffers_.emplace_back(staging, false);
    if (image != nullptr) {
      channel_.call(CLREPRO_API(clEnqueueCopyImageToBuffer), queue_, source, staging, kImageOrigin.data(),
                    image->region().data(), kStart, 0U, nullptr, nullptr);
    } else {
      channel_.call(CLREPRO_API(clEnqueueCopyBuffer), queue_, source, staging, kStart, kStart, size, 0U, nullptr,
                    nullptr);
    }
    source = staging;
    image = nullptr;
  }
  if (image != nullptr) {
    channel_.call(CLREPRO_API(clEnqueueReadImage), queue_, source, kBlocking, kImageOrigin.data(),
                  image->region().data(), kStart, kStart, bytes.data(), 0U, nullptr, nullptr);
  } else {
    channel_.call(CLREPRO_API(clEnqueueReadBuffer), queue_, source, kBlocking, kStart, size, bytes.data(), 0U, nullptr,
                  nullptr);
  }
  return Blob(std::move(bytes));
}

}  // namespace clrepro

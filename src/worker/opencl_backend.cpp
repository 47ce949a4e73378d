#include "worker/opencl_backend.hpp"

#include <cstdio>
#include <filesystem>
#include <functional>

#include "worker/properties.hpp"

namespace clrepro {
namespace {

/// Some drivers explain an error only here.
void CL_CALLBACK print_context_error(const char* message, const void* /*details*/, std::size_t /*size*/,
                                     void* /*user*/) {
  std::fprintf(stderr, "%s\n", message);
}

void add_parameters(cl_kernel kernel, Properties& properties) {
  const std::uint64_t count = parse_unsigned(value_of(properties, "CL_KERNEL_NUM_ARGS")).value_or(0);
  for (cl_uint index = 0; index < count; ++index) {
    const InfoFunction info = std::bind_front(clGetKernelArgInfo, kernel, index);
    cl_kernel_arg_address_qualifier space = 0;
    cl_kernel_arg_type_qualifier qualifier = 0;
    if (info(CL_KERNEL_ARG_ADDRESS_QUALIFIER, sizeof space, &space, nullptr) != CL_SUCCESS) return;
    info(CL_KERNEL_ARG_TYPE_QUALIFIER, sizeof qualifier, &qualifier, nullptr);
    const std::string number = std::to_string(index);
    properties.push_back({"name " + number, query_text(info, CL_KERNEL_ARG_NAME)});
    properties.push_back({"type " + number, query_text(info, CL_KERNEL_ARG_TYPE_NAME)});
    properties.push_back({"qualifier " + number, std::to_string(qualifier)});
    properties.push_back({"space " + number, std::to_string(space)});
  }
}

}  // namespace

Inventory OpenClBackend::load(const LoadRequest& request) {
  LoadedDriver driver = load_opencl_driver(channel_, request.library);
  devices_ = std::move(driver.devices);
  return driver.inventory;
}

Opened OpenClBackend::open(const OpenRequest& request) {
  std::filesystem::current_path(request.directory);
  if (request.platform >= devices_.size() || request.device >= devices_[request.platform].size()) {
    channel_.enter(Stage::list);
    channel_.announce("clGetDeviceIDs");
    throw CallRefused(CL_DEVICE_NOT_FOUND);
  }
  device_ = devices_[request.platform][request.device];
  channel_.enter(Stage::setup);
  if (context_() == nullptr) {
    context_ = create_context();
    // The 1.x call works everywhere, whereas some 1.2 drivers never return from its successor.
    queue_ = cl::CommandQueue(
        channel_.create(CLREPRO_API(clCreateCommandQueue), context_(), device_.handle, cl_command_queue_properties{0}));
  }
  Opened opened;
  for (const Memory& memory : request.memory) {
    if (memory.image() != nullptr && !supports_format(memory)) opened.unsupported_images.push_back(memory.name);
  }
  return opened;
}

cl::Context OpenClBackend::create_context() {
  const std::array<cl_context_properties, 3> properties{CL_CONTEXT_PLATFORM,
                                                        reinterpret_cast<cl_context_properties>(device_.platform), 0};
  return cl::Context(channel_.create(CLREPRO_API(clCreateContext), properties.data(), 1U, &device_.handle,
                                     print_context_error, nullptr));
}

bool OpenClBackend::supports_format(const Memory& memory) {
  const Image& image = *memory.image();
  cl_mem_flags access = memory.flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
  if (access == 0) access = CL_MEM_READ_WRITE;
  cl_uint count = 0;
  channel_.call(CLREPRO_API(clGetSupportedImageFormats), context_(), access, image.kind, 0U, nullptr, &count);
  if (count == 0) return false;
  std::vector<cl_image_format> formats(count);
  channel_.call(CLREPRO_API(clGetSupportedImageFormats), context_(), access, image.kind, count, formats.data(),
                nullptr);
  return std::any_of(formats.begin(), formats.end(), [&](const cl_image_format& format) {
    return format.image_channel_order == image.order && format.image_channel_data_type == image.channel;
  });
}

cl_program OpenClBackend::create_il_program(const Blob& code) {
  if (device_.version >= Version{2, 1})
    return channel_.create(CLREPRO_API(clCreateProgramWithIL), context_(), code.data(), code.size());
  channel_.announce("clGetExtensionFunctionAddressForPlatform");
  const auto create = reinterpret_cast<decltype(&clCreateProgramWithIL)>(
      clGetExtensionFunctionAddressForPlatform(device_.platform, "clCreateProgramWithILKHR"));
  if (create == nullptr) throw CallRefused(CL_INVALID_OPERATION);
  return channel_.create("clCreateProgramWithILKHR", create, context_(), code.data(), code.size());
}

Built OpenClBackend::build(const BuildRequest& request, const Blob& code) {
  channel_.enter(Stage::build);
  const std::string source = code.text();
  const char* text = source.c_str();
  const std::size_t length = source.size();
  if (request.is_binary) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(text);
    program_ = cl::Program(channel_.create(CLREPRO_API(clCreateProgramWithBinary), context_(), 1U, &device_.handle,
                                           &length, &bytes, nullptr));
  } else {
    program_ = cl::Program(
        request.is_il ? create_il_program(code)
                      : channel_.create(CLREPRO_API(clCreateProgramWithSource), context_(), 1U, &text, &length));
  }
  channel_.announce("clBuildProgram");
  const cl_int error = clBuildProgram(program_(), 1, &device_.handle, request.options.c_str(), nullptr, nullptr);
  channel_.announce("clGetProgramBuildInfo");
  return {error, query_text(std::bind_front(clGetProgramBuildInfo, program_(), device_.handle), CL_PROGRAM_BUILD_LOG)};
}

Kernels OpenClBackend::create_kernels(const KernelsRequest& request) {
  static constexpr std::array kKernelQueries{PropertyQuery{"CL_KERNEL_NUM_ARGS", CL_KERNEL_NUM_ARGS, Answer::number}};
  channel_.enter(Stage::build);
  Kernels described;
  for (const std::string& name : request.names) {
    if (!kernels_.contains(name))
      kernels_[name] = cl::Kernel(channel_.create(CLREPRO_API(clCreateKernel), program_(), name.c_str()));
    cl_kernel kernel = kernels_[name]();
    channel_.announce("clGetKernelWorkGroupInfo");
    Properties properties = query_properties(std::bind_front(clGetKernelWorkGroupInfo, kernel, device_.handle),
                                             kernel_work_group_queries());
    channel_.announce("clGetKernelInfo");
    for (Property& property : query_properties(std::bind_front(clGetKernelInfo, kernel), kKernelQueries)) {
      properties.push_back(std::move(property));
    }
    if (request.describe_parameters) add_parameters(kernel, properties);
    described.kernels.push_back({name, std::move(properties)});
  }
  return described;
}

Parts OpenClBackend::run_round(const RoundRequest& request, Parts bulk) {
  return round_.emplace(channel_, context_(), queue_(), kernels_).run(request, std::move(bulk));
}

void OpenClBackend::release(const ReleaseRequest& request) {
  channel_.enter(Stage::teardown);
  if (round_) round_->release();
  round_.reset();
  if (request.memory_only) return;
  if (!kernels_.empty()) channel_.announce("clReleaseKernel");
  kernels_.clear();
  if (request.keep_program) return;
  if (request.stay_warm && spare_context_() == nullptr) {
    try {
      spare_context_ = create_context();
    } catch (const CallRefused&) {  // NOLINT(bugprone-empty-catch): a device that allows one context is only slower
    }
  }
  channel_.announce("clReleaseProgram");
  program_ = cl::Program();
  channel_.announce("clReleaseCommandQueue");
  queue_ = cl::CommandQueue();
  channel_.announce("clReleaseContext");
  context_ = cl::Context();
}

}  // namespace clrepro

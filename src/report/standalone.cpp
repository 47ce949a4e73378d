#include "report/standalone.hpp"

#include <CL/cl.h>
#include <fmt/format.h>

#include <array>

#include "report/c_case.hpp"
#include "report/c_text.hpp"

namespace clrepro {
namespace {

// clang-format off
#define NAMED(name) NamedConstant{#name, CL_##name}
constexpr std::array kQueryList{
    NAMED(PLATFORM_NAME), NAMED(PLATFORM_VERSION), NAMED(CONTEXT_PLATFORM), NAMED(PROGRAM_BUILD_LOG),
    NAMED(BUFFER_CREATE_TYPE_REGION), NAMED(KERNEL_WORK_GROUP_SIZE), NAMED(KERNEL_LOCAL_MEM_SIZE), NAMED(DRIVER_VERSION),
    NAMED(DEVICE_TYPE), NAMED(DEVICE_TYPE_CPU), NAMED(DEVICE_TYPE_GPU), NAMED(DEVICE_NAME), NAMED(DEVICE_VENDOR),
    NAMED(DEVICE_VERSION), NAMED(DEVICE_OPENCL_C_VERSION), NAMED(DEVICE_OPENCL_C_ALL_VERSIONS),
    NAMED(DEVICE_OPENCL_C_FEATURES), NAMED(DEVICE_EXTENSIONS), NAMED(DEVICE_IL_VERSION), NAMED(DEVICE_MAX_COMPUTE_UNITS),
    NAMED(DEVICE_MAX_WORK_GROUP_SIZE), NAMED(DEVICE_LOCAL_MEM_SIZE), NAMED(DEVICE_GLOBAL_MEM_SIZE),
    NAMED(DEVICE_MAX_MEM_ALLOC_SIZE), NAMED(DEVICE_MEM_BASE_ADDR_ALIGN), NAMED(DEVICE_IMAGE_SUPPORT),
    NAMED(DEVICE_IMAGE2D_MAX_WIDTH), NAMED(DEVICE_IMAGE2D_MAX_HEIGHT), NAMED(DEVICE_IMAGE3D_MAX_WIDTH),
    NAMED(DEVICE_IMAGE3D_MAX_HEIGHT), NAMED(DEVICE_IMAGE3D_MAX_DEPTH), NAMED(DEVICE_IMAGE_MAX_BUFFER_SIZE),
    NAMED(DEVICE_IMAGE_MAX_ARRAY_SIZE)};
#undef NAMED
// clang-format on

/// The OpenCL constants that the code names, and no others.
Json constants_in(const std::string& code) {
  const ConstantTable queries{"CL_", kQueryList};
  Json constants = Json::array();
  for (const ConstantTable* table : {&queries, &kMemoryFlags, &kImageKinds, &kChannelOrders, &kChannelTypes,
                                     &kAddressingModes, &kFilterModes, &kErrorCodes}) {
    for (const NamedConstant& constant : table->constants) {
      const std::string name = table->full_name_of(constant.value);
      if (!contains_word(code, name)) continue;
      constants.push_back(
          {{"name", name},
           {"value", constant.value < 0 ? std::to_string(constant.value) : fmt::format("{:#x}", constant.value)}});
    }
  }
  return constants;
}

}  // namespace

FileTree standalone_files(const Templates& templates, const Case& subject) {
  CaseInC code = translate_to_c(subject);
  std::size_t most_memory = 1;
  std::size_t most_kernels = 1;
  for (const Variant& variant : subject.variants) {
    most_memory =
        std::max(most_memory, 3 * variant.memory.size());  // each may have a buffer behind it, and a staging copy
    most_kernels = std::max(most_kernels, kernel_names(variant.steps).size());
  }
  Json parts{{"case_name", c_string(shorten(subject.name, 200))},
             {"most_memory_objects", most_memory},
             {"most_kernels", most_kernels}};
  for (const std::string& helper : code.helpers) parts[helper] = true;

  Json whole{{"title", c_comment(shorten(subject.title, 300))},
             {"version", CLREPRO_VERSION},
             {"sources", code.sources},
             {"definitions", code.definitions},
             {"variants", code.variants}};
  std::string all = join(code.definitions, "\n");
  const auto add_part = [&](const std::string& name) {
    const std::string text = templates.render("standalone/" + name + ".c.in", parts);
    all += text;
    whole[name] = name == "main" ? std::string(trim(text)) : text;
  };
  for (const char* name : {"result", "device", "data", "host", "checks", "supervise", "main"}) add_part(name);
  parts["constants"] = constants_in(all);
  add_part("opencl");

  code.files["repro.c"] = Blob(templates.render("standalone/repro.c.in", whole));
  for (const std::string name : {"CMakeLists.txt", "run-on-android.sh"})
    code.files[name] = Blob(templates.text_of("standalone/" + name));
  return std::move(code.files);
}

}  // namespace clrepro

#include "model/device.hpp"

#include <algorithm>

namespace clrepro {
namespace {

constexpr std::array<std::string_view, 24> kDriverVariablePrefixes{
    "POCL_",           "OCL_",       "OPENCL_",    "RUSTICL_",  "IGC_",    "NEO",   "CL_CONFIG_",
    "AMD_OCL_",        "AMD_COMGR_", "GPU_",       "OCLGRIND_", "CUDA_",   "ZE_",   "HSA_",
    "ROCR_",           "MESA_",      "GALLIUM_",   "LP_",       "CLOVER_", "CLVK_", "LD_PRELOAD",
    "LD_LIBRARY_PATH", "AMD_DEBUG",  "INTEL_DEBUG"};

}  // namespace

bool is_driver_variable(const std::string& name) {
  return std::any_of(kDriverVariablePrefixes.begin(), kDriverVariablePrefixes.end(),
                     [&](std::string_view prefix) { return name.starts_with(prefix); });
}

bool Device::has_extension(const std::string& name) const {
  return contains_word(value_of(properties, "CL_DEVICE_EXTENSIONS"), name) ||
         contains_word(value_of(properties, "CL_DEVICE_OPENCL_C_FEATURES"), name);
}

std::optional<std::uint64_t> Device::limit(const std::string& property) const {
  return parse_unsigned(value_of(properties, property));
}

}  // namespace clrepro

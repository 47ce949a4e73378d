#include "format/driver_variables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "util/lookup.hpp"

namespace clrepro {
namespace {

const Strings kWordVariables = split(
    "POCL_AFFINITY POCL_CPU_LOCAL_MEM_SIZE POCL_CPU_MAX_CU_COUNT POCL_DEBUG POCL_DEVICES "
    "POCL_FORCE_PARALLEL_OUTER_LOOP "
    "POCL_FULL_REPLICATION_THRESHOLD POCL_KERNELLIB_NAME POCL_LLVM_CPU_NAME POCL_LLVM_VERIFY POCL_MAX_COMPUTE_UNITS "
    "POCL_MAX_PTHREAD_COUNT POCL_MAX_WORK_GROUP_SIZE POCL_MEMORY_LIMIT POCL_PTHREAD_MIN_THREADS POCL_SIGFPE_HANDLER "
    "POCL_VECTORIZER_FORCE_VECTOR_WIDTH POCL_VECTORIZER_PREFER_VECTOR_WIDTH POCL_VECTORIZER_REMARKS "
    "POCL_WILOOPS_MAX_UNROLL_COUNT POCL_WORK_GROUP_METHOD POCL_WORK_GROUP_SPECIALIZATION "
    "CL_CONFIG_CPU_FORCE_LOCAL_MEM_SIZE CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE CL_CONFIG_CPU_FORCE_PRIVATE_MEM_SIZE "
    "CL_CONFIG_CPU_FORCE_WORK_GROUP_SIZE CL_CONFIG_CPU_RT_LOOP_UNROLL_FACTOR CL_CONFIG_CPU_TARGET_ARCH "
    "CL_CONFIG_CPU_VECTORIZER_MODE CL_CONFIG_USE_FAST_RELAXED_MATH CL_CONFIG_USE_VECTORIZER "
    "NEOReadDebugKeys OverrideDefaultFP64Settings "
    "RUSTICL_CL_VERSION RUSTICL_DEBUG RUSTICL_DEVICE_TYPE RUSTICL_FEATURES RUSTICL_MAX_WORK_GROUPS "
    "ACO_DEBUG AMD_DEBUG GALLIVM_PERF INTEL_DEBUG LP_NATIVE_VECTOR_WIDTH LP_NUM_THREADS NIR_DEBUG R600_DEBUG "
    "CLOVER_DEVICE_CLC_VERSION_OVERRIDE CLOVER_DEVICE_VERSION_OVERRIDE "
    "AMD_LOG_LEVEL AMD_SERIALIZE_COPY AMD_SERIALIZE_KERNEL HSA_ENABLE_SDMA HSA_OVERRIDE_GFX_VERSION HSA_XNACK "
    "CUDA_DEVICE_MAX_CONNECTIONS CUDA_FORCE_PTX_JIT CUDA_LAUNCH_BLOCKING CUDA_MODULE_LOADING "
    "OCLGRIND_CHECK_API OCLGRIND_COMPUTE_UNITS OCLGRIND_DATA_RACES OCLGRIND_LOCAL_MEM_SIZE OCLGRIND_MAX_WGSIZE "
    "OCLGRIND_NUM_THREADS OCLGRIND_UNINITIALIZED "
    "ZE_AFFINITY_MASK ZE_FLAT_DEVICE_HIERARCHY ZE_SERIALIZE ZE_SHARED_FORCE_DEVICE_ALLOC");

/// Intel's and AMD's GPU drivers have hundreds of switches. A number is no path, whichever of them it is given to.
const Strings kNumberPrefixes{"IGC_", "NEO_", "GPU_"};
/// These make a driver read or write files of its own choosing, or undo what clrepro sets.
const Strings kFileWords{"dump", "override", "cache", "dir", "path", "file", "lib", "log"};

bool is_number_switch(const std::string& name) {
  const auto starts = [&](const std::string& prefix) { return name.starts_with(prefix); };
  const auto mentions = [lower = to_lower(name)](const std::string& word) { return contains(lower, word); };
  return is_identifier(name) && std::any_of(kNumberPrefixes.begin(), kNumberPrefixes.end(), starts) &&
         std::none_of(kFileWords.begin(), kFileWords.end(), mentions);
}

bool is_plain_words(const std::string& value) {
  return value.size() <= 200 && !contains(value, "..") && std::all_of(value.begin(), value.end(), [](char letter) {
           return std::isalnum(static_cast<unsigned char>(letter)) != 0 || has(std::string_view(" ,._+-"), letter);
         });
}

}  // namespace

DriverVariables read_variables(const JsonNode& node) {
  DriverVariables variables;
  for (const auto& [name, member] : node.members()) {
    if (member.json().is_null()) continue;
    const std::string value = member.json().is_number_integer() ? member.json().dump() : member.text();
    if (has(kWordVariables, name)) {
      if (!is_plain_words(value)) member.reject("a variable's value is plain words or numbers, and never a path");
    } else if (is_number_switch(name)) {
      if (!parse_unsigned(value.starts_with('-') ? value.substr(1) : value)) member.reject("expected a whole number");
    } else {
      member.reject(
          fmt::format("a case may set only known switches of a driver, and {} is none; set it in your shell. {}", name,
                      suggestion(name, kWordVariables)));
    }
    variables[name] = value;
  }
  return variables;
}

}  // namespace clrepro

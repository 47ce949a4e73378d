// The loader drops a driver that lacks any of these entry points, though most tables may stay empty.
#include "driver.h"

// NOLINTBEGIN(bugprone-macro-parentheses): one argument is a type
#define TABLE(name, type, fill)                                                         \
  ZE_DLLEXPORT ze_result_t name##ProcAddrTable(ze_api_version_t version, type* table) { \
    fill;                                                                               \
    return ZE_RESULT_SUCCESS;                                                           \
  }
// NOLINTEND(bugprone-macro-parentheses)
#define EMPTY(name, type) TABLE(name, type, (void)table)
#define TOOL(name) EMPTY(name, void)

// clang-format off
TABLE(zeGetGlobal, ze_global_dditable_t, fill_global_table(table))
TABLE(zeGetDriver, ze_driver_dditable_t, fill_driver_table(table))
TABLE(zeGetDevice, ze_device_dditable_t, fill_device_table(table))
TABLE(zeGetContext, ze_context_dditable_t, fill_context_table(table))
TABLE(zeGetMem, ze_mem_dditable_t, fill_memory_table(table))
TABLE(zeGetCommandQueue, ze_command_queue_dditable_t, fill_queue_table(table))
TABLE(zeGetCommandList, ze_command_list_dditable_t, fill_list_table(table))
TABLE(zeGetModule, ze_module_dditable_t, fill_module_table(table))
TABLE(zeGetModuleBuildLog, ze_module_build_log_dditable_t, fill_log_table(table))
TABLE(zeGetKernel, ze_kernel_dditable_t, fill_kernel_table(table))
TABLE(zeGetKernelExp, ze_kernel_exp_dditable_t, fill_kernel_extension_table(table))
EMPTY(zeGetEvent, ze_event_dditable_t) EMPTY(zeGetEventPool, ze_event_pool_dditable_t)
EMPTY(zeGetFence, ze_fence_dditable_t) EMPTY(zeGetImage, ze_image_dditable_t) EMPTY(zeGetSampler, ze_sampler_dditable_t)
EMPTY(zeGetPhysicalMem, ze_physical_mem_dditable_t) EMPTY(zeGetVirtualMem, ze_virtual_mem_dditable_t)
TOOL(zesGetDevice) TOOL(zesGetDiagnostics) TOOL(zesGetDriver) TOOL(zesGetEngine) TOOL(zesGetFabricPort) TOOL(zesGetFan)
TOOL(zesGetFirmware) TOOL(zesGetFrequency) TOOL(zesGetLed) TOOL(zesGetMemory) TOOL(zesGetPerformanceFactor)
TOOL(zesGetPower) TOOL(zesGetPsu) TOOL(zesGetRas) TOOL(zesGetScheduler) TOOL(zesGetStandby) TOOL(zesGetTemperature)
TOOL(zetGetCommandList) TOOL(zetGetContext) TOOL(zetGetDebug) TOOL(zetGetDevice) TOOL(zetGetKernel)
TOOL(zetGetMetricGroup) TOOL(zetGetMetric) TOOL(zetGetMetricQueryPool) TOOL(zetGetMetricQuery)
TOOL(zetGetMetricStreamer) TOOL(zetGetModule) TOOL(zetGetTracerExp)
    // clang-format on

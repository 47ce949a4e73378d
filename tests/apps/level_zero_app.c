// level-zero-app MODULE LAUNCHES: launches `k(global int *data, int turn)` of a SPIR-V module, two launches to a list.
#include <level_zero/ze_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { kCount = 64, kGroup = 8 };

static void check(ze_result_t result) {
  if (result == ZE_RESULT_SUCCESS) return;
  fprintf(stderr, "Level Zero error %#x\n", result);
  exit(7);
}

static ze_kernel_handle_t load_kernel(ze_context_handle_t context, ze_device_handle_t device, const char* path) {
  static uint8_t code[1 << 16];
  FILE* file = fopen(path, "rb");
  const ze_module_desc_t module_wanted = {ZE_STRUCTURE_TYPE_MODULE_DESC, NULL, ZE_MODULE_FORMAT_IL_SPIRV,
                                          fread(code, 1, sizeof code, file), code};
  fclose(file);
  ze_module_handle_t module = NULL;
  check(zeModuleCreate(context, device, &module_wanted, &module, NULL));
  const ze_kernel_desc_t wanted = {ZE_STRUCTURE_TYPE_KERNEL_DESC, NULL, 0, "k"};
  ze_kernel_handle_t kernel = NULL;
  check(zeKernelCreate(module, &wanted, &kernel));
  check(zeKernelSetGroupSize(kernel, kGroup, 1, 1));
  return kernel;
}

int main(int words, char** word) {
  if (words != 3) return 2;
  uint32_t one = 1;
  ze_driver_handle_t driver = NULL;
  ze_device_handle_t device = NULL;
  ze_context_handle_t context = NULL;
  const ze_context_desc_t context_wanted = {ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  check(zeInit(0));
  check(zeDriverGet(&one, &driver));
  check(zeDeviceGet(driver, &one, &device));
  check(zeContextCreate(driver, &context_wanted, &context));

  const uint32_t compute_group = 1;  // of the test driver
  const ze_command_queue_desc_t queue_wanted = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, NULL, compute_group};
  const ze_command_list_desc_t list_wanted = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, NULL, compute_group};
  const ze_device_mem_alloc_desc_t memory_wanted = {ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  ze_command_queue_handle_t queue = NULL;
  ze_command_list_handle_t list = NULL;
  int values[kCount];
  void* data = NULL;
  check(zeCommandQueueCreate(context, device, &queue_wanted, &queue));
  check(zeCommandListCreate(context, device, &list_wanted, &list));
  check(zeMemAllocDevice(context, &memory_wanted, 2 * sizeof values, sizeof(int), device, &data));
  ze_kernel_handle_t kernel = load_kernel(context, device, word[1]);
  check(zeKernelSetArgumentValue(kernel, 0, sizeof data, &data));
  for (int index = 0; index < kCount; ++index) values[index] = index;
  check(zeCommandListAppendMemoryCopy(list, data, values, sizeof values, NULL, 0, NULL));

  const int launches = (int)strtol(word[2], NULL, 10);
  const ze_group_count_t groups = {kCount / kGroup, 1, 1};
  for (int turn = 1; turn <= launches; ++turn) {
    check(zeKernelSetArgumentValue(kernel, 1, sizeof turn, &turn));
    check(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    check(zeCommandListAppendLaunchKernel(list, kernel, &groups, NULL, 0, NULL));
    if (turn % 2 != 0 && turn < launches) continue;
    check(zeCommandListAppendBarrier(list, NULL, 0, NULL));
    check(zeCommandListAppendMemoryCopy(list, values, data, sizeof values, NULL, 0, NULL));
    check(zeCommandListClose(list));
    check(zeCommandQueueExecuteCommandLists(queue, 1, &list, NULL));
    check(zeCommandQueueSynchronize(queue, UINT64_MAX));
    check(zeCommandListReset(list));
  }
  printf("last %d\n", values[kCount - 1]);
  return 0;
}

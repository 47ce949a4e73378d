// A command list is an OpenCL queue whose commands wait behind a user event until the list is executed.
#include <stdlib.h>

#include "driver.h"

enum { kComputeGroup = 1 };

struct _ze_command_list_handle_t {
  ze_context_handle_t owner;
  cl_command_queue queue;
  cl_event gate;
  bool is_closed;
  bool lacks_barrier;
};

struct _ze_command_queue_handle_t {
  ze_context_handle_t owner;
  ze_command_list_handle_t running;
};

static ze_result_t create_queue(ze_context_handle_t context, ze_device_handle_t device,
                                const ze_command_queue_desc_t* wanted, ze_command_queue_handle_t* out) {
  if (wanted->ordinal != kComputeGroup) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  *out = calloc(1, sizeof **out);
  (*out)->owner = context;
  ++context->objects;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_queue(ze_command_queue_handle_t queue) {
  --queue->owner->objects;
  free(queue);
  return ZE_RESULT_SUCCESS;
}

static cl_int open_gate(ze_command_list_handle_t list) {
  if (list->gate == NULL) return CL_SUCCESS;
  const cl_int error = cl->clSetUserEventStatus(list->gate, CL_COMPLETE);
  cl->clReleaseEvent(list->gate);
  list->gate = NULL;
  return error;
}

static ze_result_t execute(ze_command_queue_handle_t queue, uint32_t count, ze_command_list_handle_t* lists,
                           ze_fence_handle_t fence) {
  if (count != 1 || !lists[0]->is_closed) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  queue->running = lists[0];
  return translated(open_gate(lists[0]));
}

static ze_result_t synchronize(ze_command_queue_handle_t queue, uint64_t timeout) {
  ze_command_list_handle_t list = queue->running;
  queue->running = NULL;
  return list == NULL ? ZE_RESULT_SUCCESS : translated(cl->clFinish(list->queue));
}

static ze_result_t create_list(ze_context_handle_t context, ze_device_handle_t device,
                               const ze_command_list_desc_t* wanted, ze_command_list_handle_t* out) {
  if (wanted->commandQueueGroupOrdinal != kComputeGroup) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  cl_int error = 0;
  *out = malloc(sizeof **out);
  **out = (struct _ze_command_list_handle_t){context, cl->clCreateCommandQueue(context->context, cl_device, 0, &error)};
  ++context->objects;
  return translated(error);
}

static ze_result_t destroy_list(ze_command_list_handle_t list) {
  open_gate(list);
  cl->clFinish(list->queue);
  const cl_int error = cl->clReleaseCommandQueue(list->queue);
  --list->owner->objects;
  free(list);
  return translated(error);
}

static ze_result_t close_list(ze_command_list_handle_t list) {
  list->is_closed = true;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t reset_list(ze_command_list_handle_t list) {
  if (list->gate != NULL) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;  // OpenCL cannot take commands back
  list->is_closed = list->lacks_barrier = false;
  return ZE_RESULT_SUCCESS;
}

static bool admits_command(ze_command_list_handle_t list) {
  if (list->is_closed || list->lacks_barrier) return false;
  list->lacks_barrier = true;
  if (list->gate != NULL) return true;
  list->gate = cl->clCreateUserEvent(list->owner->context, NULL);
  return cl->clEnqueueBarrierWithWaitList(list->queue, 1, &list->gate, NULL) == CL_SUCCESS;
}

static ze_result_t append_barrier(ze_command_list_handle_t list, ze_event_handle_t signal, uint32_t count,
                                  ze_event_handle_t* waits) {
  list->lacks_barrier = false;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t append_copy(ze_command_list_handle_t list, void* to, const void* from, size_t size,
                               ze_event_handle_t signal, uint32_t count, ze_event_handle_t* waits) {
  if (!admits_command(list)) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  return translated(cl->clEnqueueSVMMemcpy(list->queue, CL_FALSE, to, from, size, 0, NULL, NULL));
}

static ze_result_t append_fill(ze_command_list_handle_t list, void* to, const void* pattern, size_t pattern_size,
                               size_t size, ze_event_handle_t signal, uint32_t count, ze_event_handle_t* waits) {
  if (!admits_command(list)) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  return translated(cl->clEnqueueSVMMemFill(list->queue, to, pattern, pattern_size, size, 0, NULL, NULL));
}

static ze_result_t append_launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
                                 const ze_group_count_t* groups, ze_event_handle_t signal, uint32_t count,
                                 ze_event_handle_t* waits) {
  if (!admits_command(list)) return ZE_RESULT_ERROR_INVALID_ARGUMENT;
  const size_t* group = kernel->group;
  const size_t global[] = {groups->groupCountX * group[0], groups->groupCountY * group[1],
                           groups->groupCountZ * group[2]};
  return translated(
      cl->clEnqueueNDRangeKernel(list->queue, kernel->kernel, 3, kernel->offset, global, group, 0, NULL, NULL));
}

void fill_queue_table(ze_command_queue_dditable_t* table) {
  table->pfnCreate = create_queue;
  table->pfnDestroy = destroy_queue;
  table->pfnExecuteCommandLists = execute;
  table->pfnSynchronize = synchronize;
}

void fill_list_table(ze_command_list_dditable_t* table) {
  table->pfnCreate = create_list;
  table->pfnDestroy = destroy_list;
  table->pfnClose = close_list;
  table->pfnReset = reset_list;
  table->pfnAppendBarrier = append_barrier;
  table->pfnAppendMemoryCopy = append_copy;
  table->pfnAppendMemoryFill = append_fill;
  table->pfnAppendLaunchKernel = append_launch;
}

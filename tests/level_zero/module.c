// Modules, their build logs, and kernels.
#include <stdlib.h>
#include <string.h>

#include "driver.h"

struct _ze_module_handle_t {
  cl_program program;
  ze_context_handle_t owner;
};

static char* build_log_of(cl_program program) {
  size_t size = 0;
  if (program != NULL) cl->clGetProgramBuildInfo(program, cl_device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char* log = calloc(1, size + 1);
  if (size > 0) cl->clGetProgramBuildInfo(program, cl_device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return log;
}

static ze_result_t create_module(ze_context_handle_t context, ze_device_handle_t device, const ze_module_desc_t* wanted,
                                 ze_module_handle_t* out, ze_module_build_log_handle_t* log) {
  if (wanted->format != ZE_MODULE_FORMAT_IL_SPIRV) return ZE_RESULT_ERROR_UNSUPPORTED_ENUMERATION;
  char* options = strdup(wanted->pBuildFlags == NULL ? "" : wanted->pBuildFlags);
  char* own_option = strstr(options, "-ze-opt-disable");
  if (own_option != NULL) {
    own_option[1] = 'c';
    own_option[2] = 'l';
  }
  cl_int error = 0;
  cl_program program = cl->clCreateProgramWithIL(context->context, wanted->pInputModule, wanted->inputSize, &error);
  if (error == CL_SUCCESS) error = cl->clBuildProgram(program, 1, &cl_device, options, NULL, NULL);
  free(options);
  if (log != NULL) *log = (ze_module_build_log_handle_t)build_log_of(program);
  if (error != CL_SUCCESS) {
    if (program != NULL) cl->clReleaseProgram(program);
    return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
  }
  *out = malloc(sizeof **out);
  **out = (struct _ze_module_handle_t){program, context};
  ++context->objects;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_module(ze_module_handle_t module) {
  const cl_int error = cl->clReleaseProgram(module->program);
  --module->owner->objects;
  free(module);
  return translated(error);
}

static ze_result_t get_binary(ze_module_handle_t module, size_t* size, uint8_t* out) {
  return translated(out == NULL
                        ? cl->clGetProgramInfo(module->program, CL_PROGRAM_BINARY_SIZES, sizeof *size, size, NULL)
                        : cl->clGetProgramInfo(module->program, CL_PROGRAM_BINARIES, sizeof out, &out, NULL));
}

static ze_result_t read_log(ze_module_build_log_handle_t log, size_t* size, char* out) {
  const size_t whole = strlen((char*)log) + 1;
  if (out == NULL || *size > whole) *size = whole;
  if (out != NULL) memcpy(out, log, *size);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_log(ze_module_build_log_handle_t log) {
  free(log);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t create_kernel(ze_module_handle_t module, const ze_kernel_desc_t* wanted, ze_kernel_handle_t* out) {
  cl_int error = 0;
  cl_kernel kernel = cl->clCreateKernel(module->program, wanted->pKernelName, &error);
  if (error != CL_SUCCESS) return translated(error);
  *out = malloc(sizeof **out);
  **out = (struct _ze_kernel_handle_t){kernel, module->owner};
  ++module->owner->objects;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_kernel(ze_kernel_handle_t kernel) {
  const cl_int error = cl->clReleaseKernel(kernel->kernel);
  --kernel->owner->objects;
  free(kernel);
  return translated(error);
}

static ze_result_t describe_kernel(ze_kernel_handle_t kernel, ze_kernel_properties_t* out) {
  size_t group[3] = {0};
  cl_ulong local = 0;
  cl->clGetKernelWorkGroupInfo(kernel->kernel, cl_device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE, sizeof group, group, NULL);
  cl->clGetKernelWorkGroupInfo(kernel->kernel, cl_device, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local, &local, NULL);
  out->requiredGroupSizeX = (uint32_t)group[0];
  out->requiredGroupSizeY = (uint32_t)group[1];
  out->requiredGroupSizeZ = (uint32_t)group[2];
  out->localMemSize = (uint32_t)local;
  return translated(
      cl->clGetKernelInfo(kernel->kernel, CL_KERNEL_NUM_ARGS, sizeof(cl_uint), &out->numKernelArgs, NULL));
}

static ze_result_t set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size, const void* value) {
  void* address = NULL;
  if (value != NULL && size == sizeof address) memcpy(&address, value, size);
  return translated(is_allocated(address) ? cl->clSetKernelArgSVMPointer(kernel->kernel, index, address)
                                          : cl->clSetKernelArg(kernel->kernel, index, size, value));
}

static ze_result_t suggest_group(ze_kernel_handle_t kernel, uint32_t global_x, uint32_t global_y, uint32_t global_z,
                                 uint32_t* x, uint32_t* y, uint32_t* z) {
  for (*x = 8; global_x % *x != 0;) --*x;
  *y = *z = 1;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t set_three(size_t* three, uint32_t x, uint32_t y, uint32_t z) {
  three[0] = x;
  three[1] = y;
  three[2] = z;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t set_group(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  if ((uint64_t)x * y * z > kLargestGroup) return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
  return set_three(kernel->group, x, y, z);
}

static ze_result_t set_offset(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z) {
  return set_three(kernel->offset, x, y, z);
}

void fill_module_table(ze_module_dditable_t* table) {
  table->pfnCreate = create_module;
  table->pfnDestroy = destroy_module;
  table->pfnGetNativeBinary = get_binary;
}

void fill_log_table(ze_module_build_log_dditable_t* table) {
  table->pfnGetString = read_log;
  table->pfnDestroy = destroy_log;
}

void fill_kernel_table(ze_kernel_dditable_t* table) {
  table->pfnCreate = create_kernel;
  table->pfnDestroy = destroy_kernel;
  table->pfnGetProperties = describe_kernel;
  table->pfnSetArgumentValue = set_argument;
  table->pfnSuggestGroupSize = suggest_group;
  table->pfnSetGroupSize = set_group;
}

void fill_kernel_extension_table(ze_kernel_exp_dditable_t* table) {
  table->pfnSetGlobalOffsetExp = set_offset;
}

// Small applications for the tests of `capture`: scenes NAME [ARGUMENT...].
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

#include "host.h"

static char** arguments;
static const char* const kAdd = "kernel void add(global int *data, int step) { data[get_global_id(0)] += step; }";

static cl_kernel adder(cl_program program, cl_mem data, int step) {
  cl_kernel kernel = kernel_of(program, "", "add");
  set_memory(kernel, 0, data);
  check(clSetKernelArg(kernel, 1, sizeof step, &step));
  return kernel;
}

/// SOURCE OPTIONS [LAUNCHES]: launches `k(global int *data, int turn)`, with turn = 1, 2 and so on.
static void given(void) {
  cl_kernel kernel = kernel_of(program_of(arguments[0]), arguments[1], "k");
  cl_mem data = ramp(0, kCount);
  set_memory(kernel, 0, data);
  for (int turn = 1; turn <= (arguments[2] ? (int)strtol(arguments[2], NULL, 10) : 1); ++turn) {
    check(clSetKernelArg(kernel, 1, sizeof turn, &turn));
    launch(kernel, kCount);
  }
  print_sum(data);
}

static void kinds(void) {
  cl_kernel kernel = kernel_of(
      program_of(
          "typedef struct { int a; float b; } pair;\n#if WIDE\ntypedef long num;\n#else\ntypedef int num;\n#endif\n"
          "kernel void kinds(global num *out, global const int *hidden, global int *same, global int *none,\n"
          "  local int *scratch, pair both, float2 scale, read_only image2d_t picture, sampler_t how) {\n"
          "  int i = get_global_id(0); scratch[get_local_id(0)] = hidden[i] + same[i] + (none == 0);\n"
          "  out[i] = scratch[get_local_id(0)] + both.a + both.b * scale.y\n"
          "    + read_imagei(picture, how, (int2)(i, 1)).x; }"),
      "-D WIDE=0", "kinds");
  cl_mem out = ramp(CL_MEM_ALLOC_HOST_PTR, kCount);
  int* mapped = clEnqueueMapBuffer(queue, out, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  mapped[20] = 1000;
  check(clEnqueueUnmapMemObject(queue, out, mapped, 0, NULL, NULL));
  set_memory(kernel, 0, out);
  set_memory(kernel, 1, ramp(CL_MEM_HOST_NO_ACCESS | CL_MEM_READ_ONLY, kCount));
  set_memory(kernel, 2, out);
  set_memory(kernel, 3, NULL);
  check(clSetKernelArg(kernel, 4, 64, NULL));
  const struct {
    int a;
    float b;
  } both = {3, 2};
  check(clSetKernelArg(kernel, 5, sizeof both, &both));
  const float scale[2] = {0.5F, 4};
  check(clSetKernelArg(kernel, 6, sizeof scale, scale));
  int pixels[2][4][4] = {{{0}}, {{5}, {6}, {7}, {8}}};
  const cl_image_format format = {CL_RGBA, CL_SIGNED_INT32};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, 2};
  set_memory(kernel, 7, clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, NULL));
  cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
  check(clSetKernelArg(kernel, 8, sizeof(cl_sampler), &sampler));
  const size_t offset = 16, global = 64, local = 16;
  check(clEnqueueNDRangeKernel(queue, kernel, 1, &offset, &global, &local, 0, NULL, NULL));
  print_sum(out);
}

static void overlap(void) {
  cl_kernel kernel = kernel_of(program_of("kernel void overlap(global int *low, global int *high) {\n"
                                          "  high[0] = -1; low[0] = low[256] + high[300]; }"),
                               "", "overlap");
  cl_mem parent = ramp(0, 4 * kCount);
  cl_mem parts[2];
  for (cl_uint index = 0; index < 2; ++index) {
    const cl_buffer_region region = {(index + 1) * kBytes, 2 * kBytes};
    parts[index] = clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    set_memory(kernel, index, parts[index]);
  }
  launch(kernel, 1);
  print_sum(parts[0]);
}

static void user_event(void) {
  cl_mem data = ramp(0, kCount);
  cl_kernel kernel = adder(program_of(kAdd), data, 1);
  cl_event gate = clCreateUserEvent(context, NULL);
  static int late[kCount];
  check(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, kBytes, late, 1, &gate, NULL));
  launch(kernel, kCount);
  for (int index = 0; index < kCount; ++index) late[index] = 41;
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  print_sum(data);
}

static cl_event relayed;

static void launch_again(cl_event event, cl_int status, void* kernel) {
  (void)event;
  check(status);
  cl_event launched = NULL;
  check(clEnqueueTask(queue, kernel, 0, NULL, &launched));
  check(clFlush(queue));
  __atomic_store_n(&relayed, launched, __ATOMIC_RELEASE);
}

/// The second launch comes from the first one's callback, where nothing may block.
static void callback(void) {
  cl_mem data = ramp(0, kCount);
  cl_kernel slow =
      kernel_of(program_of("kernel void slow(volatile global int *v) { while (++v[0] < 100000000) {} }"), "", "slow");
  set_memory(slow, 0, data);
  cl_kernel add = adder(program_of(kAdd), data, 1);
  cl_event first = NULL;
  check(clEnqueueTask(queue, slow, 0, NULL, &first));
  check(clSetEventCallback(first, CL_COMPLETE, launch_again, add));
  check(clFlush(queue));
  while (__atomic_load_n(&relayed, __ATOMIC_ACQUIRE) == NULL) usleep(1000);
  print_sum(data);
}

/// SOURCE: four launches as in `given`, all enqueued before a user event lets them run.
static void gated(void) {
  cl_event gate = clCreateUserEvent(context, NULL);
  check(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
  cl_kernel kernel = kernel_of(program_of(arguments[0]), "", "k");
  set_memory(kernel, 0, ramp(0, kCount));
  for (int turn = 1; turn <= 4; ++turn) {
    check(clSetKernelArg(kernel, 1, sizeof turn, &turn));
    launch(kernel, kCount);
  }
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  check(clFinish(queue));
}

/// Two programs, with a write by the host between their launches.
static void chain(void) {
  cl_mem data = ramp(0, kCount);
  cl_kernel twice =
      kernel_of(program_of("kernel void times(global int *v) { v[get_global_id(0)] *= BY; }"), "-DBY=2", "times");
  set_memory(twice, 0, data);
  cl_kernel add = adder(program_of(kAdd), data, 5);
  launch(add, kCount);
  launch(add, kCount);
  const int value = 77;
  check(clEnqueueWriteBuffer(queue, data, CL_TRUE, 3 * sizeof value, sizeof value, &value, 0, NULL, NULL));
  launch(twice, kCount);
  print_sum(data);
}

/// Two launches, and around them two queues, events and every kind of transfer.
static void transfers(void) {
  cl_command_queue second = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  cl_mem data = ramp(0, kCount);
  cl_mem spare = clCreateBuffer(context, CL_MEM_READ_WRITE, kBytes, NULL, NULL);
  cl_kernel add = adder(program_of(kAdd), data, 5);
  const int seven = 7;
  cl_event filled = NULL, added = NULL, copied = NULL;
  cl_event gate = clCreateUserEvent(context, NULL);
  check(clEnqueueFillBuffer(second, spare, &seven, sizeof seven, 0, kBytes, 1, &gate, &filled));
  check(clSetUserEventStatus(gate, CL_COMPLETE));
  const size_t items = kCount;
  check(clEnqueueNDRangeKernel(queue, add, 1, NULL, &items, NULL, 0, NULL, &added));
  check(clFlush(queue));
  const cl_event both[] = {filled, added};
  check(clEnqueueCopyBuffer(second, data, spare, 8, 16, 32, 2, both, &copied));
  check(clWaitForEvents(1, &copied));

  int rows[4][4] = {{1, 2, 0x45564153, 0x45564153}, {3, 4}};
  const size_t corner[] = {0, 0, 0}, inner[] = {64, 0, 0}, region[] = {8, 2, 1};
  check(clEnqueueWriteBufferRect(queue, spare, CL_TRUE, inner, corner, region, 32, 0, 16, 0, rows, 0, NULL, NULL));
  int* mapped = clEnqueueMapBuffer(queue, spare, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, 32, 0, NULL, NULL, NULL);
  mapped[0] = mapped[4] + 100;
  check(clEnqueueUnmapMemObject(queue, spare, mapped, 0, NULL, NULL));
  set_memory(add, 0, spare);
  launch(add, kCount);

  const cl_image_format format = {CL_RGBA, CL_UNSIGNED_INT8};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, 2};
  const size_t pixels[] = {4, 2, 1};
  cl_mem image = clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, NULL, NULL);
  check(clEnqueueCopyBufferToImage(queue, spare, image, 0, corner, pixels, 0, NULL, NULL));
  check(clEnqueueReadImage(queue, image, CL_FALSE, corner, pixels, 32, 0, rows, 0, NULL, NULL));
  check(clFinish(queue));
  print_sum(spare);
}

static void no_kernel(void) {
  cl_mem data = clCreateBuffer(context, CL_MEM_READ_WRITE, kBytes, NULL, NULL);
  static const int values[kCount] = {3, 6, 9};
  check(clEnqueueWriteBuffer(queue, data, CL_TRUE, 0, kBytes, values, 0, NULL, NULL));
  print_sum(data);
}

/// A kernel writes a little of a new buffer, which the driver may make where private text has just been freed.
static void fresh(void) {
  enum { kSize = 40000 };
  cl_kernel kernel = kernel_of(program_of("kernel void k(global uchar *out) { out[get_global_id(0)] = 1; }"), "", "k");
  static char* volatile notes[2];
  for (int index = 0; index < 2; ++index) notes[index] = malloc(2 * kSize);
  for (int at = 0; at < 2 * kSize; at += 8) memcpy(notes[0] + at, "PRIVATE", 8);
  free(notes[0]);
  set_memory(kernel, 0, clCreateBuffer(context, CL_MEM_WRITE_ONLY, kSize, NULL, NULL));
  launch(kernel, kCount);
  check(clFinish(queue));
}

static void linked(void) {
  cl_program header = program_of("int helper(int x);");
  const char* name = "lib/helper.h";
  cl_program units[2] = {program_of("#include \"lib/helper.h\"\nint helper(int x) { return x * BY; }"),
                         program_of("#include \"lib/helper.h\"\nkernel void k(global int *v) { v[0] = helper(BY); }")};
  check(clCompileProgram(units[0], 1, &device, "-DBY=3", 1, &header, &name, NULL, NULL));
  check(clCompileProgram(units[1], 1, &device, "-DBY=5", 1, &header, &name, NULL, NULL));
  cl_kernel kernel = clCreateKernel(clLinkProgram(context, 1, &device, "", 2, units, NULL, NULL, NULL), "k", NULL);
  cl_mem data = ramp(0, kCount);
  set_memory(kernel, 0, data);
  launch(kernel, 1);
  print_sum(data);
}

/// FILE: a cache of one program's binary, which is made if it is missing. A file that ends in .spv is IL.
static void cached(void) {
  static unsigned char bytes[1 << 20];
  const unsigned char* binary = bytes;
  size_t size = 0;
  FILE* file = fopen(arguments[0], "rb");
  if (file != NULL) {
    size = fread(bytes, 1, sizeof bytes, file);
  } else {
    cl_program program = program_of(kAdd);
    check(clBuildProgram(program, 1, &device, "", NULL, NULL));
    check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    fwrite(bytes, 1, size, file = fopen(arguments[0], "wb"));
  }
  fclose(file);
  cl_mem data = ramp(0, kCount);
  launch(
      adder(strstr(arguments[0], ".spv") ? clCreateProgramWithIL(context, bytes, size, NULL)
                                         : clCreateProgramWithBinary(context, 1, &device, &size, &binary, NULL, NULL),
            data, 1),
      kCount);
  print_sum(data);
}

/// svm, usm, or nested: SVM that holds a pointer.
static void pointers(void) {
  cl_kernel kernel = adder(program_of(kAdd), NULL, 9);
  int* data = NULL;
  if (strcmp(arguments[0], "usm") == 0) {
    const clSharedMemAllocINTEL_fn allocate =
        clGetExtensionFunctionAddressForPlatform(platform, "clSharedMemAllocINTEL");
    const clSetKernelArgMemPointerINTEL_fn set =
        clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgMemPointerINTEL");
    data = allocate(context, device, NULL, kBytes, 0, NULL);
    check(set(kernel, 0, data + 3));
  } else {
    data = clSVMAlloc(context, CL_MEM_READ_WRITE | CL_MEM_SVM_FINE_GRAIN_BUFFER, kBytes, 0);
    check(clSetKernelArgSVMPointer(kernel, 0, data + 3));
  }
  for (int index = 0; index < kCount; ++index) data[index] = index;
  if (strcmp(arguments[0], "nested") == 0) memcpy(data, &data, sizeof data);
  launch(kernel, 8);
  check(clFinish(queue));
  printf("got %d\n", data[3]);
}

static void* own_context(void* options) {
  cl_context own = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_command_queue unordered = clCreateCommandQueue(own, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  const char* source = "kernel void k(global int *v) { v[0] += BY; }";
  cl_kernel kernel = kernel_of(clCreateProgramWithSource(own, 1, &source, NULL, NULL), options, "k");
  int value = 100;
  set_memory(kernel, 0, clCreateBuffer(own, CL_MEM_COPY_HOST_PTR, sizeof value, &value, NULL));
  for (int turn = 0; turn < 20; ++turn) {
    check(clEnqueueTask(unordered, kernel, 0, NULL, NULL));
    check(clFinish(unordered));
  }
  return NULL;
}

static void threads(void) {
  char* options[] = {"-DBY=1", "-DBY=2", "-DBY=2"};
  pthread_t started[3];
  for (int index = 0; index < 3; ++index) pthread_create(&started[index], NULL, own_context, options[index]);
  for (int index = 0; index < 3; ++index) pthread_join(started[index], NULL);
}

/// group, argument, or own: a mistake that the driver refuses, or a crash that has nothing to do with it.
static void mistake(void) {
  cl_mem data = ramp(0, kCount);
  cl_kernel kernel = adder(program_of(kAdd), data, 1);
  launch(kernel, kCount);
  print_sum(data);
  const size_t global = kCount, local = 7;
  if (strcmp(arguments[0], "own") == 0) raise(SIGKILL);
  if (strcmp(arguments[0], "argument") == 0) check(clSetKernelArg(kernel, 1, sizeof global, &global));
  check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, &local, 0, NULL, NULL));
}

/// Launches through a function that it finds with dlsym.
static void looked_up(void) {
  cl_mem data = ramp(0, kCount);
  __typeof__(&clEnqueueTask) enqueue = dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clEnqueueTask");
  check(enqueue(queue, adder(program_of(kAdd), data, 1), 0, NULL, NULL));
  print_sum(data);
}

int main(int count, char** words) {
#define SCENE(name) \
  { #name, name }
  const struct {
    const char* name;
    void (*play)(void);
  } scenes[] = {SCENE(given),  SCENE(kinds),     SCENE(overlap),   SCENE(user_event), SCENE(chain),     SCENE(linked),
                SCENE(cached), SCENE(pointers),  SCENE(threads),   SCENE(mistake),    SCENE(looked_up), SCENE(callback),
                SCENE(gated),  SCENE(transfers), SCENE(no_kernel), SCENE(fresh)};
  arguments = words + 2;
  for (size_t index = 0; count > 1 && index < sizeof scenes / sizeof *scenes; ++index) {
    if (strcmp(words[1], scenes[index].name) != 0) continue;
    open_device();
    scenes[index].play();
    return 0;
  }
  return 2;
}

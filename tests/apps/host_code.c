// Host code with one mistake each, and the same without it: host-code NAME wrong|right [NUMBERS].
// The call that a finding is to name has a comment with its scene's name.
#include <stdbool.h>

#include "host.h"

static bool wrong;
static size_t count = kCount;
static cl_kernel add;

static int* numbers(void) {
  int* values = malloc(count * sizeof(int));
  for (size_t index = 0; index < count; ++index) values[index] = (int)index;
  return values;
}

static void print_numbers(const int* values) {
  long sum = 0;
  for (size_t index = 0; index < count; ++index) sum += values[index];
  printf("sum %ld\n", sum);
}

static cl_mem added_once(void) {
  cl_mem data = ramp(0, (int)count);
  set_memory(add, 0, data);
  launch(add, count);
  return data;
}

static cl_mem empty_buffer(void) {
  return clCreateBuffer(context, CL_MEM_READ_WRITE, count * sizeof(int), NULL, NULL);
}

static void early_read(void) {
  cl_mem data = added_once();
  int* values = numbers();
  check(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, count * sizeof(int), values, 0, NULL, NULL));  // early_read
  if (wrong) print_numbers(values);
  check(clFinish(queue));
  print_numbers(values);
}

static void early_map(void) {
  cl_mem data = added_once();
  const size_t size = count * sizeof(int);
  cl_event done = NULL;
  int* values = clEnqueueMapBuffer(queue, data, CL_FALSE, CL_MAP_READ, 0, size, 0, NULL, &done, NULL);  // early_map
  check(clFlush(queue));
  for (cl_int status = CL_QUEUED; !wrong && status != CL_COMPLETE;)
    check(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
  print_numbers(values);
  check(clEnqueueUnmapMemObject(queue, data, values, 0, NULL, NULL));
  check(clFinish(queue));
}

static void no_wait(void) {
  static int values[kCount];
  check(clEnqueueReadBuffer(queue, added_once(), !wrong, 0, kBytes, values, 0, NULL, NULL));  // no_wait
  printf("%d\n", values[17]);
}

static void changed(void) {
  cl_mem data = empty_buffer();
  int* values = numbers();
  check(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, count * sizeof(int), values, 0, NULL, NULL));  // changed
  if (wrong) values[17] = -1;
  set_memory(add, 0, data);
  launch(add, count);
  // The queue orders this after the write.
  check(clEnqueueReadBuffer(queue, data, CL_TRUE, 0, count * sizeof(int), values, 0, NULL, NULL));
  values[17] = -1;
}

static void freed(void) {
  cl_mem data = empty_buffer();
  int* values = numbers();
  check(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, count * sizeof(int), values, 0, NULL, NULL));  // freed
  if (!wrong) check(clFinish(queue));
  free(values);
  set_memory(add, 0, data);
  launch(add, count);
  check(clFinish(queue));
}

static void read_after_launch(cl_command_queue reader) {
  cl_mem data = ramp(0, (int)count);
  int* values = numbers();
  cl_event done = NULL;
  set_memory(add, 0, data);
  check(clEnqueueNDRangeKernel(queue, add, 1, NULL, &count, NULL, 0, NULL, &done));
  check(clFlush(queue));
  const cl_event* after = wrong ? NULL : &done;
  check(clEnqueueReadBuffer(reader, data, CL_TRUE, 0, kBytes, values, !wrong, after, NULL));  // two_queues out_of_order
  check(clFinish(queue));
  print_numbers(values);
}

static void two_queues(void) {
  read_after_launch(clCreateCommandQueue(context, device, 0, NULL));
}

static void out_of_order(void) {
  queue = clCreateCommandQueue(context, device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
  read_after_launch(queue);
}

static void too_small(void) {
  cl_kernel copy = kernel_of(program_of("kernel void copy(global const int *in, global int *out) {\n"
                                        "  out[get_global_id(0)] = in[get_global_id(0)]; }"),
                             "", "copy");
  set_memory(copy, 0, ramp(0, (int)count - (wrong ? 4 : 0)));
  set_memory(copy, 1, empty_buffer());
  check(clEnqueueNDRangeKernel(queue, copy, 1, NULL, &count, NULL, 0, NULL, NULL));  // too_small
  check(clFinish(queue));
}

/// One half is written by the host, and one by a kernel that gives it the value of unwritten memory.
static void unwritten(void) {
  cl_kernel mark =
      kernel_of(program_of("kernel void mark(global uint *data) { data[get_global_id(0)] = 0xCDCDCDCD; }"), "", "mark");
  cl_mem data = empty_buffer();
  const size_t half = count / 2 * sizeof(int);
  check(clEnqueueWriteBuffer(queue, data, CL_TRUE, half, half, numbers(), 0, NULL, NULL));
  set_memory(mark, 0, data);
  launch(mark, count / (wrong ? 4 : 2));
  set_memory(add, 0, data);
  check(clEnqueueNDRangeKernel(queue, add, 1, NULL, &count, NULL, 0, NULL, NULL));  // unwritten
  print_sum(data);
}

static void mapped(void) {
  cl_mem data = ramp(0, (int)count);
  int* values = clEnqueueMapBuffer(queue, data, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  values[3] = 9;
  if (!wrong) check(clEnqueueUnmapMemObject(queue, data, values, 0, NULL, NULL));
  set_memory(add, 0, data);
  check(clEnqueueNDRangeKernel(queue, add, 1, NULL, &count, NULL, 0, NULL, NULL));  // mapped
  check(clFinish(queue));
}

static void argument(void) {
  const long step = 2;
  clSetKernelArg(add, 1, wrong ? sizeof step : sizeof(int), &step);  // argument
  print_sum(added_once());
}

static void released(void) {
  cl_mem data = added_once();
  if (!wrong) check(clRetainMemObject(data));
  check(clReleaseMemObject(data));
  clEnqueueNDRangeKernel(queue, add, 1, NULL, &count, NULL, 0, NULL, NULL);  // released
  clFinish(queue);
}

int main(int words, char** word) {
#define SCENE(name) \
  { #name, name }
  const struct {
    const char* name;
    void (*play)(void);
  } scenes[] = {SCENE(early_read), SCENE(early_map),  SCENE(no_wait),      SCENE(changed),
                SCENE(freed),      SCENE(two_queues), SCENE(out_of_order), SCENE(too_small),
                SCENE(unwritten),  SCENE(mapped),     SCENE(argument),     SCENE(released)};
  if (words < 3) return 2;
  wrong = strcmp(word[2], "wrong") == 0;
  if (words > 3) count = (size_t)strtol(word[3], NULL, 10);
  open_device();
  add = kernel_of(program_of("kernel void add(global int *data, int step) { data[get_global_id(0)] += step; }"), "",
                  "add");
  const int step = 1;
  check(clSetKernelArg(add, 1, sizeof step, &step));
  // The names are separated by commas, since a run costs much more than a scene.
  for (const char* name = strtok(word[1], ","); name != NULL; name = strtok(NULL, ",")) {
    for (size_t index = 0; index < sizeof scenes / sizeof *scenes; ++index) {
      if (strcmp(name, scenes[index].name) == 0) scenes[index].play();
    }
  }
  return 0;
}

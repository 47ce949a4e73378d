// What applications do beside their launches, and that clrepro must not disturb: habits NAME [SECONDS].
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host.h"

enum { kLargeCount = 1 << 16, kLargeBytes = kLargeCount * sizeof(int) };

static unsigned seconds;
static cl_kernel add;
static volatile sig_atomic_t signals;

static cl_mem added(cl_mem data, size_t count) {
  set_memory(add, 0, data);
  launch(add, count);
  return data;
}

static void count_signal(int number) {
  (void)number;
  ++signals;
}

/// It works on after its launch, and takes a second to save its results.
static void save_late(void) {
  signal(SIGINT, count_signal);
  FILE* results = fopen("results", "a");
  print_sum(added(ramp(0, kCount), kCount));
  fputs("working\n", stderr);
  for (unsigned tenths = 0; tenths < 10 * seconds && signals == 0; ++tenths) usleep(100000);
  for (int tenths = 0; tenths < 10; ++tenths) usleep(100000);
  print_sum(added(ramp(0, kCount), kCount));
  fprintf(results, "saved after %d signals\n", signals);
  fclose(results);
  exit(3);
}

static void* wait_for(void* event) {
  check(clWaitForEvents(1, (cl_event*)event));
  return NULL;
}

static void wait_for_user(void) {
  cl_event event = clCreateUserEvent(context, NULL);
  pthread_t waiter = 0;
  pthread_create(&waiter, NULL, wait_for, &event);
  sleep(seconds);
  check(clSetUserEventStatus(event, CL_COMPLETE));
  pthread_join(waiter, NULL);
  sleep(seconds);
  print_sum(added(ramp(0, kCount), kCount));
}

static void read_without_waiting(int* target) {
  cl_mem data = added(ramp(0, kLargeCount), kLargeCount);
  check(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, kLargeBytes, target, 0, NULL, NULL));
  check(clFlush(queue));
}

static void write_early(void) {
  int* values = malloc(kLargeBytes);
  read_without_waiting(values);
  printf("wrote %zd\n", write(open("results", O_WRONLY | O_CREAT, 0600), values, kLargeBytes));
  check(clFinish(queue));
  printf("value %d\n", values[5000]);
}

static void* print_one(void* values) {
  printf("value %d\n", ((const int*)values)[5000]);
  return NULL;
}

static void read_early_on_thread(void) {
  int values[kLargeCount];
  read_without_waiting(values);
  pthread_t reader = 0;
  pthread_create(&reader, NULL, print_one, values);
  pthread_join(reader, NULL);
  check(clFinish(queue));
}

static void map_read_only_file(void) {
  void* file = mmap(NULL, kLargeBytes, PROT_READ, MAP_SHARED, open("input", O_RDONLY), 0);
  cl_mem data = clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_USE_HOST_PTR, kLargeBytes, file, NULL);
  print_sum(added(ramp(0, kCount), kCount));
  int* values = clEnqueueMapBuffer(queue, data, CL_FALSE, CL_MAP_READ, 0, kLargeBytes, 0, NULL, NULL, NULL);
  check(clFinish(queue));
  print_one(values);
  check(clEnqueueUnmapMemObject(queue, data, values, 0, NULL, NULL));
  check(clFinish(queue));
}

/// The part that is sent lies far from the allocator's own words.
static void free_during_write(void) {
  int* block = calloc(4, kBytes);
  cl_mem data = ramp(0, kCount);
  check(clEnqueueWriteBuffer(queue, data, CL_FALSE, 0, kBytes, block + kCount, 0, NULL, NULL));
  free(block);
  print_sum(added(data, kCount));
}

static void reserve(void) {
  enum { kReserved = 400 << 20 };
  char* volatile arena = malloc(kReserved);
  arena[5] = 1;
  clCreateBuffer(context, CL_MEM_READ_WRITE, kReserved / 4, NULL, NULL);
  clCreateBuffer(context, CL_MEM_READ_WRITE, kReserved / 4, NULL, NULL);
  // getrusage would also count the peak of the program that started this one.
  FILE* status = fopen("/proc/self/status", "r");
  if (status == NULL) exit(2);
  for (char line[256]; fgets(line, sizeof line, status) != NULL;) {
    if (strncmp(line, "VmHWM:", 6) == 0) printf("%ld\n", strtol(line + 6, NULL, 10) >> 10);
  }
  fclose(status);
}

static void count_on_zeros(void) {
  print_sum(added(clCreateBuffer(context, CL_MEM_READ_WRITE, 1 << 20, NULL, NULL), kCount));
}

static void read_on_other_queue(cl_bool flushes) {
  cl_command_queue other = clCreateCommandQueue(context, device, 0, NULL);
  cl_mem data = ramp(0, kCount);
  static int values[kCount];
  const int four = 4;
  cl_event filled = NULL;
  check(clEnqueueFillBuffer(other, data, &four, sizeof four, 0, kBytes, 0, NULL, &filled));
  check(clEnqueueReadBuffer(queue, data, CL_FALSE, 0, kBytes, values, 1, &filled, NULL));
  if (flushes) check(clFlush(other));
  check(clFinish(queue));
  print_sum(added(data, kCount));
}

static void flush_later(void) {
  read_on_other_queue(CL_TRUE);
}

static void flush_never(void) {
  read_on_other_queue(CL_FALSE);
}

static void signal_kernel(void) {
  cl_kernel waits = kernel_of(program_of("kernel void waits(global atomic_int *go, global int *out) {\n"
                                         "  while (!atomic_load_explicit(go, memory_order_acquire,"
                                         " memory_scope_all_svm_devices)) {}\n  out[0] = 9; }"),
                              "-cl-std=CL2.0", "waits");
  atomic_int* go = clSVMAlloc(context, CL_MEM_SVM_FINE_GRAIN_BUFFER | CL_MEM_SVM_ATOMICS, sizeof *go, 0);
  *go = 0;
  cl_mem out = ramp(0, kCount);
  check(clSetKernelArgSVMPointer(waits, 0, go));
  set_memory(waits, 1, out);
  launch(waits, 1);
  added(out, kCount);
  static int result;
  check(clEnqueueReadBuffer(queue, out, CL_FALSE, 0, sizeof result, &result, 0, NULL, NULL));
  check(clFlush(queue));
  *go = 1;
  check(clFinish(queue));
  printf("value %d\n", result);
}

static void* chatter(void* unused) {
  for (; signals == 0; usleep(200)) dprintf(STDOUT_FILENO, "working\n");
  return unused;
}

static void print_beside_kernel(void) {
  cl_kernel prints = kernel_of(program_of("kernel void prints(global uint *data) { uint sum = data[0];\n"
                                          "  for (int i = 0; i < 100000; ++i) sum = sum * sum + 3;\n"
                                          "  data[0] = sum; printf(\"done\\n\"); }"),
                               "", "prints");
  pthread_t other = 0;
  pthread_create(&other, NULL, chatter, NULL);
  set_memory(prints, 0, ramp(0, kCount));
  launch(prints, 1);
  check(clFinish(queue));
  signals = 1;
  pthread_join(other, NULL);
}

static int* stale_memory(void) {
  char* bytes = malloc(kBytes);
  for (int at = 0; at < kBytes; at += 8) memcpy(bytes + at, "hunter2", 8);
  return (int*)bytes;
}

/// Only the first half of the input is set and read, and only the first half of the output is written.
static void pass_stale_memory(void) {
  cl_kernel copy = kernel_of(program_of("kernel void copy(global const int *in, global int *out) {\n"
                                        "  out[get_global_id(0)] = in[get_global_id(0)] * (1 + 1); }"),
                             "", "copy");
  int* input = stale_memory();
  for (int index = 0; index < kCount / 2; ++index) input[index] = index * index;
  cl_mem in = clCreateBuffer(context, CL_MEM_READ_WRITE, kBytes, NULL, NULL);
  check(clEnqueueWriteBuffer(queue, in, CL_TRUE, 0, kBytes, input, 0, NULL, NULL));
  set_memory(copy, 0, in);
  set_memory(copy, 1, clCreateBuffer(context, CL_MEM_USE_HOST_PTR, kBytes, stale_memory(), NULL));
  launch(copy, kCount / 2);
  check(clFinish(queue));
}

int main(int words, char** word) {
#define HABIT(name) \
  { #name, name }
  const struct {
    const char* name;
    void (*play)(void);
  } habits[] = {HABIT(save_late),          HABIT(wait_for_user),     HABIT(write_early),   HABIT(read_early_on_thread),
                HABIT(map_read_only_file), HABIT(free_during_write), HABIT(reserve),       HABIT(count_on_zeros),
                HABIT(flush_later),        HABIT(flush_never),       HABIT(signal_kernel), HABIT(print_beside_kernel),
                HABIT(pass_stale_memory)};
  if (words < 2) return 2;
  if (words > 2) seconds = (unsigned)strtol(word[2], NULL, 10);
  open_device();
  add = kernel_of(program_of("kernel void add(global int *data) { data[get_global_id(0)] += (2 - 1); }"), "", "add");
  for (size_t index = 0; index < sizeof habits / sizeof *habits; ++index) {
    if (strcmp(word[1], habits[index].name) == 0) habits[index].play();
  }
  return 0;
}

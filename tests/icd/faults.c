#include "faults.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "orders.h"
#include "snoop.h"

static char* last_source;

void remember_source(char* source) {
  free(last_source);
  last_source = source;
}

static void* faulty_write_to_nowhere(void* nowhere) {
  *(volatile int*)nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
  return NULL;
}

static void faulty_wait_forever(void) {
  for (;;) sleep(1);
}

static int faulty_recurse(int depth) {
  volatile char room[1024] = {0};
  return depth < 0 ? 0 : faulty_recurse(depth + 1) + room[0];
}

/// Hides the signal from the parent, as a compiler's crash handler does.
static void faulty_handler(int signal_number) {
  (void)signal_number;
  _exit(1);
}

static void* faulty_thread(void* starting) {
  // The creator's stack cannot be unwound while it is still in clone.
  pthread_mutex_lock(starting);
  return faulty_write_to_nowhere(NULL);
}

static void faulty_crash_on_thread(void) {
  static pthread_mutex_t starting = PTHREAD_MUTEX_INITIALIZER;
  pthread_t thread = 0;
  pthread_mutex_lock(&starting);
  if (pthread_create(&thread, NULL, faulty_thread, &starting) != 0) abort();
  pthread_mutex_unlock(&starting);
  pthread_join(thread, NULL);
}

static int carry_out(const Order* order, unsigned char* bytes, size_t size) {
  const char* fault = order->fault;
  if (strcmp(fault, "chatter") == 0) {
    puts(order->words != NULL ? order->words : "faulty driver: chatter");
    return 0;
  }
  if (order->words != NULL) {
    fprintf(stderr, "%s\n", order->words);
  } else if (strcmp(fault, "wrong") != 0) {
    fprintf(stderr, "faulty driver: last words in %s\n", order->stage);
  }
  if (strcmp(fault, "segv") == 0) {
    faulty_write_to_nowhere(NULL);
  } else if (strcmp(fault, "thread-segv") == 0) {
    faulty_crash_on_thread();
  } else if (strcmp(fault, "handled-segv") == 0) {
    signal(SIGSEGV, faulty_handler);
    faulty_write_to_nowhere(NULL);
  } else if (strcmp(fault, "overflow") == 0) {
    faulty_recurse(0);
  } else if (strcmp(fault, "abort") == 0) {
    abort();
  } else if (strcmp(fault, "exit") == 0) {
    exit(0);
  } else if (strcmp(fault, "hang") == 0) {
    faulty_wait_forever();
  } else if (strcmp(fault, "stall") == 0) {
    usleep(700000);
  } else if (strcmp(fault, "fork") == 0) {
    if (fork() == 0) faulty_wait_forever();
  } else if (strcmp(fault, "error") == 0) {
    return order->code;
  } else if (strcmp(fault, "wrong") == 0) {
    if (size > 0) bytes[0] ^= 1U;
  } else if (strcmp(fault, "snoop") == 0) {
    snoop(order->words);
  } else if (strcmp(fault, "twice") == 0) {
    if (size > 0) bytes[0] = 2;
  } else {
    fprintf(stderr, "faulty driver: there is no fault called %s\n", fault);
    _exit(99);
  }
  return 0;
}

int misbehave(const char* stage, unsigned char* bytes, size_t size) {
  Orders* all = given_orders();
  for (int index = 0; index < all->count; ++index) {
    Order* order = &all->orders[index];
    if (strcmp(order->stage, stage) != 0 || !is_due(order, last_source)) continue;
    const int error = carry_out(order, bytes, size);
    if (error != 0) return error;
  }
  return 0;
}

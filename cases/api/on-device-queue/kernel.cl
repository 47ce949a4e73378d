kernel void parent(global int *out, queue_t given) {
  enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(8),
                 ^{ out[get_global_id(0)] = get_global_id(0); });
  enqueue_kernel(given, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(8),
                 ^{ out[8 + get_global_id(0)] = 8 + get_global_id(0); });
}

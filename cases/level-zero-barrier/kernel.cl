// Each work-group adds up its part of `in`. The work-group size is a power of two.
kernel void group_sum(global const float *in, global float *sums, local float *partial) {
  const size_t item = get_local_id(0);
  partial[item] = in[get_global_id(0)];
  for (size_t span = get_local_size(0) / 2; span > 0; span /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    if (item < span) partial[item] += partial[item + span];
  }
  if (item == 0) sums[get_group_id(0)] = partial[0];
}

// With const and restrict, a compiler may load through a read-only cache.
kernel void add_one_cached(global const uint4 *restrict in, global uint4 *restrict out) {
  out[get_global_id(0)] = in[get_global_id(0)] + 1;
}

kernel void add_one_plain(global uint4 *in, global uint4 *out) {
  out[get_global_id(0)] = in[get_global_id(0)] + 1;
}

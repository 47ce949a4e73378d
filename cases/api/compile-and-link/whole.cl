kernel void compute(global int *out) { out[get_global_id(0)] = 7 * get_global_id(0) + 1; }

int scaled(int value);

kernel void compute(global int *out) { out[get_global_id(0)] = scaled(get_global_id(0)); }

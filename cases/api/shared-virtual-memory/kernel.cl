kernel void add(global int *sum, global const int *other) { sum[get_global_id(0)] += other[get_global_id(0)]; }

kernel void scale(global int *values, int factor) { values[get_global_id(0)] *= factor; }

kernel void add(global int *sum, global const int *other) { sum[get_global_id(0)] += other[get_global_id(0)]; }

kernel void reverse(global int *values) {
  local int seen[4];
  seen[get_local_id(0)] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  values[get_global_id(0)] = seen[3 - get_local_id(0)];
}

kernel void step_on(global int *values, int digit) {
  size_t i = get_global_id(0);
  values[i] = values[i] * 10 + digit;
}

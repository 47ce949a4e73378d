kernel void roots(global float *values) {
  float value = values[get_global_id(0)];
  for (int i = 0; i < 200; i++) value = ROOT(value + 2.0f);
  values[get_global_id(0)] = value;
}

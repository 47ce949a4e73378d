constant int weights[4] = {1, 2, 3, 4};

kernel void weigh(global int *out) {
  int sum = 0;
  for (int i = 0; i < 4; i++) sum += weights[i] * get_global_id(0);
  out[get_global_id(0)] = sum;
}

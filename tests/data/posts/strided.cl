kernel void strided(global const int *in, constant uchar *bytes, global float *ramp, global uint *out,
                    global float *sums, local int *scratch, global int *nothing, float2 scale) {
  int i = get_global_id(0) + 4 * get_global_id(1);
  scratch[get_local_id(0)] = in[i];
  if (i < 7) out[i] = scratch[get_local_id(0)] + bytes[i] + (nothing == 0);
  sums[i] = (ramp[i] == 0.70000005f) + scale.x * i + scale.y;
}

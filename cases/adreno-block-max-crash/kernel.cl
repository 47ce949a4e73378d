// The greatest value of each 256x256 block of a picture. The reported kernel was generated code, and its oddities
// are kept, since any of them may be what the compiler trips on.
#pragma OPENCL FP_CONTRACT ON

#ifndef SCRATCH_TYPE
#define SCRATCH_TYPE int16
#endif

float from_bits(uint bits) { return as_float(bits); }

int wait_for_group() {
  barrier(CLK_LOCAL_MEM_FENCE);
  return 0;
}

kernel void unused(int nothing) {}

kernel void block_max(const int height, const int extra_columns, const int width, global const float *restrict picture,
                      global float *restrict maxima, local SCRATCH_TYPE *scratch) {
  const int block_x = get_group_id(0);
  const int block_y = get_group_id(1);
  const int item = get_local_id(0);

  // Each work-item takes one row. A block that would stick out of the picture is moved back in.
  const int left = min((min((width - 1793) >> 8, 0) + block_x) * 256, width - 256);
  const int row = min(block_y * 256, height - 256) + item;
  float lanes[4];
  vstore4((float4)from_bits(0), 0, lanes);
  for (int quad = 0; quad < 64; ++quad)
    vstore4(max(vload4(0, lanes), vload4(0, picture + row * width + left + 4 * quad)), 0, lanes);
  float of_row[1] = {from_bits(0)};
  for (int lane = 0; lane < 4; ++lane) of_row[0] = max(of_row[0], lanes[lane]);
  ((local float *)scratch)[item] = of_row[0];

#ifdef INLINE_BARRIER
  barrier(CLK_LOCAL_MEM_FENCE);
#else
  const int waited = wait_for_group();
  (void)waited;
#endif

  if (item < 1) {
    float block_lanes[4];
    vstore4((float4)from_bits(0), 0, block_lanes);
    for (int quad = 0; quad < 64; ++quad)
      vstore4(max(vload4(0, block_lanes), vload4(0, (local float *)scratch + 4 * quad)), 0, block_lanes);
    float of_block[1] = {from_bits(0)};
    for (int lane = 0; lane < 4; ++lane) of_block[0] = max(of_block[0], block_lanes[lane]);
    maxima[block_y * (extra_columns + 8) + block_x + item] = of_block[0];
  }
}

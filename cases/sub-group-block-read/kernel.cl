#pragma OPENCL EXTENSION cl_intel_subgroups : enable

#define WIDTH 64
#define ROWS 8
#define SIMD 16

// The sub-group reads the 16x8 pixels from (left, top) on; this work-item gets a column and stores it at x.
void copy_column(read_only image2d_t picture, global uint *copy, int left, int top, int x) {
  const uint8 column = intel_sub_group_block_read8(picture, (int2)(left * sizeof(uint), top));
  uint pixels[ROWS];
  vstore8(column, 0, pixels);
  for (int row = 0; row < ROWS; ++row) copy[(top + row) * WIDTH + x] = pixels[row];
}

// Stores each work-item's place counted by sub-groups, at its place counted row by row within its work-group.
void store_mapping(global uint *mapping) {
  const uint group = get_group_id(1) * get_num_groups(0) + get_group_id(0);
  const uint first = group * get_local_size(0) * get_local_size(1);
  const uint by_rows = get_local_id(1) * get_local_size(0) + get_local_id(0);
  mapping[first + by_rows] = first + get_sub_group_id() * SIMD + get_sub_group_local_id();
}

// Takes for granted that a sub-group is 16 neighbours in one row of the work-group.
__attribute__((intel_reqd_sub_group_size(SIMD)))
kernel void copy_2d(read_only image2d_t picture, global uint *copy, global uint *mapping) {
  const int x = get_global_id(0);
  copy_column(picture, copy, x / SIMD * SIMD, get_global_id(1) * ROWS, x);
  store_mapping(mapping);
}

// The fix: one dimension, and coordinates from the sub-group's own ids.
__attribute__((intel_reqd_sub_group_size(SIMD)))
kernel void copy_1d(read_only image2d_t picture, global uint *copy, global uint *mapping) {
  const int first = get_group_id(0) * get_local_size(0) + get_sub_group_id() * SIMD;
  const int left = first % WIDTH;
  copy_column(picture, copy, left, first / WIDTH * ROWS, left + get_sub_group_local_id());
  store_mapping(mapping);
}

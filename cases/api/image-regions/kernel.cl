kernel void corner(read_only image2d_t picture, global uint *out) { out[0] = read_imageui(picture, (int2)(3, 2)).x; }

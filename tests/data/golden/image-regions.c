static void build_of_base(void)
{
    REQUIRE(CL_DEVICE_IMAGE_SUPPORT, 1);
    create_program(source_kernel_cl);
    build("-I .");
    find_kernel("corner");
}

static const uint32_t expected_back[] = {
    16, 17, 18, 19, 20, 21, 22, 23, 28, 29, 30, 31, 32, 33, 34, 35};

static const uint32_t expected_out[] = {32};

static void round_of_base(void)
{
    cl_kernel kernel;
    memory mem_source = allocation(declare("source", U32, 4, 9, 0), HOST,
        int_range(U32, 36, 0, 1));
    memory mem_first = image(declare("first", U32, 4, 12, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR),
        CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNSIGNED_INT32, (size_t[]){4, 3, 0}, repeated(U32, 48, (uint32_t[]){0}));
    memory mem_volume = image(declare("volume", U32, 4, 18, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR),
        CL_MEM_OBJECT_IMAGE3D, CL_RGBA, CL_UNSIGNED_INT32, (size_t[]){3, 3, 2}, NULL);
    memory mem_between = buffer(declare("between", U32, 4, 5, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR), NULL);
    memory mem_last = image(declare("last", U32, 4, 4, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR),
        CL_MEM_OBJECT_IMAGE2D, CL_RGBA, CL_UNSIGNED_INT32, (size_t[]){2, 2, 0}, NULL);
    memory mem_back = allocation(declare("back", U32, 4, 4, 0), HOST, NULL);
    memory mem_mapped = allocation(declare("mapped", U32, 4, 4, 0), HOST, NULL);
    memory mem_out = buffer(declare("out", U32, 1, 1, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR), NULL);

    enter("transfer", 0);
    CALL(clEnqueueWriteImage, queue, mem_first.handle, 1, (size_t[]){2, 1, 0}, (size_t[]){2, 2, 1}, 48, 0, mem_source.pointer + 64, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("launch", 1);
    kernel = find_kernel("corner");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_first.handle);
    CALL(clSetKernelArg, kernel, 1, sizeof(cl_mem), &mem_out.handle);
    launch(kernel, 1, /* global */ (size_t[]){1}, /* local */ NULL, /* offset */ NULL);
    CALL(clFinish, queue);

    enter("transfer", 2);
    CALL(clEnqueueCopyImage, queue, mem_first.handle, mem_volume.handle, (size_t[]){2, 1, 0}, (size_t[]){1, 0, 1}, (size_t[]){2, 2, 1}, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 3);
    CALL(clEnqueueCopyImageToBuffer, queue, mem_volume.handle, mem_between.handle, (size_t[]){1, 0, 1}, (size_t[]){2, 2, 1}, 16, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 4);
    CALL(clEnqueueCopyBufferToImage, queue, mem_between.handle, mem_last.handle, 16, (size_t[]){0, 0, 0}, (size_t[]){2, 2, 1}, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 5);
    CALL(clEnqueueReadImage, queue, mem_last.handle, 1, (size_t[]){0, 0, 0}, (size_t[]){2, 2, 1}, 32, 0, mem_back.pointer, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 6);
    mapping map_6 = {NULL, 0, 0};
    CREATE(map_6.start, clEnqueueMapImage, queue, mem_first.handle, 1, CL_MAP_READ, (size_t[]){2, 1, 0}, (size_t[]){2, 2, 1},
        &map_6.row_pitch, &map_6.slice_pitch, 0, NULL, NULL);
    use_mapping(map_6, (size_t[]){32, 2, 1}, /* to */ mem_mapped.pointer, /* from */ NULL);
    CALL(clFinish, queue);

    enter("transfer", 7);
    CALL(clEnqueueUnmapMemObject, queue, mem_first.handle, map_6.start, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("read", -1);
    expect(mem_back, 0, 16, expected_back, EXACT);
    expect(mem_mapped, 0, 16, lanes_of(mem_back, 0, 16), EXACT);
    expect(mem_out, 0, 1, expected_out, EXACT);
}

static void build_of_base(void)
{
    create_program(source_kernel_cl);
    build("-I .");
    find_kernel("negate");
}

static const int32_t expected_wide[] = {0, -25, -26, 0};

static const int32_t expected_back[] = {99, -25, -26, 99, -29, -30, 99, -41, -42, 99, -45, -46};

static void round_of_base(void)
{
    cl_kernel kernel;
    memory mem_source = allocation(declare("source", I32, 1, 48, 0), HOST,
        int_range(I32, 48, 0, 1));
    memory mem_wide = buffer(declare("wide", I32, 1, 64, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR),
        repeated(I32, 64, (int32_t[]){0}));
    memory mem_tight = buffer(declare("tight", I32, 1, 8, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR), NULL);
    memory mem_back = allocation(declare("back", I32, 1, 12, 0), HOST,
        repeated(I32, 12, (int32_t[]){99}));

    enter("transfer", 0);
    CALL(clEnqueueWriteBufferRect, queue, mem_wide.handle, 1, /* origins */ (size_t[]){20, 1, 0}, (size_t[]){4, 2, 1},
        /* region */ (size_t[]){8, 2, 2}, /* pitches */ 32, 128, 16, 64, mem_source.pointer, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("launch", 1);
    kernel = find_kernel("negate");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_wide.handle);
    launch(kernel, 1, /* global */ (size_t[]){64}, /* local */ NULL, /* offset */ NULL);
    CALL(clFinish, queue);

    enter("transfer", 2);
    CALL(clEnqueueCopyBufferRect, queue, mem_wide.handle, mem_tight.handle, /* origins */ (size_t[]){20, 1, 0}, (size_t[]){0, 0, 0},
        /* region */ (size_t[]){8, 2, 2}, /* pitches */ 32, 128, 8, 16, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 3);
    CALL(clEnqueueReadBufferRect, queue, mem_tight.handle, 1, /* origins */ (size_t[]){0, 0, 0}, (size_t[]){4, 0, 0},
        /* region */ (size_t[]){8, 2, 2}, /* pitches */ 8, 16, 12, 24, mem_back.pointer, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("read", -1);
    expect(mem_wide, 12, 4, expected_wide, EXACT);
    expect(mem_back, 0, 12, expected_back, EXACT);
}

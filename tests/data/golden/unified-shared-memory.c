static void build_of_base(void)
{
    create_program(source_kernel_cl);
    build("-I .");
    find_kernel("sum");
}

static const int32_t expected_seen[] = {11, 12, 13, 5};

static void round_of_base(void)
{
    cl_kernel kernel;
    memory mem_on_device = allocation(declare("on_device", I32, 1, 4, 0), USM_DEVICE, NULL);
    memory mem_on_host = allocation(declare("on_host", I32, 1, 4, 0), USM_HOST,
        int_range(I32, 4, 1, 1));
    memory mem_shared = allocation(declare("shared", I32, 1, 4, 0), USM_SHARED, NULL);
    memory mem_seen = allocation(declare("seen", I32, 1, 4, 0), HOST, NULL);

    enter("transfer", 0);
    CALL(clEnqueueMemFillINTEL, queue, mem_on_device.pointer, (int32_t[]){10}, 4, 16, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 1);
    CALL(clEnqueueMemcpyINTEL, queue, 1, mem_on_device.pointer + 12, mem_on_host.pointer, 4, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("launch", 2);
    kernel = find_kernel("sum");
    CALL(clSetKernelArgMemPointerINTEL, kernel, 0, mem_shared.pointer);
    CALL(clSetKernelArgMemPointerINTEL, kernel, 1, mem_on_device.pointer);
    CALL(clSetKernelArgMemPointerINTEL, kernel, 2, mem_on_host.pointer);
    launch(kernel, 1, /* global */ (size_t[]){4}, /* local */ NULL, /* offset */ NULL);
    CALL(clFinish, queue);

    enter("transfer", 3);
    memmove(mem_seen.pointer, mem_shared.pointer, 16);

    enter("read", -1);
    expect(mem_seen, 0, 4, expected_seen, EXACT);
}

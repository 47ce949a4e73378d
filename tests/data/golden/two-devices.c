static void context_of_base(void)
{
    use_devices(2);
    create_context();
    add_queue(devices[0], 0); /* main */
    add_queue(devices[1], 0); /* second */
}

static void build_of_base(void)
{
    create_program(source_kernel_cl);
    build("-I .");
    find_kernel("step_on");
}

static void round_of_base(void)
{
    cl_kernel kernel;
    memory mem_values = buffer(declare("values", I32, 1, 64, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR),
        repeated(I32, 64, (int32_t[]){0}));

    begin_step("launch", 0, /* queue main */ 0);
    keep_event();
    kernel = find_kernel("step_on");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_values.handle);
    CALL(clSetKernelArg, kernel, 1, 4, (int32_t[]){1});
    launch(kernel, 1, /* global */ (size_t[]){64}, /* local */ NULL, /* offset */ NULL);

    begin_step("launch", 1, /* queue second */ 1);
    waits[wait_count++] = /* one */ events[0].handle;
    keep_event();
    CALL(clFlush, queues[0]);
    kernel = find_kernel("step_on");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_values.handle);
    CALL(clSetKernelArg, kernel, 1, 4, (int32_t[]){2});
    launch(kernel, 1, /* global */ (size_t[]){64}, /* local */ NULL, /* offset */ NULL);

    begin_step("launch", 2, /* queue main */ 0);
    waits[wait_count++] = /* two */ events[1].handle;
    CALL(clFlush, queues[1]);
    kernel = find_kernel("step_on");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_values.handle);
    CALL(clSetKernelArg, kernel, 1, 4, (int32_t[]){3});
    launch(kernel, 1, /* global */ (size_t[]){64}, /* local */ NULL, /* offset */ NULL);
    CALL(clFinish, queues[0]);
    CALL(clFinish, queues[1]);

    begin_step("read", -1, 0);
    check_events();
    expect(mem_values, 0, 64, repeated(I32, 64, (int32_t[]){123}), EXACT);
}

static const char *const driver_variables[] = {
    "POCL_DEVICES=pthread pthread",
    NULL};

static void context_of_sub_devices(void)
{
    use_sub_devices(2);
    create_context();
    add_queue(devices[0], 0); /* main */
    add_queue(devices[1], 0); /* second */
}

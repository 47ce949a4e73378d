static void context_of_base(void)
{
    create_context();
    add_queue(devices[0], 0); /* main */
    add_queue(devices[0], 0); /* other */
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
    memory mem_arriving = allocation(declare("arriving", I32, 1, 64, 0), HOST, NULL);
    memory mem_after_wait = allocation(declare("after_wait", I32, 1, 64, 0), HOST, NULL);

    begin_step("sync", 0, /* queue main */ 0);
    CREATE(/* go */ events[0].handle, clCreateUserEvent, context);

    begin_step("sync", 1, /* queue main */ 0);
    CREATE(/* called_back */ events[1].handle, clCreateUserEvent, context);

    begin_step("launch", 2, /* queue other */ 1);
    waits[wait_count++] = /* called_back */ events[1].handle;
    keep_event();
    kernel = find_kernel("step_on");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_values.handle);
    CALL(clSetKernelArg, kernel, 1, 4, (int32_t[]){3});
    launch(kernel, 1, /* global */ (size_t[]){64}, /* local */ NULL, /* offset */ NULL);

    begin_step("launch", 3, /* queue main */ 0);
    waits[wait_count++] = /* go */ events[0].handle;
    kernel = find_kernel("step_on");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_values.handle);
    CALL(clSetKernelArg, kernel, 1, 4, (int32_t[]){1});
    launch(kernel, 1, /* global */ (size_t[]){64}, /* local */ NULL, /* offset */ NULL);

    begin_step("launch", 4, /* queue main */ 0);
    keep_event();
    kernel = find_kernel("step_on");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_values.handle);
    CALL(clSetKernelArg, kernel, 1, 4, (int32_t[]){2});
    launch(kernel, 1, /* global */ (size_t[]){64}, /* local */ NULL, /* offset */ NULL);
    call_back(CL_COMPLETE, /* called_back */ events[1].handle);
    CALL(clFlush, queue);

    begin_step("transfer", 5, /* queue main */ 0);
    waits[wait_count++] = /* last */ events[2].handle;
    keep_event();
    CALL(clFlush, queues[1]);
    CALL(clEnqueueReadBuffer, queue, mem_values.handle, 0, 0, 256, mem_arriving.pointer, STEP_EVENTS);

    begin_step("sync", 6, /* queue main */ 0);
    CALL(clSetUserEventStatus, /* go */ events[0].handle, 0);

    begin_step("sync", 7, /* queue main */ 0);
    waits[wait_count++] = /* read */ events[5].handle;
    CALL(clWaitForEvents, wait_count, waits);

    begin_step("transfer", 8, /* queue main */ 0);
    memmove(mem_after_wait.pointer, mem_arriving.pointer, 256);
    CALL(clFinish, queues[1]);
    CALL(clFinish, queues[0]);

    begin_step("read", -1, 0);
    check_events();
    expect(mem_after_wait, 0, 64, repeated(I32, 64, (int32_t[]){123}), EXACT);
}

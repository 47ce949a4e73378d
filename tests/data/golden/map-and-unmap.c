static void context_of_base(void)
{
    create_context();
    add_queue(devices[0], 0); /* main */
}

static void build_of_base(void)
{
    create_program(source_kernel_cl);
    build("-I .");
    find_kernel("twice");
}

static const int32_t expected_replaced[] = {4, 5, 6};

static const int32_t expected_seen[] = {0, 2, 4, 6, 200, 400, 600, 14};

static const int32_t initial_news[] = {100, 200, 300};

static void round_of_base(void)
{
    cl_kernel kernel;
    memory mem_values = buffer(declare("values", I32, 1, 8, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR),
        int_range(I32, 8, 0, 1));
    memory mem_news = allocation(declare("news", I32, 1, 3, 0), HOST,
        initial_news);
    memory mem_replaced = allocation(declare("replaced", I32, 1, 3, 0), HOST, NULL);
    memory mem_seen = allocation(declare("seen", I32, 1, 8, 0), HOST, NULL);

    begin_step("transfer", 0, /* queue main */ 0);
    mapping map_0 = {NULL, 0, 0};
    CREATE(map_0.start, clEnqueueMapBuffer, queue, mem_values.handle, 1, CL_MAP_READ | CL_MAP_WRITE, 16, 12, STEP_EVENTS);
    use_mapping(map_0, (size_t[]){12, 1, 1}, /* to */ mem_replaced.pointer, /* from */ mem_news.pointer);
    CALL(clFinish, queue);

    begin_step("transfer", 1, /* queue main */ 0);
    CALL(clEnqueueUnmapMemObject, queue, mem_values.handle, map_0.start, STEP_EVENTS);
    CALL(clFinish, queue);

    begin_step("launch", 2, /* queue main */ 0);
    kernel = find_kernel("twice");
    CALL(clSetKernelArg, kernel, 0, sizeof(cl_mem), &mem_values.handle);
    launch(kernel, 1, /* global */ (size_t[]){8}, /* local */ NULL, /* offset */ NULL);

    begin_step("transfer", 3, /* queue main */ 0);
    keep_event();
    mapping map_3 = {NULL, 0, 0};
    CREATE(map_3.start, clEnqueueMapBuffer, queue, mem_values.handle, 0, CL_MAP_READ, 0, 32, STEP_EVENTS);

    begin_step("transfer", 4, /* queue main */ 0);
    CALL(clWaitForEvents, 1, &events[3].handle);
    use_mapping(map_3, (size_t[]){32, 1, 1}, /* to */ mem_seen.pointer, /* from */ NULL);
    CALL(clEnqueueUnmapMemObject, queue, mem_values.handle, map_3.start, STEP_EVENTS);
    CALL(clFinish, queue);

    begin_step("read", -1, 0);
    check_events();
    expect(mem_replaced, 0, 3, expected_replaced, EXACT);
    expect(mem_seen, 0, 8, expected_seen, EXACT);
}

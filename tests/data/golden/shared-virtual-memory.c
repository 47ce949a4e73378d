static void build_of_base(void)
{
    create_program(source_kernel_cl);
    build("-I .");
    find_kernel("add");
}

static const int32_t written_other[] = {200};

static const int32_t expected_sum[] = {0, 1, 2, 103, 204, 105, 7, 9};

static void round_of_base(void)
{
    cl_kernel kernel;
    memory mem_sum = allocation(declare("sum", I32, 1, 8, 0), SVM,
        int_range(I32, 8, 0, 1));
    memory mem_other = allocation(declare("other", I32, 1, 5, 0), SVM, NULL);
    memory mem_seen = allocation(declare("seen", I32, 1, 8, 0), HOST, NULL);
    memory mem_tail = part_of(declare("tail", I32, 1, 5, 0), mem_sum, 3);

    enter("transfer", 0);
    CALL(clEnqueueSVMMemFill, queue, mem_other.pointer, (int32_t[]){100}, 4, 20, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 1);
    CALL(clEnqueueSVMMemcpy, queue, 1, mem_other.pointer + 4, stored(mem_other, written_other, 1), 4, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 2);
    CALL(clEnqueueSVMMemcpy, queue, 1, mem_other.pointer + 12, mem_sum.pointer + 4, 8, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("launch", 3);
    kernel = find_kernel("add");
    CALL(clSetKernelArgSVMPointer, kernel, 0, mem_tail.pointer);
    CALL(clSetKernelArgSVMPointer, kernel, 1, mem_other.pointer);
    launch(kernel, 1, /* global */ (size_t[]){5}, /* local */ NULL, /* offset */ NULL);
    CALL(clFinish, queue);

    enter("transfer", 4);
    mapping map_4 = {NULL, 0, 0};
    map_4.start = mem_sum.pointer;
    CALL(clEnqueueSVMMap, queue, 1, CL_MAP_READ, map_4.start, 32, 0, NULL, NULL);
    use_mapping(map_4, (size_t[]){32, 1, 1}, /* to */ mem_seen.pointer, /* from */ NULL);
    CALL(clFinish, queue);

    enter("transfer", 5);
    CALL(clEnqueueSVMUnmap, queue, map_4.start, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("read", -1);
    expect(mem_sum, 0, 8, expected_sum, EXACT);
    expect(mem_seen, 0, 8, lanes_of(mem_sum, 0, 8), EXACT);
}

static void round_of_fine_grained(void)
{
    cl_kernel kernel;
    memory mem_sum = allocation(declare("sum", I32, 1, 8, 0), SVM_FINE,
        int_range(I32, 8, 0, 1));
    memory mem_other = allocation(declare("other", I32, 1, 5, 0), SVM_FINE, NULL);
    memory mem_seen = allocation(declare("seen", I32, 1, 8, 0), HOST, NULL);
    memory mem_tail = part_of(declare("tail", I32, 1, 5, 0), mem_sum, 3);

    enter("transfer", 0);
    CALL(clEnqueueSVMMemFill, queue, mem_other.pointer, (int32_t[]){100}, 4, 20, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 1);
    CALL(clEnqueueSVMMemcpy, queue, 1, mem_other.pointer + 4, stored(mem_other, written_other, 1), 4, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("transfer", 2);
    CALL(clEnqueueSVMMemcpy, queue, 1, mem_other.pointer + 12, mem_sum.pointer + 4, 8, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("launch", 3);
    kernel = find_kernel("add");
    CALL(clSetKernelArgSVMPointer, kernel, 0, mem_tail.pointer);
    CALL(clSetKernelArgSVMPointer, kernel, 1, mem_other.pointer);
    launch(kernel, 1, /* global */ (size_t[]){5}, /* local */ NULL, /* offset */ NULL);
    CALL(clFinish, queue);

    enter("transfer", 4);
    mapping map_4 = {NULL, 0, 0};
    map_4.start = mem_sum.pointer;
    CALL(clEnqueueSVMMap, queue, 1, CL_MAP_READ, map_4.start, 32, 0, NULL, NULL);
    use_mapping(map_4, (size_t[]){32, 1, 1}, /* to */ mem_seen.pointer, /* from */ NULL);
    CALL(clFinish, queue);

    enter("transfer", 5);
    CALL(clEnqueueSVMUnmap, queue, map_4.start, 0, NULL, NULL);
    CALL(clFinish, queue);

    enter("read", -1);
    expect(mem_sum, 0, 8, expected_sum, EXACT);
    expect(mem_seen, 0, 8, lanes_of(mem_sum, 0, 8), EXACT);
}

; Each work-group adds up its part of `in`; kernel.cl is the same in OpenCL C.
; The other .ll files differ from readnone.ll only in how the barrier is called or declared.
target datalayout = "e-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024"
target triple = "spir64-unknown-unknown"

define spir_kernel void @group_sum(float addrspace(1)* %in, float addrspace(1)* %sums, float addrspace(3)* %partial) nounwind {
entry:
  %global = call spir_func i64 @_Z13get_global_idj(i32 0)
  %item = call spir_func i64 @_Z12get_local_idj(i32 0)
  %size = call spir_func i64 @_Z14get_local_sizej(i32 0)
  %source = getelementptr inbounds float, float addrspace(1)* %in, i64 %global
  %value = load float, float addrspace(1)* %source, align 4
  %mine = getelementptr inbounds float, float addrspace(3)* %partial, i64 %item
  store float %value, float addrspace(3)* %mine, align 4
  %first_half = lshr i64 %size, 1
  br label %level

level:
  %half = phi i64 [ %first_half, %entry ], [ %next_half, %next ]
  call spir_func void @_Z7barrierj(i32 3)
  %adds = icmp ult i64 %item, %half
  br i1 %adds, label %add, label %next

add:
  %theirs = getelementptr inbounds float, float addrspace(3)* %mine, i64 %half
  %left = load float, float addrspace(3)* %mine, align 4
  %right = load float, float addrspace(3)* %theirs, align 4
  %both = fadd float %left, %right
  store float %both, float addrspace(3)* %mine, align 4
  br label %next

next:
  %next_half = lshr i64 %half, 1
  %more = icmp ne i64 %next_half, 0
  br i1 %more, label %level, label %summed

summed:
  %is_first = icmp eq i64 %item, 0
  br i1 %is_first, label %report, label %done

report:
  %group = call spir_func i64 @_Z12get_group_idj(i32 0)
  %total = load float, float addrspace(3)* %partial, align 4
  %result = getelementptr inbounds float, float addrspace(1)* %sums, i64 %group
  store float %total, float addrspace(1)* %result, align 4
  br label %done

done:
  ret void
}

declare spir_func i64 @_Z13get_global_idj(i32) nounwind readnone
declare spir_func i64 @_Z12get_local_idj(i32) nounwind readnone
declare spir_func i64 @_Z14get_local_sizej(i32) nounwind readnone
declare spir_func i64 @_Z12get_group_idj(i32) nounwind readnone
declare spir_func void @_Z7barrierj(i32) readnone

!opencl.ocl.version = !{!0}
!0 = !{i32 1, i32 2}

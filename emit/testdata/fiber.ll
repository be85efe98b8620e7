target triple = "x86_64-unknown-linux-gnu"

@text.0 = private constant [8 x i8] c"wait.cu\00"
@site.1 = private constant { ptr, i32, i32, i32 } { ptr @text.0, i32 5, i32 3, i32 1 }
@site.2 = private constant { ptr, i32, i32, i32 } { ptr @text.0, i32 6, i32 3, i32 2 }
@site.3 = private constant { ptr, i32, i32, i32 } { ptr @text.0, i32 7, i32 3, i32 3 }
@site.4 = private constant { ptr, i32, i32, i32 } { ptr @text.0, i32 8, i32 3, i32 4 }
@site.5 = private constant { ptr, i32, i32, i32 } { ptr @text.0, i32 9, i32 3, i32 5 }
@site.6 = private constant { ptr, i32, i32, i32 } { ptr @text.0, i32 9, i32 3, i32 6 }
@text.1 = private constant [8 x i8] c"lib.cuh\00"
@site.7 = private constant { ptr, i32, i32, i32 } { ptr @text.1, i32 10, i32 3, i32 7 }
@site.8 = private constant { ptr, i32, i32, i32 } { ptr @text.0, i32 11, i32 3, i32 8 }
@text.2 = private constant [1 x i8] c"\00"
@site.9 = private constant { ptr, i32, i32, i32 } { ptr @text.2, i32 0, i32 0, i32 9 }
@text.3 = private constant [5 x i8] c"wait\00"
@wait.parameters = private constant [2 x { i32, i32, i32 }] [{ i32, i32, i32 } { i32 8, i32 8, i32 1 }, { i32, i32, i32 } { i32 16, i32 8, i32 0 }]
@wait.versions = private constant [1 x { [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr }] [{ [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr } { [3 x i32] [i32 0, i32 0, i32 0], i32 1, i32 1, i32 0, i64 0, ptr @wait.fiber, i64 0, i32 0, i32 0, i32 0, i32 0, ptr null }]
@gpu2cpu.kernels = private constant [1 x { ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32, i64, ptr, i32, i32, i64, ptr }] [{ ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32, i64, ptr, i32, i32, i64, ptr } { ptr @text.3, ptr @text.3, ptr @wait.parameters, ptr @wait.versions, i32 2, i32 1, i32 128, i32 192, i32 64, i32 35, i64 40, ptr @text.0, i32 3, i32 0, i64 0, ptr null }]
@text.4 = private constant [5 x i8] c"test\00"
@gpu2cpu.module = private constant { i32, i32, i32, i16, i16, ptr, ptr, ptr } { i32 7, i32 1, i32 0, i16 3, i16 0, ptr @text.4, ptr @gpu2cpu.kernels, ptr null }
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @gpu2cpu.register, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @gpu2cpu.unregister, ptr null }]

define internal void @wait.fiber(ptr %context, i64 %first, i64 %end) #0 {
entry:
	%0 = getelementptr i8, ptr %context, i64 48
	%1 = load ptr, ptr %0, align 8, !align !1
	%2 = load ptr, ptr %1, align 8
	%3 = load ptr, ptr %2, align 1
	%4 = getelementptr i8, ptr %1, i64 8
	%5 = load ptr, ptr %4, align 8
	%6 = alloca [40 x i8], align 8
	%7 = getelementptr i8, ptr %context, i64 8
	%8 = load i32, ptr %7, align 4, !range !2
	%9 = getelementptr i8, ptr %context, i64 28
	%10 = load i32, ptr %9, align 4, !range !3
	%11 = getelementptr i8, ptr %context, i64 4
	%12 = load i32, ptr %11, align 4, !range !2
	%13 = getelementptr i8, ptr %context, i64 24
	%14 = load i32, ptr %13, align 4, !range !3
	%15 = load i32, ptr %context, align 4, !range !2
	%16 = getelementptr i8, ptr %context, i64 56
	%17 = load ptr, ptr %16, align 8, !align !4
	br label %start

start:
	%18 = mul i32 %8, %10
	%19 = add i32 %18, %12
	%20 = mul i32 %19, %14
	%21 = add i32 %20, %15
	fence release
	store volatile i32 %21, ptr %6, align 4
	call void @__gpu2cpu_converge(ptr %context, ptr @site.1)
	fence release
	store volatile i32 %21, ptr %17, align 4, !tbaa !11
	%22 = call i32 @__gpu2cpu_barrier(ptr %context, ptr @site.2, i32 0, i32 0)
	br label %while.1

while.1:
	%23 = load volatile i32, ptr %3, align 4, !tbaa !13
	fence acquire
	%24 = icmp eq i32 %23, 0
	br i1 %24, label %do.2, label %endwhile.3

do.2:
	call void @__gpu2cpu_poll(ptr %context, ptr @site.3)
	br label %while.1

endwhile.3:
	%25 = trunc i32 %21 to i1
	%26 = zext i1 %25 to i32
	%27 = call i32 @__gpu2cpu_barrier(ptr %context, ptr @site.4, i32 1, i32 %26)
	%28 = getelementptr i8, ptr %17, i64 128
	%29 = call i32 @__gpu2cpu_barrier(ptr %context, ptr @site.5, i32 0, i32 0)
	br i1 %25, label %then.4, label %else.5

then.4:
	store i32 %27, ptr %28, align 8
	br label %endif.6

else.5:
	br label %endif.6

endif.6:
	%30 = call i32 @__gpu2cpu_barrier(ptr %context, ptr @site.6, i32 0, i32 0)
	%31 = load i32, ptr %28, align 8
	%32 = zext i32 %31 to i64
	%33 = call i64 @__gpu2cpu_warp(ptr %context, ptr @site.7, i32 2, i32 -1, i64 %32, i32 3)
	%34 = trunc i64 %33 to i32
	%35 = zext i1 %25 to i64
	%36 = call i64 @__gpu2cpu_warp(ptr %context, ptr @site.8, i32 3, i32 -1, i64 %35, i32 0)
	%37 = trunc i64 %36 to i32
	%38 = load ptr, ptr %5, align 8, !tbaa !15
	%39 = load atomic i32, ptr %38 monotonic, align 4
	br label %retry.7

retry.7:
	%40 = phi i32 [ %39, %endif.6 ], [ %43, %retry.7 ]
	%41 = mul i32 %40, %34
	%42 = cmpxchg weak ptr %38, i32 %40, i32 %41 monotonic monotonic
	%43 = extractvalue { i32, i1 } %42, 0
	%44 = extractvalue { i32, i1 } %42, 1
	br i1 %44, label %swapped.8, label %retry.7

swapped.8:
	br i1 %25, label %then.9, label %else.10, !prof !16

then.9:
	call void @__gpu2cpu_trap(ptr %context, ptr @site.9, i32 719) noreturn
	unreachable

trapped.12:
	br label %endif.11

else.10:
	br label %endif.11

endif.11:
	call void @__gpu2cpu_rt_grid_sync(ptr %context)
	ret void
}

declare void @__gpu2cpu_converge(ptr %0, ptr %1)

declare i32 @__gpu2cpu_barrier(ptr %0, ptr %1, i32 %2, i32 %3)

declare void @__gpu2cpu_poll(ptr %0, ptr %1)

declare i64 @__gpu2cpu_warp(ptr %0, ptr %1, i32 %2, i32 %3, i64 %4, i32 %5)

declare void @__gpu2cpu_trap(ptr %0, ptr %1, i32 %2)

declare void @__gpu2cpu_rt_grid_sync(ptr %0)

define internal void @gpu2cpu.register() #1 {
entry:
	br label %start

start:
	call void @__gpu2cpu_register_module(ptr @gpu2cpu.module)
	ret void
}

declare void @__gpu2cpu_register_module(ptr %0)

define internal void @gpu2cpu.unregister() #1 {
entry:
	br label %start

start:
	call void @__gpu2cpu_unregister_module(ptr @gpu2cpu.module)
	ret void
}

declare void @__gpu2cpu_unregister_module(ptr %0)

define i32 @wait_launch(ptr %grid, ptr %block, i64 %shared_bytes, ptr %0, ptr %1) #1 {
entry:
	%2 = alloca [16 x i8], align 8
	%3 = alloca [8 x i8], align 8
	br label %start

start:
	store ptr %0, ptr %3, align 8
	store ptr %3, ptr %2, align 8
	%4 = getelementptr i8, ptr %2, i64 8
	store ptr %1, ptr %4, align 8
	%5 = call i32 @__gpu2cpu_launch(ptr @gpu2cpu.module, ptr @gpu2cpu.kernels, ptr %grid, ptr %block, i64 %shared_bytes, ptr %2)
	ret i32 %5
}

declare i32 @__gpu2cpu_launch(ptr %0, ptr %1, ptr %2, ptr %3, i64 %4, ptr %5)

define weak ptr @gpu2cpu_module_b9f7befb846f0af2() #1 {
entry:
	br label %start

start:
	ret ptr @gpu2cpu.module
}

define weak ptr @gpu2cpu_last_error() #1 {
entry:
	br label %start

start:
	%0 = call ptr @__gpu2cpu_last_error()
	ret ptr %0
}

declare ptr @__gpu2cpu_last_error()

define weak i32 @gpu2cpu_launch(ptr %0, ptr %1, ptr %2, ptr %3, i64 %4, ptr %5) #1 {
entry:
	br label %start

start:
	%6 = call i32 @__gpu2cpu_launch_by_name(ptr %0, ptr %1, ptr %2, ptr %3, i64 %4, ptr %5)
	ret i32 %6
}

declare i32 @__gpu2cpu_launch_by_name(ptr %0, ptr %1, ptr %2, ptr %3, i64 %4, ptr %5)

define weak i32 @gpu2cpu_find_variable(ptr %0, ptr %1, ptr %2, ptr %3) #1 {
entry:
	br label %start

start:
	%4 = call i32 @__gpu2cpu_find_variable(ptr %0, ptr %1, ptr %2, ptr %3)
	ret i32 %4
}

declare i32 @__gpu2cpu_find_variable(ptr %0, ptr %1, ptr %2, ptr %3)

attributes #0 = { nounwind uwtable "target-cpu"="x86-64-v3" "target-features"="+avx2,+fma" "tune-cpu"="generic" "probe-stack"="inline-asm" "prefer-vector-width"="256" "min-legal-vector-width"="256" alignstack = 32 }
attributes #1 = { nounwind uwtable "target-cpu"="x86-64" "target-features"="+sse2" "tune-cpu"="generic" }

!llvm.module.flags = !{!0}

!0 = !{i32 8, !"PIC Level", i32 2}
!1 = !{i64 8}
!2 = !{i32 0, i32 1024}
!3 = !{i32 1, i32 1025}
!4 = !{i64 1024}
!5 = !{!"memory"}
!6 = !{!"worker", !5, i64 0}
!7 = !{!6, !6, i64 0}
!8 = !{!"shared", !6, i64 0}
!9 = !{!8, !8, i64 0}
!10 = !{!"shared tile", !8, i64 0}
!11 = !{!10, !10, i64 0}
!12 = !{!"global", !5, i64 0}
!13 = !{!12, !12, i64 0}
!14 = !{!"arguments", !5, i64 0}
!15 = !{!14, !14, i64 0}
!16 = !{!"branch_weights", i32 1, i32 2000}

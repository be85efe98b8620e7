target triple = "x86_64-unknown-linux-gnu"

@table.var = internal global <{ [2 x i8], [6 x i8], ptr, [8 x i8] }> <{ [2 x i8] c"\01\02", [6 x i8] zeroinitializer, ptr @pair.device, [8 x i8] zeroinitializer }>, align 8
@table.cells = internal global [16 x ptr] zeroinitializer
@weights.var = internal global <{ [4 x i8], [1020 x i8] }> <{ [4 x i8] c"\00\00\80?", [1020 x i8] zeroinitializer }>, align 64
@weights.cells = internal global [16 x ptr] zeroinitializer
@counter.var = internal global [4 x i8] zeroinitializer, align 4
@counter.cells = internal global [16 x ptr] zeroinitializer
@table.relocations = private constant [1 x { i64, ptr, i64 }] [{ i64, ptr, i64 } { i64 16, ptr @weights.cells, i64 4 }]
@text.0 = private constant [8 x i8] c"weights\00"
@text.1 = private constant [8 x i8] c"counter\00"
@text.2 = private constant [7 x i8] c"direct\00"
@direct.versions = private constant [1 x { [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr }] [{ [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr } { [3 x i32] [i32 0, i32 0, i32 0], i32 1, i32 2, i32 0, i64 0, ptr @direct.omp, i64 0, i32 0, i32 0, i32 0, i32 0, ptr null }]
@text.3 = private constant [1 x i8] c"\00"
@text.4 = private constant [9 x i8] c"indirect\00"
@indirect.parameters = private constant [1 x { i32, i32, i32 }] [{ i32, i32, i32 } { i32 8, i32 8, i32 1 }]
@indirect.versions = private constant [1 x { [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr }] [{ [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr } { [3 x i32] [i32 0, i32 0, i32 0], i32 1, i32 1, i32 0, i64 0, ptr @indirect.fiber, i64 0, i32 0, i32 0, i32 0, i32 0, ptr null }]
@gpu2cpu.kernels = private constant [2 x { ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32, i64, ptr, i32, i32, i64, ptr }] [{ ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32, i64, ptr, i32, i32, i64, ptr } { ptr @text.2, ptr @text.2, ptr null, ptr @direct.versions, i32 0, i32 1, i32 12, i32 192, i32 0, i32 4, i64 64, ptr @text.3, i32 0, i32 0, i64 0, ptr null }, { ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32, i64, ptr, i32, i32, i64, ptr } { ptr @text.4, ptr @text.4, ptr @indirect.parameters, ptr @indirect.versions, i32 1, i32 1, i32 112, i32 192, i32 0, i32 4, i64 64, ptr @text.3, i32 0, i32 0, i64 0, ptr null }]
@text.5 = private constant [5 x i8] c"test\00"
@gpu2cpu.variables = private constant [3 x { ptr, ptr, i64, i32, i32, ptr, i64, ptr, i64 }] [{ ptr, ptr, i64, i32, i32, ptr, i64, ptr, i64 } { ptr null, ptr @table.cells, i64 24, i32 8, i32 0, ptr @table.var, i64 24, ptr @table.relocations, i64 1 }, { ptr, ptr, i64, i32, i32, ptr, i64, ptr, i64 } { ptr @text.0, ptr @weights.cells, i64 1024, i32 64, i32 0, ptr @weights.var, i64 4, ptr null, i64 0 }, { ptr, ptr, i64, i32, i32, ptr, i64, ptr, i64 } { ptr @text.1, ptr @counter.cells, i64 4, i32 4, i32 1, ptr @counter.var, i64 0, ptr null, i64 0 }]
@gpu2cpu.module = private constant { i32, i32, i32, i16, i16, ptr, ptr, ptr } { i32 7, i32 2, i32 3, i16 3, i16 0, ptr @text.5, ptr @gpu2cpu.kernels, ptr @gpu2cpu.variables }
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @gpu2cpu.register, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @gpu2cpu.unregister, ptr null }]

define internal { i32, ptr } @pair.device(ptr %context, i32 %0) #0 {
entry:
	%1 = alloca [64 x i8], align 16
	%2 = getelementptr i8, ptr %context, i64 56
	%3 = load ptr, ptr %2, align 8, !align !1
	%4 = load i32, ptr %context, align 4, !range !2
	br label %start

start:
	%5 = icmp sle i32 %0, 0
	br i1 %5, label %then.1, label %else.2

then.1:
	br label %endif.3

else.2:
	%6 = sub i32 %0, 1
	%7 = call { i32, ptr } @pair.device(ptr %context, i32 %6)
	%8 = extractvalue { i32, ptr } %7, 0
	%9 = extractvalue { i32, ptr } %7, 1
	%10 = getelementptr i8, ptr %3, i64 192
	br label %endif.3

endif.3:
	%11 = phi i32 [ %4, %then.1 ], [ %8, %else.2 ]
	%12 = phi ptr [ %3, %then.1 ], [ %10, %else.2 ]
	fence seq_cst
	%13 = insertvalue { i32, ptr } zeroinitializer, i32 %11, 0
	%14 = insertvalue { i32, ptr } %13, ptr %12, 1
	ret { i32, ptr } %14
}

define internal void @direct.omp(ptr %context, i64 %first, i64 %end) #0 {
entry:
	%0 = load i32, ptr %context, align 4, !range !2
	%1 = getelementptr i8, ptr %context, i64 72
	%2 = load i32, ptr %1, align 4, !range !3
	%3 = zext i32 %2 to i64
	%4 = getelementptr [8 x i8], ptr @counter.cells, i64 %3
	%5 = load ptr, ptr %4, align 8, !invariant.load !4, !align !5, !dereferenceable !5
	br label %start

start:
	%6 = icmp sge i32 %0, 0
	%7 = icmp slt i32 %0, 1
	%8 = and i1 %6, %7
	br i1 %8, label %then.1, label %else.2

then.1:
	%9 = call { i32, ptr } @pair.device(ptr %context, i32 3)
	%10 = extractvalue { i32, ptr } %9, 0
	%11 = extractvalue { i32, ptr } %9, 1
	%12 = cmpxchg ptr %5, i32 0, i32 %10 monotonic monotonic
	%13 = extractvalue { i32, i1 } %12, 0
	br label %endif.3

else.2:
	br label %endif.3

endif.3:
	ret void
}

define internal void @indirect.fiber(ptr %context, i64 %first, i64 %end) #0 {
entry:
	%0 = getelementptr i8, ptr %context, i64 48
	%1 = load ptr, ptr %0, align 8, !align !6
	%2 = load ptr, ptr %1, align 8
	%3 = load ptr, ptr %2, align 1
	%4 = getelementptr i8, ptr %context, i64 56
	%5 = load ptr, ptr %4, align 8, !align !1
	br label %start

start:
	%6 = call { i32, ptr } %3(ptr %context, i32 0)
	%7 = extractvalue { i32, ptr } %6, 0
	%8 = extractvalue { i32, ptr } %6, 1
	%9 = getelementptr i8, ptr %5, i64 64
	call void @llvm.memmove.p0.p0.i64(ptr %9, ptr %8, i64 12, i1 false)
	br label %while.1

while.1:
	%10 = phi i32 [ %7, %start ], [ %12, %do.2 ]
	%11 = icmp ne i32 %10, 0
	br i1 %11, label %do.2, label %endwhile.3

do.2:
	call void @llvm.memset.p0.i64(ptr %9, i8 0, i64 100, i1 false)
	%12 = lshr i32 %10, 1
	br label %while.1

endwhile.3:
	ret void
}

declare void @llvm.memmove.p0.p0.i64(ptr %0, ptr %1, i64 %2, i1 %3)

declare void @llvm.memset.p0.i64(ptr %0, i8 %1, i64 %2, i1 %3)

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

define i32 @direct_launch(ptr %grid, ptr %block, i64 %shared_bytes) #1 {
entry:
	%0 = alloca [0 x i8], align 8
	br label %start

start:
	%1 = call i32 @__gpu2cpu_launch(ptr @gpu2cpu.module, ptr @gpu2cpu.kernels, ptr %grid, ptr %block, i64 %shared_bytes, ptr %0)
	ret i32 %1
}

declare i32 @__gpu2cpu_launch(ptr %0, ptr %1, ptr %2, ptr %3, i64 %4, ptr %5)

define i32 @indirect_launch(ptr %grid, ptr %block, i64 %shared_bytes, ptr %0) #1 {
entry:
	%1 = alloca [8 x i8], align 8
	%2 = alloca [8 x i8], align 8
	br label %start

start:
	store ptr %0, ptr %2, align 8
	store ptr %2, ptr %1, align 8
	%3 = call i32 @__gpu2cpu_launch(ptr @gpu2cpu.module, ptr getelementptr (i8, ptr @gpu2cpu.kernels, i64 96), ptr %grid, ptr %block, i64 %shared_bytes, ptr %1)
	ret i32 %3
}

define weak ptr @gpu2cpu_module_1c518045f9bd0557() #1 {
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
!1 = !{i64 1024}
!2 = !{i32 0, i32 1024}
!3 = !{i32 0, i32 16}
!4 = !{}
!5 = !{i64 4}
!6 = !{i64 8}

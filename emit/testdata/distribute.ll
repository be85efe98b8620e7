target triple = "x86_64-unknown-linux-gnu"

@text.0 = private constant [16 x i8] c"_Z5scalePfPKifb\00"
@text.1 = private constant [6 x i8] c"scale\00"
@_Z5scalePfPKifb.parameters = private constant [4 x { i32, i32, i32 }] [{ i32, i32, i32 } { i32 8, i32 8, i32 1 }, { i32, i32, i32 } { i32 8, i32 8, i32 1 }, { i32, i32, i32 } { i32 4, i32 4, i32 0 }, { i32, i32, i32 } { i32 1, i32 1, i32 0 }]
@_Z5scalePfPKifb.versions = private constant [2 x { [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr }] [{ [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr } { [3 x i32] [i32 8, i32 1, i32 1], i32 1, i32 0, i32 0, i64 96, ptr @_Z5scalePfPKifb.8.distribute, i64 0, i32 0, i32 0, i32 0, i32 0, ptr null }, { [3 x i32], i32, i32, i32, i64, ptr, i64, i32, i32, i32, i32, ptr } { [3 x i32] [i32 0, i32 0, i32 0], i32 4, i32 0, i32 0, i64 0, ptr @_Z5scalePfPKifb.distribute, i64 0, i32 0, i32 0, i32 0, i32 0, ptr null }]
@text.2 = private constant [1 x i8] c"\00"
@gpu2cpu.kernels = private constant [1 x { ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32, i64, ptr, i32, i32, i64, ptr }] [{ ptr, ptr, ptr, ptr, i32, i32, i32, i32, i32, i32, i64, ptr, i32, i32, i64, ptr } { ptr @text.0, ptr @text.1, ptr @_Z5scalePfPKifb.parameters, ptr @_Z5scalePfPKifb.versions, i32 4, i32 2, i32 260, i32 320, i32 0, i32 32, i64 0, ptr @text.2, i32 0, i32 0, i64 0, ptr null }]
@text.3 = private constant [5 x i8] c"test\00"
@gpu2cpu.module = private constant { i32, i32, i32, i16, i16, ptr, ptr, ptr } { i32 7, i32 1, i32 0, i16 3, i16 0, ptr @text.3, ptr @gpu2cpu.kernels, ptr null }
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @gpu2cpu.register, ptr null }]
@llvm.global_dtors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 101, ptr @gpu2cpu.unregister, ptr null }]

define internal void @_Z5scalePfPKifb.8.distribute(ptr %context, i64 %first, i64 %end) #0 {
entry:
	%0 = getelementptr i8, ptr %context, i64 48
	%1 = load ptr, ptr %0, align 8, !align !1
	%2 = load ptr, ptr %1, align 8
	%3 = load ptr, ptr %2, align 1
	%4 = getelementptr i8, ptr %1, i64 8
	%5 = load ptr, ptr %4, align 8
	%6 = load ptr, ptr %5, align 1
	%7 = getelementptr i8, ptr %1, i64 16
	%8 = load ptr, ptr %7, align 8
	%9 = load float, ptr %8, align 1
	%10 = getelementptr i8, ptr %1, i64 24
	%11 = load ptr, ptr %10, align 8
	%12 = load i8, ptr %11, align 1
	%13 = trunc i8 %12 to i1
	%14 = getelementptr i8, ptr %context, i64 36
	%15 = load i32, ptr %14, align 4, !range !2
	%16 = getelementptr i8, ptr %context, i64 40
	%17 = load i32, ptr %16, align 4, !range !2
	%18 = getelementptr i8, ptr %context, i64 56
	%19 = load ptr, ptr %18, align 8, !align !7
	%20 = getelementptr i8, ptr %context, i64 64
	%21 = load ptr, ptr %20, align 8, !align !7
	br label %start

start:
	%22 = insertelement <1 x float> zeroinitializer, float %9, i32 0
	%23 = shufflevector <1 x float> %22, <1 x float> %22, <8 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
	%24 = zext i32 %15 to i64
	%25 = urem i64 %first, %24
	%26 = trunc i64 %25 to i32
	%27 = udiv i64 %first, %24
	%28 = zext i32 %17 to i64
	%29 = urem i64 %27, %28
	%30 = trunc i64 %29 to i32
	%31 = udiv i64 %27, %28
	%32 = trunc i64 %31 to i32
	%33 = icmp ult i64 %first, %end
	br i1 %33, label %block.1, label %endblock.2

block.1:
	%34 = phi i64 [ %first, %start ], [ %61, %endif.5 ]
	%35 = phi i32 [ %26, %start ], [ %64, %endif.5 ]
	%36 = phi i32 [ %30, %start ], [ %68, %endif.5 ]
	%37 = phi i32 [ %32, %start ], [ %70, %endif.5 ]
	%38 = getelementptr i8, ptr %context, i64 12
	store volatile i32 %35, ptr %38, align 4
	%39 = getelementptr i8, ptr %context, i64 16
	store volatile i32 %36, ptr %39, align 4
	%40 = getelementptr i8, ptr %context, i64 20
	store volatile i32 %37, ptr %40, align 4
	fence syncscope("singlethread") seq_cst
	%41 = mul i32 %35, 8
	%42 = sext i32 %41 to i64
	%43 = getelementptr [4 x i8], ptr %6, i64 %42
	%44 = load <8 x i32>, ptr %43, align 4, !tbaa !5
	%45 = icmp sge <8 x i32> %44, splat (i32 0)
	%46 = sext <8 x i32> %44 to <8 x i64>
	%47 = getelementptr [4 x i8], ptr %3, <8 x i64> %46
	%48 = bitcast <8 x i1> %45 to i8
	%49 = icmp ne i8 %48, 0
	br i1 %49, label %then.3, label %else.4, !prof !6

then.3:
	%50 = sext <8 x i1> %45 to <8 x i32>
	%51 = bitcast <8 x i32> %50 to <8 x float>
	%52 = call <8 x float> @llvm.x86.avx2.gather.d.ps.256(<8 x float> zeroinitializer, ptr %3, <8 x i32> %44, <8 x float> %51, i8 4), !tbaa !5
	%53 = call <8 x float> @llvm.fma.v8f32(<8 x float> %52, <8 x float> %23, <8 x float> splat (float 0x3FB99999A0000000))
	store <8 x float> %53, ptr %19, align 4, !tbaa !13
	%54 = getelementptr i8, ptr %21, i64 64
	store <8 x float> %53, ptr %54, align 4, !tbaa !15
	%55 = getelementptr i8, ptr %19, i64 256
	%56 = getelementptr i8, ptr %19, i64 320
	%57 = select i1 %13, ptr %55, ptr %56
	%58 = load i32, ptr %57, align 4, !tbaa !11
	%59 = add i32 %58, 1
	store i32 %59, ptr %57, align 4, !tbaa !11
	%60 = select i1 %13, ptr %19, ptr %3
	call void @llvm.masked.store.v8f32.p0(<8 x float> %53, ptr %60, i32 4, <8 x i1> %45)
	br label %endif.5

else.4:
	br label %endif.5

endif.5:
	%61 = add i64 %34, 1
	%62 = add i32 %35, 1
	%63 = icmp eq i32 %62, %15
	%64 = select i1 %63, i32 0, i32 %62
	%65 = zext i1 %63 to i32
	%66 = add i32 %36, %65
	%67 = icmp eq i32 %66, %17
	%68 = select i1 %67, i32 0, i32 %66
	%69 = zext i1 %67 to i32
	%70 = add i32 %37, %69
	%71 = icmp ult i64 %61, %end
	br i1 %71, label %block.1, label %endblock.2

endblock.2:
	ret void
}

define internal void @_Z5scalePfPKifb.distribute(ptr %context, i64 %first, i64 %end) #0 {
entry:
	%0 = getelementptr i8, ptr %context, i64 48
	%1 = load ptr, ptr %0, align 8, !align !1
	%2 = load ptr, ptr %1, align 8
	%3 = load ptr, ptr %2, align 1
	%4 = getelementptr i8, ptr %1, i64 16
	%5 = load ptr, ptr %4, align 8
	%6 = load float, ptr %5, align 1
	%7 = getelementptr i8, ptr %context, i64 36
	%8 = load i32, ptr %7, align 4, !range !2
	%9 = getelementptr i8, ptr %context, i64 40
	%10 = load i32, ptr %9, align 4, !range !2
	%11 = getelementptr i8, ptr %context, i64 24
	%12 = load i32, ptr %11, align 4, !range !16
	br label %start

start:
	%13 = zext i32 %8 to i64
	%14 = urem i64 %first, %13
	%15 = trunc i64 %14 to i32
	%16 = udiv i64 %first, %13
	%17 = zext i32 %10 to i64
	%18 = urem i64 %16, %17
	%19 = trunc i64 %18 to i32
	%20 = udiv i64 %16, %17
	%21 = trunc i64 %20 to i32
	%22 = icmp ult i64 %first, %end
	br i1 %22, label %block.1, label %endblock.2

block.1:
	%23 = phi i64 [ %first, %start ], [ %40, %endfor.4 ]
	%24 = phi i32 [ %15, %start ], [ %43, %endfor.4 ]
	%25 = phi i32 [ %19, %start ], [ %47, %endfor.4 ]
	%26 = phi i32 [ %21, %start ], [ %49, %endfor.4 ]
	%27 = getelementptr i8, ptr %context, i64 12
	store volatile i32 %24, ptr %27, align 4
	%28 = getelementptr i8, ptr %context, i64 16
	store volatile i32 %25, ptr %28, align 4
	%29 = getelementptr i8, ptr %context, i64 20
	store volatile i32 %26, ptr %29, align 4
	fence syncscope("singlethread") seq_cst
	%30 = icmp slt i32 0, %12
	br i1 %30, label %for.3, label %endfor.4

for.3:
	%31 = phi i32 [ 0, %block.1 ], [ %37, %for.3 ]
	%32 = phi float [ 0.000000e+00, %block.1 ], [ %36, %for.3 ]
	store i32 %31, ptr %context, align 4
	%33 = getelementptr i8, ptr %context, i64 4
	store i32 0, ptr %33, align 4
	%34 = getelementptr i8, ptr %context, i64 8
	store i32 0, ptr %34, align 4
	%35 = call i64 @__gpu2cpu_rt_clock(ptr %context)
	%36 = fadd float %32, %6
	%37 = add nsw i32 %31, 4
	%38 = icmp slt i32 %37, %12
	br i1 %38, label %for.3, label %endfor.4

endfor.4:
	%39 = phi float [ 0.000000e+00, %block.1 ], [ %36, %for.3 ]
	fence syncscope("singlethread") seq_cst
	store float %39, ptr %3, align 4, !tbaa !5
	%40 = add i64 %23, 1
	%41 = add i32 %24, 1
	%42 = icmp eq i32 %41, %8
	%43 = select i1 %42, i32 0, i32 %41
	%44 = zext i1 %42 to i32
	%45 = add i32 %25, %44
	%46 = icmp eq i32 %45, %10
	%47 = select i1 %46, i32 0, i32 %45
	%48 = zext i1 %46 to i32
	%49 = add i32 %26, %48
	%50 = icmp ult i64 %40, %end
	br i1 %50, label %block.1, label %endblock.2

endblock.2:
	ret void
}

declare <8 x float> @llvm.x86.avx2.gather.d.ps.256(<8 x float> %0, ptr %1, <8 x i32> %2, <8 x float> %3, i8 %4)

declare <8 x float> @llvm.fma.v8f32(<8 x float> %0, <8 x float> %1, <8 x float> %2)

declare void @llvm.masked.store.v8f32.p0(<8 x float> %0, ptr %1, i32 %2, <8 x i1> %3)

declare i64 @__gpu2cpu_rt_clock(ptr %0)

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

define i32 @scale_launch(ptr %grid, ptr %block, i64 %shared_bytes, ptr %0, ptr %1, float %2, i8 %3) #1 {
entry:
	%4 = alloca [32 x i8], align 8
	%5 = alloca [8 x i8], align 8
	%6 = alloca [8 x i8], align 8
	%7 = alloca [4 x i8], align 4
	%8 = alloca [1 x i8], align 1
	br label %start

start:
	store ptr %0, ptr %5, align 8
	store ptr %5, ptr %4, align 8
	store ptr %1, ptr %6, align 8
	%9 = getelementptr i8, ptr %4, i64 8
	store ptr %6, ptr %9, align 8
	store float %2, ptr %7, align 4
	%10 = getelementptr i8, ptr %4, i64 16
	store ptr %7, ptr %10, align 8
	store i8 %3, ptr %8, align 1
	%11 = getelementptr i8, ptr %4, i64 24
	store ptr %8, ptr %11, align 8
	%12 = call i32 @__gpu2cpu_launch(ptr @gpu2cpu.module, ptr @gpu2cpu.kernels, ptr %grid, ptr %block, i64 %shared_bytes, ptr %4)
	ret i32 %12
}

declare i32 @__gpu2cpu_launch(ptr %0, ptr %1, ptr %2, ptr %3, i64 %4, ptr %5)

define weak ptr @gpu2cpu_module_45512e60fb8efd1d() #1 {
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
!2 = !{i32 1, i32 -2147483648}
!3 = !{!"memory"}
!4 = !{!"global", !3, i64 0}
!5 = !{!4, !4, i64 0}
!6 = !{!"branch_weights", i32 2000, i32 1}
!7 = !{i64 1024}
!8 = !{!"worker", !3, i64 0}
!9 = !{!8, !8, i64 0}
!10 = !{!"shared", !8, i64 0}
!11 = !{!10, !10, i64 0}
!12 = !{!"shared tile", !10, i64 0}
!13 = !{!12, !12, i64 0}
!14 = !{!"scratch", !8, i64 0}
!15 = !{!14, !14, i64 0}
!16 = !{i32 1, i32 1025}

pir 2

global @table size=24 align=8 init="0102" reloc=[8 @helper 0] reloc=[16 @table 4] at "a.cu" 1:1
global @"odd name" managed size=4 align=4
constant @weights internal size=16 align=4
shared @dynamic dynamic size=0 align=16

func @helper(%x: i32, %0: ptr name="x") : i32, f32 {
  yield %x, f32 0x7fc00001
}

kernel @k.v(%p: ptr, %by_value: ptr size=12 align=4, %n: i32) symbol=@k max_threads=256 block=[16 4 1] method=fiber at "a.cu" 3:1 {
  parallel blocks {
    %0 = block_idx y : i32 at 4:2
    %1 = block_dim x : i32 at "b.cuh" 9:0
    %2 = grid_dim z : i32
    parallel threads i32 0, %n {
      %3 = thread_idx x : i32
      %4 = thread_id : i32
      %5 = add nsw nuw %3, i32 -7 : i32
      %6 = sub %5, %4 : i32
      %7 = mul %6, %0 : i32
      %8 = sdiv %7, %1 : i32
      %9 = udiv %8, %2 : i32
      %10 = srem %9, %n : i32
      %11 = urem %10, %n : i32
      %12 = and %11, %n : i32
      %13 = or %12, %n : i32
      %14 = xor %13, %n : i32
      %15 = shl %14, %n : i32
      %16 = lshr %15, %n : i32
      %17 = ashr %16, %n : i32
      %18 = smin %17, %n : i32
      %19 = smax %18, %n : i32
      %20 = umin %19, %n : i32
      %21 = umax %20, i32 undef : i32
      %22 = sitofp %21 : f32
      %23 = uitofp %21 : f32
      %24 = fadd %22, f32 1e-07 : f32
      %25 = fsub %24, f32 -0 : f32
      %26 = fmul %25, f32 1e+10 : f32
      %27 = fdiv %26, %23 : f32
      %28 = fneg %27 : f32
      %29 = math fma %28, %28, f32 0.1 : f32
      %30 = fpext %29 : f64
      %31 = fptrunc %30 : f32
      %32 = fptosi %31 : i33
      %33 = fptoui %30 : i8
      %34 = trunc %32 : i1
      %35 = zext %33 : i128
      %36 = sext %33 : i64
      %37 = bitcast %36 : f64
      %38 = ptrtoint %p : i64
      %39 = inttoptr %38 : ptr
      %40 = icmp ult %39, ptr 0 : i1
      %41 = fcmp uno %30, f64 0xfff0000000000000 : i1
      %42 = select %41, %40, i1 1 : i1
      %43 = private size=24 align=8 : ptr
      %44 = offset %43, %36 scale=-4 : ptr
      %45 = load volatile %44 align=2 : i32
      store %44, %45
      copy %43, %by_value, i64 12
      fill %43, i8 0, i64 24
      prefetch %p
      count i32 1 offset=7
      debug declare %p nodes=[1 2 2]
      %46 = atomic fmax %p, %29 : f32
      %47 = cas unshared %p, %n, %45 : i32
      fence system
      barrier
      %48 = barrier count %42 : i32
      %49 = warp shuffle i32 -1, %48, %3 : i32
      warp align i32 -1
      %50, %51 = call @helper %49, %p : i32, f32
      %52 = addr @helper : ptr
      %53, %54 = call_indirect %52, %50, %p : i32, f32
      %55 = runtime @__gpu2cpu_rt_clock : i64
      %56 = field %by_value offset=8 : i32
      if unlikely %34 {
        trap error=719
      }
      %57 = for i32 0, %n, i32 2, %53 : i32 (%58: i32, %59: i32) {
        %60 = if %34 : i32 {
          yield %58
        } else {
          yield %59
        }
        yield %60
      }
      %61 = while polls %57 : f32 (%62: i32) {
        condition %42, %54
      } do (%63: f32) {
        yield %n
      }
    }
    %64 = scratch size=64 align=64 offset=128 : ptr
    set_thread %n, %n, %n
    %65 = iota : i32x4
    %66 = splat %n : i32x4
    %67 = icmp slt %65, %66 : i1x4
    %68 = load %64, %67 : f32x4
    %69 = extract %68, %n : f32
    %70 = insert %68, %69, i32 0 : f32x4
    %71 = shuffle %70, f32x4 2 lanes=[7 0] : f32x2
    %72 = permute %71, %65 : f32x4
    %73 = reduce fadd %72 : f32
    %74 = read_tile %p, %73, %n, i32 2, i64 64 lanes=[2 3] : f32x6
    write_tile %p, %74, %n lanes=[6]
    %75 = to_shared %p : i32
    %76 = from_shared %75 : ptr
    %77 = in_space private %76 : i1
    store volatile relaxed %76, %n
    fence block acq_rel
    %78 = compress %65, %67 : i32x4
  }
}

debug {
  1 "!DILocation(line: 0, scope: !2)"
  2 "!DIFile(filename: \"a.cu\", directory: \".\")"
  @helper [2 1]
}

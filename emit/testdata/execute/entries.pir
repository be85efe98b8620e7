; Kernels that execute.cpp calls through their C entries.

; Adds 1 to the first n of 16 floats by masked consecutive accesses, and again by a gather and a scatter.
kernel @bump(%data: ptr, %n: i32) method=distribute {
  parallel blocks {
    %lane = iota : i32x16
    %limit = splat %n : i32x16
    %mask = icmp slt %lane, %limit : i1x16
    %v = load %data, %mask : f32x16
    %w = fadd %v, f32x16 1 : f32x16
    store %data, %w, %mask
    %sign = lshr %limit, i32x16 31 : i32x16
    %index = add %lane, %sign : i32x16
    %index1 = add %index, i32x16 1 : i32x16
    %wide = zext %index1 : i64x16
    %after = offset %data, %wide scale=4 : ptrx16
    %each = offset %after, i64 -4 scale=1 : ptrx16
    %x = load %each, %mask : f32x16
    %y = fadd %x, f32x16 1 : f32x16
    store %each, %y, %mask
  }
}

; Counts each block's visit at [z][y][x].
kernel @visit(%counts: ptr) method=distribute {
  parallel blocks {
    %x = block_idx x : i32
    %y = block_idx y : i32
    %z = block_idx z : i32
    %width = grid_dim x : i32
    %height = grid_dim y : i32
    %plane = mul %z, %height : i32
    %row = add %plane, %y : i32
    %start = mul %row, %width : i32
    %id = add %start, %x : i32
    %wide = zext %id : i64
    %p = offset %counts, %wide scale=4 : ptr
    %old = atomic add %p, i32 1 : i32
  }
}

global @bias size=8 align=8 init="000000000000e03f"

; sum(double*, bool, signed char, short, float, Pair, long)
kernel @_Z3sumPdbasf4Pairl(%out: ptr, %b: i1, %c: i8, %s: i16, %f: f32, %pair: ptr size=16 align=8, %l: i64) method=distribute {
  parallel blocks {
    %0 = uitofp %b : f64
    %1 = sitofp %c : f64
    %2 = sitofp %s : f64
    %3 = fpext %f : f64
    %second = offset %pair, i64 8 scale=1 : ptr
    %4 = load %second : f64
    %5 = sitofp %l : f64
    %bias = addr @bias : ptr
    %6 = load %bias : f64
    %7 = fadd %0, %1 : f64
    %8 = fadd %7, %2 : f64
    %9 = fadd %8, %3 : f64
    %10 = fadd %9, %4 : f64
    %11 = fadd %10, %5 : f64
    %12 = fadd %11, %6 : f64
    store %out, %12
  }
}

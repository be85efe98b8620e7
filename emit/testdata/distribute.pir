; Two versions of a distributed kernel: the block loop, parameters, shared memory, scratch, masks and a gather.
shared @flag size=4 align=4
shared @tile size=256 align=4
shared @rest dynamic size=0 align=16

kernel @"_Z5scalePfPKifb.8"(%y: ptr, %index: ptr, %a: f32, %on: i1) symbol=@_Z5scalePfPKifb block=[8 1 1] method=distribute {
  %as = splat %a : f32x8
  parallel blocks {
    %b = block_idx x : i32
    %n = block_dim x : i32
    %first = mul nsw %b, %n : i32
    %wide = sext %first : i64
    %p = offset %index, %wide scale=4 : ptr
    %i = load %p : i32x8
    %valid = icmp sge %i, i32x8 0 : i1x8
    %i64 = sext %i : i64x8
    %q = offset %y, %i64 scale=4 : ptrx8
    %any = reduce or %valid : i1
    if likely %any {
      %v = load %q, %valid : f32x8
      %w = math muladd %v, %as, f32x8 0.1 : f32x8
      %tile = addr @tile : ptr
      store %tile, %w
      %slot = scratch size=32 align=64 offset=64 : ptr
      store %slot, %w
      %flag = addr @flag : ptr
      %rest = addr @rest : ptr
      %either = select %on, %flag, %rest : ptr
      %old = atomic add unshared %either, i32 1 : i32
      %mixed = select %on, %tile, %y : ptr
      store %mixed, %w, %valid
    }
  }
}

kernel @_Z5scalePfPKifb(%y: ptr, %index: ptr, %a: f32, %on: i1) x_multiple=4 method=distribute {
  parallel blocks {
    %n = block_dim x : i32
    %sum = for i32 0, %n, i32 4, f32 0 : f32 (%x: i32, %partial: f32) {
      set_thread %x, i32 0, i32 0
      %now = runtime @__gpu2cpu_rt_clock : i64
      %next = fadd %partial, %a : f32
      yield %next
    }
    fence block
    store %y, %sum
  }
}

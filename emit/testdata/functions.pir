; Device functions, which share one layout of shared memory among kernels, and variables of each kind.
shared @common size=12 align=4
shared @own size=100 align=4
shared @rest dynamic size=0 align=4
global @table internal size=24 align=8 init="0102" reloc=[8 @pair 0] reloc=[16 @weights 4]
constant @weights size=1024 align=4 init="0000803f"
global @counter managed size=4 align=4

func @pair(%n: i32) : i32, ptr {
  %frame = private size=64 align=16 : ptr
  %done = icmp sle %n, i32 0 : i1
  %sum, %where = if %done : i32, ptr {
    %common = addr @common : ptr
    %x = thread_idx x : i32
    yield %x, %common
  } else {
    %less = sub %n, i32 1 : i32
    %inner, %ignored = call @pair %less : i32, ptr
    %rest = addr @rest : ptr
    yield %inner, %rest
  }
  fence block
  yield %sum, %where
}

kernel @direct() method=omp {
  parallel blocks {
    parallel threads i32 0, i32 1 {
      %n, %p = call @pair i32 3 : i32, ptr
      %counter = addr @counter : ptr
      %old = cas %counter, i32 0, %n : i32
    }
  }
}

kernel @indirect(%f: ptr) method=fiber {
  parallel blocks {
    parallel threads {
      %n, %p = call_indirect %f, i32 undef : i32, ptr
      %own = addr @own : ptr
      copy %own, %p, i64 12
      %last = while %n : i32 (%i: i32) {
        %more = icmp ne %i, i32 0 : i1
        condition %more, %i
      } do (%j: i32) {
        fill %own, i8 0, i64 100
        %half = lshr %j, i32 1 : i32
        yield %half
      }
    }
  }
}

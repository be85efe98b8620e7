; Per-thread code: sites in program order, converge only where memory may be shared, polling and traps.
shared @tile size=128 align=4

kernel @wait(%flag: ptr, %options: ptr size=16 align=8) max_threads=64 method=fiber at "wait.cu" 3:1 {
  parallel blocks {
    parallel threads {
      %own = private size=40 align=8 : ptr
      %id = thread_id : i32
      store volatile %own, %id
      %tile = addr @tile : ptr
      store volatile %tile, %id at 5:3
      barrier at 6:3
      while polls at 7:3 {
        %seen = load volatile %flag : i32 at 7:10
        %again = icmp eq %seen, i32 0 : i1
        condition %again
      }
      %odd = trunc %id : i1
      %count = barrier count %odd : i32 at 8:3
      %picked = barrier pick %odd, %count : i32 at 9:3
      %other = warp shuffle i32 -1, %picked, i32 3 : i32 at "lib.cuh" 10:3
      %mask = warp ballot i32 -1, %odd : i32 at 11:3
      %out = load %options : ptr
      %old = atomic mul %out, %other : i32
      if unlikely %odd {
        trap error=719
      }
      runtime @__gpu2cpu_rt_grid_sync
    }
  }
}

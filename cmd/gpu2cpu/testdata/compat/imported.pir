pir 1

shared @_ZZN4blas3sumIiLi64EEEvPKT_PS1_E7partial internal size=256 align=4
shared @stage dynamic internal size=0 align=16
constant @squares size=16 align=4 init="00000000010000000400000009"
constant @.str internal size=6 align=1 init="6e203e2030"
constant @.str1 internal size=11 align=1 init="6b65726e656c732e6375"
constant @__PRETTY_FUNCTION__._Z8servicesPii internal size=26 align=1 init="766f696420736572766963657328696e74202a2c20696e7429"
constant @.str2 internal size=17 align=1 init="7468726561642033206861732025640a"

kernel @_ZN4blas3sumIiLi64EEEvPKT_PS1_(%in: ptr, %total: ptr) at "kernels.cu" 6:0 {
  parallel blocks at 6:0 {
    parallel threads at 6:0 {
      %0 = thread_idx x : i32 at 8:11
      %1 = block_idx x : i32 at 9:19
      %2 = shl %1, i32 6 : i32 at 9:30
      %3 = add %2, %0 : i32 at 9:34
      %4 = zext %3 : i64 at 9:16
      %5 = offset %in, %4 scale=4 : ptr at 9:16
      %6 = load %5 : i32 at 9:16
      %7 = sext %0 : i64 at 9:3
      %8 = addr @_ZZN4blas3sumIiLi64EEEvPKT_PS1_E7partial : ptr at 9:3
      %9 = offset %8, %7 scale=4 : ptr at 9:3
      store %9, %6 at 9:14
      barrier at 12:5
      %10 = icmp ult %0, i32 32 : i1 at 13:11
      if %10 at 13:9 {
        %11 = add nsw nuw %0, i32 32 : i32 at 13:43
        %12 = sext %11 : i64 at 13:33
        %13 = addr @_ZZN4blas3sumIiLi64EEEvPKT_PS1_E7partial : ptr at 13:33
        %14 = offset %13, %12 scale=4 : ptr at 13:33
        %15 = load %14 : i32 at 13:33
        %16 = load %9 : i32 at 13:30
        %17 = add nsw %16, %15 : i32 at 13:30
        store %9, %17 at 13:30
      }
      %18 = icmp ule %0, i32 31 : i1 at 15:7
      if %18 at 15:7 {
        %19 = load %9 : i32 at 16:13
        %20 = thread_id : i32 at 16:13
        %21 = and %20, i32 31 : i32 at 16:13
        %22, %23 = while i32 16, %19 : i32, i32 at 18:3 (%24: i32, %25: i32) {
          %26 = and %24, i32 31 : i32 at 18:49
          %27 = add nsw nuw %26, %21 : i32 at 18:49
          %28 = icmp ult %27, i32 32 : i1 at 18:49
          %29 = select %28, %27, %21 : i32 at 18:49
          %30 = warp shuffle i32 -1, %25, %29 : i32 at 18:49
          %31 = add nsw %30, %25 : i32 at 18:46
          %32 = sdiv %24, i32 2 : i32 at 18:34
          %33 = add nsw %24, i32 1 : i32 at 18:23
          %34 = icmp uge %33, i32 3 : i1 at 18:3
          condition %34, %32, %31 at 18:3
        }
        %35 = icmp eq %0, i32 0 : i1 at 19:9
        if %35 at 19:7 {
          %36 = atomic add %total, %23 : i32 at 19:15
        }
      }
    }
  }
}

kernel @_Z5paintP6float4S_(%pixels: ptr, %colour: ptr size=16 align=16) at "kernels.cu" 24:0 {
  parallel blocks at 24:0 {
    parallel threads at 24:0 {
      %0 = thread_idx x : i32 at 24:63
      %1 = sext %0 : i64 at 24:56
      %2 = offset %pixels, %1 scale=16 : ptr at 24:56
      %3 = load %colour : i32 at 24:76
      %4 = offset %colour, i64 4 scale=1 : ptr at 24:76
      %5 = load %4 : i32 at 24:76
      %6 = offset %colour, i64 8 scale=1 : ptr at 24:76
      %7 = load %6 : i32 at 24:76
      %8 = offset %colour, i64 12 scale=1 : ptr at 24:76
      %9 = load %8 : i32 at 24:76
      store %2, %3 at 24:76
      %10 = offset %2, i64 4 scale=1 : ptr at 24:76
      store %10, %5 at 24:76
      %11 = offset %2, i64 8 scale=1 : ptr at 24:76
      store %11, %7 at 24:76
      %12 = offset %2, i64 12 scale=1 : ptr at 24:76
      store %12, %9 at 24:76
    }
  }
}

kernel @scale(%s: ptr size=8 align=4, %x: ptr, %y: ptr, %root: i1) at "kernels.cu" 30:0 {
  parallel blocks at 30:0 {
    parallel threads at 30:0 {
      %0 = thread_idx x : i32 at 32:11
      %1 = load %s : i32 at 33:20
      %2 = icmp slt %0, %1 : i1 at 33:16
      %3 = if %2 : f32 at 33:14 {
        %4 = sext %0 : i64 at 33:28
        %5 = offset %x, %4 scale=4 : ptr at 33:28
        %6 = load %5 : f32 at 33:28
        yield %6 at 33:14
      } else {
        yield f32 0 at 33:14
      }
      %7 = sext %0 : i64 at 33:3
      %8 = addr @stage : ptr at 33:3
      %9 = offset %8, %7 scale=4 : ptr at 33:3
      store %9, %3 at 33:12
      barrier at 34:3
      if %2 at 35:7 {
        %10 = offset %s, i64 4 scale=1 : ptr at 35:29
        %11 = load %10 : f32 at 35:29
        %12 = if %root : f32 at 35:35 {
          %13 = xor %0, i32 -1 : i32 at 35:66
          %14 = add %1, %13 : i32 at 35:66
          %15 = sext %14 : i64 at 35:48
          %16 = addr @stage : ptr at 35:48
          %17 = offset %16, %15 scale=4 : ptr at 35:48
          %18 = load %17 : f32 at 35:48
          %19 = math sqrt %18 : f32 at 35:42
          yield %19 at 35:35
        } else {
          %20 = load %9 : f32 at 35:74
          yield %20 at 35:35
        }
        %21 = fmul %11, %12 : f32 at 35:32
        %22 = offset %y, %7 scale=4 : ptr at 35:20
        store %22, %21 at 35:25
      }
    }
  }
}

func @_Z9fibonaccii(%n: i32) : i32 at "kernels.cu" 39:0 {
  %0, %1 = while i32 0, %n : i32, i32 at 39:55 (%2: i32, %3: i32) {
    %4 = icmp sge %3, i32 2 : i1 at 39:55
    condition %4, %3, %2 at 39:55
  } do (%5: i32, %6: i32) {
    %7 = add nsw %5, i32 -1 : i32 at 39:79
    %8 = call @_Z9fibonaccii %7 : i32 at 39:67
    %9 = add nsw %5, i32 -2 : i32 at 39:98
    %10 = add nsw %6, %8 : i32 at 39:84
    yield %10, %9 at 39:86
  }
  %11 = add nsw %1, %0 : i32 at 39:55
  yield %11 at 39:48
}

kernel @_Z8servicesPii(%out: ptr, %n: i32) at "kernels.cu" 41:0 {
  parallel blocks at 41:0 {
    parallel threads at 41:0 {
      %0 = private size=4 align=8 : ptr at 41:0
      %1 = icmp sle %n, i32 0 : i1 at 42:3
      if unlikely %1 at 42:3 {
        %2 = addr @.str : ptr at 42:3
        %3 = addr @.str1 : ptr at 42:3
        %4 = addr @__PRETTY_FUNCTION__._Z8servicesPii : ptr at 42:3
        runtime @__gpu2cpu_rt_report_assert %2, %3, i32 42, %4 at 42:3
        trap error=710 at 42:3
      }
      %5 = runtime @__gpu2cpu_rt_malloc i64 4 : ptr at 43:20
      %6 = thread_idx x : i32 at 44:24
      %7 = add nuw %6, %n : i32 at 44:22
      %8 = call @_Z9fibonaccii %7 : i32 at 44:10
      %9 = and %6, i32 3 : i32 at 44:59
      %10 = sext %9 : i64 at 44:39
      %11 = addr @squares : ptr at 44:39
      %12 = offset %11, %10 scale=4 : ptr at 44:39
      %13 = load %12 : i32 at 44:39
      %14 = add nsw %13, %8 : i32 at 44:37
      store %5, %14 at 44:8
      %15 = sext %6 : i64 at 45:3
      %16 = offset %out, %15 scale=4 : ptr at 45:3
      store %16, %14 at 45:20
      %17 = icmp eq %6, i32 3 : i1 at 46:19
      if %17 at 46:7 {
        %18 = load %5 : i32 at 46:53
        store %0, %18 at 46:25
        %19 = addr @.str2 : ptr at 46:25
        %20 = runtime @__gpu2cpu_rt_vprintf %19, %0 : i32 at 46:25
      }
      runtime @__gpu2cpu_rt_free %5 at 47:3
    }
  }
}

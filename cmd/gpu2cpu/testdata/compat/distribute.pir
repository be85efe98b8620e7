pir 1

shared @_ZZN4blas3sumIiLi64EEEvPKT_PS1_E7partial internal size=256 align=4
shared @stage dynamic internal size=0 align=16
constant @squares size=16 align=4 init="00000000010000000400000009"
constant @.str internal size=6 align=1 init="6e203e2030"
constant @.str1 internal size=11 align=1 init="6b65726e656c732e6375"
constant @__PRETTY_FUNCTION__._Z8servicesPii internal size=26 align=1 init="766f696420736572766963657328696e74202a2c20696e7429"
constant @.str2 internal size=17 align=1 init="7468726561642033206861732025640a"

kernel @_ZN4blas3sumIiLi64EEEvPKT_PS1_.rows_of_32(%in: ptr, %total: ptr) symbol=@_ZN4blas3sumIiLi64EEEvPKT_PS1_ x_multiple=32 method=distribute at "kernels.cu" 6:0 {
  parallel blocks at 6:0 {
    %0 = block_idx x : i32 at 9:19
    %1 = shl %0, i32 6 : i32 at 9:30
    %2 = addr @_ZZN4blas3sumIiLi64EEEvPKT_PS1_E7partial : ptr at 9:3
    %3 = block_dim x : i32 at 9:16
    %4 = block_dim y : i32 at 9:16
    %5 = block_dim z : i32 at 9:16
    %6 = while i32 0 : i32 at 9:16 (%7: i32) {
      %8 = while i32 0 : i32 at 9:16 (%9: i32) {
        %10 = add %1, %9 : i32 at 9:34
        %11 = zext %10 : i64 at 9:16
        %12 = offset %in, %11 scale=4 : ptr at 9:16
        %13 = load %12 : i32x8 at 9:16
        %14 = sext %9 : i64 at 9:3
        %15 = offset %2, %14 scale=4 : ptr at 9:3
        store %15, %13 at 9:14
        %16 = add nsw nuw %9, i32 8 : i32 at 9:14
        %17 = icmp ult %16, %3 : i1 at 9:14
        condition %17, %16 at 9:14
      }
      %18 = add %7, i32 1 : i32 at 9:16
      %19 = mul %4, %5 : i32 at 9:16
      %20 = icmp ne %18, %19 : i1 at 9:16
      condition %20, %18 at 9:16
    }
    %21 = private size=64 align=64 : ptr at 13:9
    store %21, i32x8 0 at 13:9
    %22 = while i32 0 : i32 at 13:9 (%23: i32) {
      %24 = while i32 0 : i32 at 13:9 (%25: i32) {
        %26 = mul %23, %3 : i32 at 13:9
        %27 = add %26, %25 : i32 at 13:9
        %28 = add %25, i32 8 : i32 at 13:9
        %29 = add %26, %28 : i32 at 13:9
        %30 = add %25, i32 16 : i32 at 13:9
        %31 = add %26, %30 : i32 at 13:9
        %32 = add %25, i32 24 : i32 at 13:9
        %33 = add %26, %32 : i32 at 13:9
        %34 = icmp ult %25, i32 32 : i1 at 13:11
        %35 = icmp ult %28, i32 32 : i1 at 13:11
        %36 = icmp ult %30, i32 32 : i1 at 13:11
        %37 = icmp ult %32, i32 32 : i1 at 13:11
        %38 = sext %25 : i64 at 9:3
        %39 = sext %28 : i64 at 9:3
        %40 = sext %30 : i64 at 9:3
        %41 = sext %32 : i64 at 9:3
        %42 = offset %2, %38 scale=4 : ptr at 9:3
        %43 = offset %2, %39 scale=4 : ptr at 9:3
        %44 = offset %2, %40 scale=4 : ptr at 9:3
        %45 = offset %2, %41 scale=4 : ptr at 9:3
        %46 = add %25, i32 7 : i32 at 13:9
        %47 = icmp ult %25, %46 : i1 at 13:9
        %48 = icmp ult %46, i32 32 : i1 at 13:9
        %49 = and %47, %48 : i1 at 13:9
        %50 = add %28, i32 7 : i32 at 13:9
        %51 = icmp ult %28, %50 : i1 at 13:9
        %52 = icmp ult %50, i32 32 : i1 at 13:9
        %53 = and %51, %52 : i1 at 13:9
        %54 = and %49, %53 : i1 at 13:9
        %55 = add %30, i32 7 : i32 at 13:9
        %56 = icmp ult %30, %55 : i1 at 13:9
        %57 = icmp ult %55, i32 32 : i1 at 13:9
        %58 = and %56, %57 : i1 at 13:9
        %59 = and %54, %58 : i1 at 13:9
        %60 = add %32, i32 7 : i32 at 13:9
        %61 = icmp ult %32, %60 : i1 at 13:9
        %62 = icmp ult %60, i32 32 : i1 at 13:9
        %63 = and %61, %62 : i1 at 13:9
        %64 = and %59, %63 : i1 at 13:9
        if likely %64 at 13:9 {
          %65 = offset %42, i64 32 scale=4 : ptr at 13:33
          %66 = offset %43, i64 32 scale=4 : ptr at 13:33
          %67 = offset %44, i64 32 scale=4 : ptr at 13:33
          %68 = offset %45, i64 32 scale=4 : ptr at 13:33
          %69 = load %65 : i32x8 at 13:33
          %70 = load %66 : i32x8 at 13:33
          %71 = load %67 : i32x8 at 13:33
          %72 = load %68 : i32x8 at 13:33
          %73 = load %42 : i32x8 at 13:30
          %74 = load %43 : i32x8 at 13:30
          %75 = load %44 : i32x8 at 13:30
          %76 = load %45 : i32x8 at 13:30
          %77 = add nsw %73, %69 : i32x8 at 13:30
          %78 = add nsw %74, %70 : i32x8 at 13:30
          %79 = add nsw %75, %71 : i32x8 at 13:30
          %80 = add nsw %76, %72 : i32x8 at 13:30
          store %42, %77 at 13:30
          store %43, %78 at 13:30
          store %44, %79 at 13:30
          store %45, %80 at 13:30
        } else {
          %81 = splat %34 : i1x8 at 13:9
          %82 = splat %35 : i1x8 at 13:9
          %83 = splat %36 : i1x8 at 13:9
          %84 = splat %37 : i1x8 at 13:9
          %85 = or %81, %82 : i1x8 at 13:9
          %86 = or %85, %83 : i1x8 at 13:9
          %87 = or %86, %84 : i1x8 at 13:9
          %88 = reduce or %87 : i1 at 13:9
          if %88 at 13:9 {
            %89 = offset %42, i64 32 scale=4 : ptr at 13:33
            %90 = offset %43, i64 32 scale=4 : ptr at 13:33
            %91 = offset %44, i64 32 scale=4 : ptr at 13:33
            %92 = offset %45, i64 32 scale=4 : ptr at 13:33
            %93 = load %89, %81 : i32x8 at 13:33
            %94 = load %90, %82 : i32x8 at 13:33
            %95 = load %91, %83 : i32x8 at 13:33
            %96 = load %92, %84 : i32x8 at 13:33
            %97 = load %42, %81 : i32x8 at 13:30
            %98 = load %43, %82 : i32x8 at 13:30
            %99 = load %44, %83 : i32x8 at 13:30
            %100 = load %45, %84 : i32x8 at 13:30
            %101 = add nsw %97, %93 : i32x8 at 13:30
            %102 = add nsw %98, %94 : i32x8 at 13:30
            %103 = add nsw %99, %95 : i32x8 at 13:30
            %104 = add nsw %100, %96 : i32x8 at 13:30
            store %42, %101, %81 at 13:30
            store %43, %102, %82 at 13:30
            store %44, %103, %83 at 13:30
            store %45, %104, %84 at 13:30
          }
        }
        %105 = icmp ule %25, i32 31 : i1 at 15:7
        %106 = icmp ule %28, i32 31 : i1 at 15:7
        %107 = icmp ule %30, i32 31 : i1 at 15:7
        %108 = icmp ule %32, i32 31 : i1 at 15:7
        %109 = icmp ule %46, i32 31 : i1 at 15:7
        %110 = and %47, %109 : i1 at 15:7
        %111 = icmp ule %50, i32 31 : i1 at 15:7
        %112 = and %51, %111 : i1 at 15:7
        %113 = and %110, %112 : i1 at 15:7
        %114 = icmp ule %55, i32 31 : i1 at 15:7
        %115 = and %56, %114 : i1 at 15:7
        %116 = and %113, %115 : i1 at 15:7
        %117 = icmp ule %60, i32 31 : i1 at 15:7
        %118 = and %61, %117 : i1 at 15:7
        %119 = and %116, %118 : i1 at 15:7
        if likely %119 at 15:7 {
          %120 = load %42 : i32x8 at 16:13
          %121 = load %43 : i32x8 at 16:13
          %122 = load %44 : i32x8 at 16:13
          %123 = load %45 : i32x8 at 16:13
          %124 = and %27, i32 31 : i32 at 16:13
          %125 = and %29, i32 31 : i32 at 16:13
          %126 = and %31, i32 31 : i32 at 16:13
          %127 = and %33, i32 31 : i32 at 16:13
          %128, %129, %130, %131, %132 = while i32 16, %120, %121, %122, %123 : i32, i32x8, i32x8, i32x8, i32x8 at 18:3 (%133: i32, %134: i32x8, %135: i32x8, %136: i32x8, %137: i32x8) {
            %138 = and %133, i32 31 : i32 at 18:49
            %139 = add nsw nuw %138, %124 : i32 at 18:49
            %140 = add nsw nuw %138, %125 : i32 at 18:49
            %141 = add nsw nuw %138, %126 : i32 at 18:49
            %142 = add nsw nuw %138, %127 : i32 at 18:49
            %143 = iota : i32x8 at 18:49
            %144 = splat %139 : i32x8 at 18:49
            %145 = add %144, %143 : i32x8 at 18:49
            %146 = icmp ult %145, i32x8 32 : i1x8 at 18:49
            %147 = splat %140 : i32x8 at 18:49
            %148 = add %147, %143 : i32x8 at 18:49
            %149 = icmp ult %148, i32x8 32 : i1x8 at 18:49
            %150 = splat %141 : i32x8 at 18:49
            %151 = add %150, %143 : i32x8 at 18:49
            %152 = icmp ult %151, i32x8 32 : i1x8 at 18:49
            %153 = splat %142 : i32x8 at 18:49
            %154 = add %153, %143 : i32x8 at 18:49
            %155 = icmp ult %154, i32x8 32 : i1x8 at 18:49
            %156 = splat %124 : i32x8 at 18:49
            %157 = add %156, %143 : i32x8 at 18:49
            %158 = select %146, %145, %157 : i32x8 at 18:49
            %159 = splat %125 : i32x8 at 18:49
            %160 = add %159, %143 : i32x8 at 18:49
            %161 = select %149, %148, %160 : i32x8 at 18:49
            %162 = splat %126 : i32x8 at 18:49
            %163 = add %162, %143 : i32x8 at 18:49
            %164 = select %152, %151, %163 : i32x8 at 18:49
            %165 = splat %127 : i32x8 at 18:49
            %166 = add %165, %143 : i32x8 at 18:49
            %167 = select %155, %154, %166 : i32x8 at 18:49
            %168 = shuffle %134, %135 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 18:49
            %169 = shuffle %136, %137 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 18:49
            %170 = shuffle %168, %169 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31] : i32x32 at 18:49
            %171 = and %158, i32x8 31 : i32x8 at 18:49
            %172 = permute %170, %171 : i32x8 at 18:49
            %173 = and %161, i32x8 31 : i32x8 at 18:49
            %174 = permute %170, %173 : i32x8 at 18:49
            %175 = and %164, i32x8 31 : i32x8 at 18:49
            %176 = permute %170, %175 : i32x8 at 18:49
            %177 = and %167, i32x8 31 : i32x8 at 18:49
            %178 = permute %170, %177 : i32x8 at 18:49
            %179 = add nsw %172, %134 : i32x8 at 18:46
            %180 = add nsw %174, %135 : i32x8 at 18:46
            %181 = add nsw %176, %136 : i32x8 at 18:46
            %182 = add nsw %178, %137 : i32x8 at 18:46
            %183 = sdiv %133, i32 2 : i32 at 18:34
            %184 = add nsw %133, i32 1 : i32 at 18:23
            %185 = icmp uge %184, i32 3 : i1 at 18:3
            condition %185, %183, %179, %180, %181, %182 at 18:3
          }
          %186 = iota : i32x8 at 19:9
          %187 = splat %25 : i32x8 at 19:9
          %188 = add %187, %186 : i32x8 at 19:9
          %189 = icmp eq %188, i32x8 0 : i1x8 at 19:9
          %190 = splat %28 : i32x8 at 19:9
          %191 = add %190, %186 : i32x8 at 19:9
          %192 = icmp eq %191, i32x8 0 : i1x8 at 19:9
          %193 = splat %30 : i32x8 at 19:9
          %194 = add %193, %186 : i32x8 at 19:9
          %195 = icmp eq %194, i32x8 0 : i1x8 at 19:9
          %196 = splat %32 : i32x8 at 19:9
          %197 = add %196, %186 : i32x8 at 19:9
          %198 = icmp eq %197, i32x8 0 : i1x8 at 19:9
          %199 = or %189, %192 : i1x8 at 19:7
          %200 = or %199, %195 : i1x8 at 19:7
          %201 = or %200, %198 : i1x8 at 19:7
          %202 = reduce or %201 : i1 at 19:7
          if %202 at 19:7 {
            %203 = and %25, i32 7 : i32 at 19:15
            %204 = and %28, i32 7 : i32 at 19:15
            %205 = and %30, i32 7 : i32 at 19:15
            %206 = and %32, i32 7 : i32 at 19:15
            %207 = zext %203 : i64 at 19:15
            %208 = zext %204 : i64 at 19:15
            %209 = zext %205 : i64 at 19:15
            %210 = zext %206 : i64 at 19:15
            %211 = offset %21, %207 scale=4 : ptr at 19:15
            %212 = offset %21, %208 scale=4 : ptr at 19:15
            %213 = offset %21, %209 scale=4 : ptr at 19:15
            %214 = offset %21, %210 scale=4 : ptr at 19:15
            %215 = load %211, %189 : i32x8 at 19:15
            %216 = add %215, %129 : i32x8 at 19:15
            store %211, %216, %189 at 19:15
            %217 = load %212, %192 : i32x8 at 19:15
            %218 = add %217, %130 : i32x8 at 19:15
            store %212, %218, %192 at 19:15
            %219 = load %213, %195 : i32x8 at 19:15
            %220 = add %219, %131 : i32x8 at 19:15
            store %213, %220, %195 at 19:15
            %221 = load %214, %198 : i32x8 at 19:15
            %222 = add %221, %132 : i32x8 at 19:15
            store %214, %222, %198 at 19:15
          }
        } else {
          %223 = splat %105 : i1x8 at 15:7
          %224 = splat %106 : i1x8 at 15:7
          %225 = splat %107 : i1x8 at 15:7
          %226 = splat %108 : i1x8 at 15:7
          %227 = or %223, %224 : i1x8 at 15:7
          %228 = or %227, %225 : i1x8 at 15:7
          %229 = or %228, %226 : i1x8 at 15:7
          %230 = reduce or %229 : i1 at 15:7
          if %230 at 15:7 {
            %231 = load %42, %223 : i32x8 at 16:13
            %232 = load %43, %224 : i32x8 at 16:13
            %233 = load %44, %225 : i32x8 at 16:13
            %234 = load %45, %226 : i32x8 at 16:13
            %235 = and %27, i32 31 : i32 at 16:13
            %236 = and %29, i32 31 : i32 at 16:13
            %237 = and %31, i32 31 : i32 at 16:13
            %238 = and %33, i32 31 : i32 at 16:13
            %239, %240, %241, %242, %243 = while i32 16, %231, %232, %233, %234 : i32, i32x8, i32x8, i32x8, i32x8 at 18:3 (%244: i32, %245: i32x8, %246: i32x8, %247: i32x8, %248: i32x8) {
              %249 = and %244, i32 31 : i32 at 18:49
              %250 = add nsw nuw %249, %235 : i32 at 18:49
              %251 = add nsw nuw %249, %236 : i32 at 18:49
              %252 = add nsw nuw %249, %237 : i32 at 18:49
              %253 = add nsw nuw %249, %238 : i32 at 18:49
              %254 = iota : i32x8 at 18:49
              %255 = splat %250 : i32x8 at 18:49
              %256 = add %255, %254 : i32x8 at 18:49
              %257 = icmp ult %256, i32x8 32 : i1x8 at 18:49
              %258 = splat %251 : i32x8 at 18:49
              %259 = add %258, %254 : i32x8 at 18:49
              %260 = icmp ult %259, i32x8 32 : i1x8 at 18:49
              %261 = splat %252 : i32x8 at 18:49
              %262 = add %261, %254 : i32x8 at 18:49
              %263 = icmp ult %262, i32x8 32 : i1x8 at 18:49
              %264 = splat %253 : i32x8 at 18:49
              %265 = add %264, %254 : i32x8 at 18:49
              %266 = icmp ult %265, i32x8 32 : i1x8 at 18:49
              %267 = splat %235 : i32x8 at 18:49
              %268 = add %267, %254 : i32x8 at 18:49
              %269 = select %257, %256, %268 : i32x8 at 18:49
              %270 = splat %236 : i32x8 at 18:49
              %271 = add %270, %254 : i32x8 at 18:49
              %272 = select %260, %259, %271 : i32x8 at 18:49
              %273 = splat %237 : i32x8 at 18:49
              %274 = add %273, %254 : i32x8 at 18:49
              %275 = select %263, %262, %274 : i32x8 at 18:49
              %276 = splat %238 : i32x8 at 18:49
              %277 = add %276, %254 : i32x8 at 18:49
              %278 = select %266, %265, %277 : i32x8 at 18:49
              %279 = shuffle %223, %224 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i1x16 at 18:49
              %280 = shuffle %225, %226 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i1x16 at 18:49
              %281 = shuffle %279, %280 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31] : i1x32 at 18:49
              %282 = bitcast %281 : i32 at 18:49
              %283 = shuffle %245, %246 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 18:49
              %284 = shuffle %247, %248 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 18:49
              %285 = shuffle %283, %284 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31] : i32x32 at 18:49
              %286 = splat %282 : i32x8 at 18:49
              %287 = and %269, i32x8 31 : i32x8 at 18:49
              %288 = lshr %286, %287 : i32x8 at 18:49
              %289 = trunc %288 : i1x8 at 18:49
              %290 = permute %285, %287 : i32x8 at 18:49
              %291 = select %289, %290, %245 : i32x8 at 18:49
              %292 = and %272, i32x8 31 : i32x8 at 18:49
              %293 = lshr %286, %292 : i32x8 at 18:49
              %294 = trunc %293 : i1x8 at 18:49
              %295 = permute %285, %292 : i32x8 at 18:49
              %296 = select %294, %295, %246 : i32x8 at 18:49
              %297 = and %275, i32x8 31 : i32x8 at 18:49
              %298 = lshr %286, %297 : i32x8 at 18:49
              %299 = trunc %298 : i1x8 at 18:49
              %300 = permute %285, %297 : i32x8 at 18:49
              %301 = select %299, %300, %247 : i32x8 at 18:49
              %302 = and %278, i32x8 31 : i32x8 at 18:49
              %303 = lshr %286, %302 : i32x8 at 18:49
              %304 = trunc %303 : i1x8 at 18:49
              %305 = permute %285, %302 : i32x8 at 18:49
              %306 = select %304, %305, %248 : i32x8 at 18:49
              %307 = add nsw %291, %245 : i32x8 at 18:46
              %308 = add nsw %296, %246 : i32x8 at 18:46
              %309 = add nsw %301, %247 : i32x8 at 18:46
              %310 = add nsw %306, %248 : i32x8 at 18:46
              %311 = sdiv %244, i32 2 : i32 at 18:34
              %312 = add nsw %244, i32 1 : i32 at 18:23
              %313 = icmp uge %312, i32 3 : i1 at 18:3
              condition %313, %311, %307, %308, %309, %310 at 18:3
            }
            %314 = iota : i32x8 at 19:9
            %315 = splat %25 : i32x8 at 19:9
            %316 = add %315, %314 : i32x8 at 19:9
            %317 = icmp eq %316, i32x8 0 : i1x8 at 19:9
            %318 = splat %28 : i32x8 at 19:9
            %319 = add %318, %314 : i32x8 at 19:9
            %320 = icmp eq %319, i32x8 0 : i1x8 at 19:9
            %321 = splat %30 : i32x8 at 19:9
            %322 = add %321, %314 : i32x8 at 19:9
            %323 = icmp eq %322, i32x8 0 : i1x8 at 19:9
            %324 = splat %32 : i32x8 at 19:9
            %325 = add %324, %314 : i32x8 at 19:9
            %326 = icmp eq %325, i32x8 0 : i1x8 at 19:9
            %327 = and %223, %317 : i1x8 at 19:7
            %328 = and %224, %320 : i1x8 at 19:7
            %329 = and %225, %323 : i1x8 at 19:7
            %330 = and %226, %326 : i1x8 at 19:7
            %331 = or %327, %328 : i1x8 at 19:7
            %332 = or %331, %329 : i1x8 at 19:7
            %333 = or %332, %330 : i1x8 at 19:7
            %334 = reduce or %333 : i1 at 19:7
            if %334 at 19:7 {
              %335 = and %25, i32 7 : i32 at 19:15
              %336 = and %28, i32 7 : i32 at 19:15
              %337 = and %30, i32 7 : i32 at 19:15
              %338 = and %32, i32 7 : i32 at 19:15
              %339 = zext %335 : i64 at 19:15
              %340 = zext %336 : i64 at 19:15
              %341 = zext %337 : i64 at 19:15
              %342 = zext %338 : i64 at 19:15
              %343 = offset %21, %339 scale=4 : ptr at 19:15
              %344 = offset %21, %340 scale=4 : ptr at 19:15
              %345 = offset %21, %341 scale=4 : ptr at 19:15
              %346 = offset %21, %342 scale=4 : ptr at 19:15
              %347 = load %343, %327 : i32x8 at 19:15
              %348 = add %347, %240 : i32x8 at 19:15
              store %343, %348, %327 at 19:15
              %349 = load %344, %328 : i32x8 at 19:15
              %350 = add %349, %241 : i32x8 at 19:15
              store %344, %350, %328 at 19:15
              %351 = load %345, %329 : i32x8 at 19:15
              %352 = add %351, %242 : i32x8 at 19:15
              store %345, %352, %329 at 19:15
              %353 = load %346, %330 : i32x8 at 19:15
              %354 = add %353, %243 : i32x8 at 19:15
              store %346, %354, %330 at 19:15
            }
          }
        }
        %355 = add nsw nuw %25, i32 32 : i32 at 15:7
        %356 = icmp ult %355, %3 : i1 at 15:7
        condition %356, %355 at 15:7
      }
      %357 = add %23, i32 1 : i32 at 13:9
      %358 = mul %4, %5 : i32 at 13:9
      %359 = icmp ne %357, %358 : i1 at 13:9
      condition %359, %357 at 13:9
    }
    %360 = load %21 : i32x8 at 19:15
    %361 = reduce add %360 : i32 at 19:15
    %362 = icmp ne %361, i32 0 : i1 at 19:15
    if %362 at 19:15 {
      %363 = atomic add %total, %361 : i32 at 19:15
    }
  }
}

kernel @_ZN4blas3sumIiLi64EEEvPKT_PS1_(%in: ptr, %total: ptr) method=distribute at "kernels.cu" 6:0 {
  parallel blocks at 6:0 {
    %0 = block_idx x : i32 at 9:19
    %1 = shl %0, i32 6 : i32 at 9:30
    %2 = addr @_ZZN4blas3sumIiLi64EEEvPKT_PS1_E7partial : ptr at 9:3
    %3 = block_dim x : i32 at 9:16
    %4 = block_dim y : i32 at 9:16
    %5 = block_dim z : i32 at 9:16
    %6 = while i32 0 : i32 at 9:16 (%7: i32) {
      %8 = while i32 0 : i32 at 9:16 (%9: i32) {
        %10 = iota : i32x8 at 9:16
        %11 = splat %9 : i32x8 at 9:16
        %12 = add %11, %10 : i32x8 at 9:16
        %13 = splat %3 : i32x8 at 9:16
        %14 = icmp slt %12, %13 : i1x8 at 9:16
        %15 = add %1, %9 : i32 at 9:34
        %16 = zext %15 : i64 at 9:16
        %17 = offset %in, %16 scale=4 : ptr at 9:16
        %18 = load %17, %14 : i32x8 at 9:16
        %19 = sext %9 : i64 at 9:3
        %20 = offset %2, %19 scale=4 : ptr at 9:3
        store %20, %18, %14 at 9:14
        %21 = add nsw nuw %9, i32 8 : i32 at 9:14
        %22 = icmp ult %21, %3 : i1 at 9:14
        condition %22, %21 at 9:14
      }
      %23 = add %7, i32 1 : i32 at 9:16
      %24 = mul %4, %5 : i32 at 9:16
      %25 = icmp ne %23, %24 : i1 at 9:16
      condition %25, %23 at 9:16
    }
    %26 = private size=64 align=64 : ptr at 13:9
    store %26, i32x8 0 at 13:9
    %27 = mul %3, %4 : i32 at 13:9
    %28 = mul %27, %5 : i32 at 13:9
    %29 = while i32 0 : i32 at 13:9 (%30: i32) {
      %31 = add %30, i32 8 : i32 at 13:9
      %32 = add %30, i32 16 : i32 at 13:9
      %33 = add %30, i32 24 : i32 at 13:9
      %34 = iota : i32x8 at 13:9
      %35 = splat %30 : i32x8 at 13:9
      %36 = add %35, %34 : i32x8 at 13:9
      %37 = splat %28 : i32x8 at 13:9
      %38 = icmp slt %36, %37 : i1x8 at 13:9
      %39 = splat %31 : i32x8 at 13:9
      %40 = add %39, %34 : i32x8 at 13:9
      %41 = icmp slt %40, %37 : i1x8 at 13:9
      %42 = splat %32 : i32x8 at 13:9
      %43 = add %42, %34 : i32x8 at 13:9
      %44 = icmp slt %43, %37 : i1x8 at 13:9
      %45 = splat %33 : i32x8 at 13:9
      %46 = add %45, %34 : i32x8 at 13:9
      %47 = icmp slt %46, %37 : i1x8 at 13:9
      %48 = splat %3 : i32x8 at 13:9
      %49 = urem %36, %48 : i32x8 at 13:9
      %50 = urem %30, %3 : i32 at 13:9
      %51 = add %50, i32 7 : i32 at 13:9
      %52 = icmp sge %30, i32 0 : i1 at 13:9
      %53 = icmp sle %30, i32 2147483640 : i1 at 13:9
      %54 = and %52, %53 : i1 at 13:9
      %55 = icmp slt %51, %3 : i1 at 13:9
      %56 = and %54, %55 : i1 at 13:9
      %57 = urem %40, %48 : i32x8 at 13:9
      %58 = urem %31, %3 : i32 at 13:9
      %59 = add %58, i32 7 : i32 at 13:9
      %60 = icmp sge %31, i32 0 : i1 at 13:9
      %61 = icmp sle %31, i32 2147483640 : i1 at 13:9
      %62 = and %60, %61 : i1 at 13:9
      %63 = icmp slt %59, %3 : i1 at 13:9
      %64 = and %62, %63 : i1 at 13:9
      %65 = urem %43, %48 : i32x8 at 13:9
      %66 = urem %32, %3 : i32 at 13:9
      %67 = add %66, i32 7 : i32 at 13:9
      %68 = icmp sge %32, i32 0 : i1 at 13:9
      %69 = icmp sle %32, i32 2147483640 : i1 at 13:9
      %70 = and %68, %69 : i1 at 13:9
      %71 = icmp slt %67, %3 : i1 at 13:9
      %72 = and %70, %71 : i1 at 13:9
      %73 = urem %46, %48 : i32x8 at 13:9
      %74 = urem %33, %3 : i32 at 13:9
      %75 = add %74, i32 7 : i32 at 13:9
      %76 = icmp sge %33, i32 0 : i1 at 13:9
      %77 = icmp sle %33, i32 2147483640 : i1 at 13:9
      %78 = and %76, %77 : i1 at 13:9
      %79 = icmp slt %75, %3 : i1 at 13:9
      %80 = and %78, %79 : i1 at 13:9
      %81 = icmp ult %49, i32x8 32 : i1x8 at 13:11
      %82 = icmp ult %57, i32x8 32 : i1x8 at 13:11
      %83 = icmp ult %65, i32x8 32 : i1x8 at 13:11
      %84 = icmp ult %73, i32x8 32 : i1x8 at 13:11
      %85 = sext %49 : i64x8 at 9:3
      %86 = sext %50 : i64 at 9:3
      %87 = icmp sle %50, i32 2147483640 : i1 at 9:3
      %88 = and %56, %87 : i1 at 9:3
      %89 = sext %57 : i64x8 at 9:3
      %90 = sext %58 : i64 at 9:3
      %91 = icmp sle %58, i32 2147483640 : i1 at 9:3
      %92 = and %64, %91 : i1 at 9:3
      %93 = sext %65 : i64x8 at 9:3
      %94 = sext %66 : i64 at 9:3
      %95 = icmp sle %66, i32 2147483640 : i1 at 9:3
      %96 = and %72, %95 : i1 at 9:3
      %97 = sext %73 : i64x8 at 9:3
      %98 = sext %74 : i64 at 9:3
      %99 = icmp sle %74, i32 2147483640 : i1 at 9:3
      %100 = and %80, %99 : i1 at 9:3
      %101 = offset %2, %85 scale=4 : ptrx8 at 9:3
      %102 = offset %2, %86 scale=4 : ptr at 9:3
      %103 = offset %2, %89 scale=4 : ptrx8 at 9:3
      %104 = offset %2, %90 scale=4 : ptr at 9:3
      %105 = offset %2, %93 scale=4 : ptrx8 at 9:3
      %106 = offset %2, %94 scale=4 : ptr at 9:3
      %107 = offset %2, %97 scale=4 : ptrx8 at 9:3
      %108 = offset %2, %98 scale=4 : ptr at 9:3
      %109 = and %38, %81 : i1x8 at 13:9
      %110 = and %41, %82 : i1x8 at 13:9
      %111 = and %44, %83 : i1x8 at 13:9
      %112 = and %47, %84 : i1x8 at 13:9
      %113 = or %109, %110 : i1x8 at 13:9
      %114 = or %113, %111 : i1x8 at 13:9
      %115 = or %114, %112 : i1x8 at 13:9
      %116 = reduce or %115 : i1 at 13:9
      if %116 at 13:9 {
        %117 = offset %101, i64x8 32 scale=4 : ptrx8 at 13:33
        %118 = offset %102, i64 32 scale=4 : ptr at 13:33
        %119 = offset %103, i64x8 32 scale=4 : ptrx8 at 13:33
        %120 = offset %104, i64 32 scale=4 : ptr at 13:33
        %121 = offset %105, i64x8 32 scale=4 : ptrx8 at 13:33
        %122 = offset %106, i64 32 scale=4 : ptr at 13:33
        %123 = offset %107, i64x8 32 scale=4 : ptrx8 at 13:33
        %124 = offset %108, i64 32 scale=4 : ptr at 13:33
        %125 = if likely %88 : i32x8 at 13:33 {
          %126 = load %118, %109 : i32x8 at 13:33
          yield %126 at 13:33
        } else {
          %127 = iota : i64x8 at 13:33
          %128 = offset %117, %127 scale=-4 : ptrx8 at 13:33
          %129 = extract %128, i32 0 : ptr at 13:33
          %130 = splat %129 : ptrx8 at 13:33
          %131 = icmp eq %128, %130 : i1x8 at 13:33
          %132 = extract %128, i32 7 : ptr at 13:33
          %133 = splat %132 : ptrx8 at 13:33
          %134 = icmp eq %128, %133 : i1x8 at 13:33
          %135 = or %131, %134 : i1x8 at 13:33
          %136 = xor %135, i1x8 1 : i1x8 at 13:33
          %137 = and %109, %136 : i1x8 at 13:33
          %138 = reduce or %137 : i1 at 13:33
          %139 = if %138 : i32x8 at 13:33 {
            %140 = load %117, %109 : i32x8 at 13:33
            yield %140 at 13:33
          } else {
            %141 = and %109, %131 : i1x8 at 13:33
            %142 = load %129, %141 : i32x8 at 13:33
            %143 = and %109, %134 : i1x8 at 13:33
            %144 = load %132, %143 : i32x8 at 13:33
            %145 = select %131, %142, %144 : i32x8 at 13:33
            yield %145 at 13:33
          }
          yield %139 at 13:33
        }
        %146 = if likely %92 : i32x8 at 13:33 {
          %147 = load %120, %110 : i32x8 at 13:33
          yield %147 at 13:33
        } else {
          %148 = iota : i64x8 at 13:33
          %149 = offset %119, %148 scale=-4 : ptrx8 at 13:33
          %150 = extract %149, i32 0 : ptr at 13:33
          %151 = splat %150 : ptrx8 at 13:33
          %152 = icmp eq %149, %151 : i1x8 at 13:33
          %153 = extract %149, i32 7 : ptr at 13:33
          %154 = splat %153 : ptrx8 at 13:33
          %155 = icmp eq %149, %154 : i1x8 at 13:33
          %156 = or %152, %155 : i1x8 at 13:33
          %157 = xor %156, i1x8 1 : i1x8 at 13:33
          %158 = and %110, %157 : i1x8 at 13:33
          %159 = reduce or %158 : i1 at 13:33
          %160 = if %159 : i32x8 at 13:33 {
            %161 = load %119, %110 : i32x8 at 13:33
            yield %161 at 13:33
          } else {
            %162 = and %110, %152 : i1x8 at 13:33
            %163 = load %150, %162 : i32x8 at 13:33
            %164 = and %110, %155 : i1x8 at 13:33
            %165 = load %153, %164 : i32x8 at 13:33
            %166 = select %152, %163, %165 : i32x8 at 13:33
            yield %166 at 13:33
          }
          yield %160 at 13:33
        }
        %167 = if likely %96 : i32x8 at 13:33 {
          %168 = load %122, %111 : i32x8 at 13:33
          yield %168 at 13:33
        } else {
          %169 = iota : i64x8 at 13:33
          %170 = offset %121, %169 scale=-4 : ptrx8 at 13:33
          %171 = extract %170, i32 0 : ptr at 13:33
          %172 = splat %171 : ptrx8 at 13:33
          %173 = icmp eq %170, %172 : i1x8 at 13:33
          %174 = extract %170, i32 7 : ptr at 13:33
          %175 = splat %174 : ptrx8 at 13:33
          %176 = icmp eq %170, %175 : i1x8 at 13:33
          %177 = or %173, %176 : i1x8 at 13:33
          %178 = xor %177, i1x8 1 : i1x8 at 13:33
          %179 = and %111, %178 : i1x8 at 13:33
          %180 = reduce or %179 : i1 at 13:33
          %181 = if %180 : i32x8 at 13:33 {
            %182 = load %121, %111 : i32x8 at 13:33
            yield %182 at 13:33
          } else {
            %183 = and %111, %173 : i1x8 at 13:33
            %184 = load %171, %183 : i32x8 at 13:33
            %185 = and %111, %176 : i1x8 at 13:33
            %186 = load %174, %185 : i32x8 at 13:33
            %187 = select %173, %184, %186 : i32x8 at 13:33
            yield %187 at 13:33
          }
          yield %181 at 13:33
        }
        %188 = if likely %100 : i32x8 at 13:33 {
          %189 = load %124, %112 : i32x8 at 13:33
          yield %189 at 13:33
        } else {
          %190 = iota : i64x8 at 13:33
          %191 = offset %123, %190 scale=-4 : ptrx8 at 13:33
          %192 = extract %191, i32 0 : ptr at 13:33
          %193 = splat %192 : ptrx8 at 13:33
          %194 = icmp eq %191, %193 : i1x8 at 13:33
          %195 = extract %191, i32 7 : ptr at 13:33
          %196 = splat %195 : ptrx8 at 13:33
          %197 = icmp eq %191, %196 : i1x8 at 13:33
          %198 = or %194, %197 : i1x8 at 13:33
          %199 = xor %198, i1x8 1 : i1x8 at 13:33
          %200 = and %112, %199 : i1x8 at 13:33
          %201 = reduce or %200 : i1 at 13:33
          %202 = if %201 : i32x8 at 13:33 {
            %203 = load %123, %112 : i32x8 at 13:33
            yield %203 at 13:33
          } else {
            %204 = and %112, %194 : i1x8 at 13:33
            %205 = load %192, %204 : i32x8 at 13:33
            %206 = and %112, %197 : i1x8 at 13:33
            %207 = load %195, %206 : i32x8 at 13:33
            %208 = select %194, %205, %207 : i32x8 at 13:33
            yield %208 at 13:33
          }
          yield %202 at 13:33
        }
        %209 = if likely %88 : i32x8 at 13:30 {
          %210 = load %102, %109 : i32x8 at 13:30
          yield %210 at 13:30
        } else {
          %211 = iota : i64x8 at 13:30
          %212 = offset %101, %211 scale=-4 : ptrx8 at 13:30
          %213 = extract %212, i32 0 : ptr at 13:30
          %214 = splat %213 : ptrx8 at 13:30
          %215 = icmp eq %212, %214 : i1x8 at 13:30
          %216 = extract %212, i32 7 : ptr at 13:30
          %217 = splat %216 : ptrx8 at 13:30
          %218 = icmp eq %212, %217 : i1x8 at 13:30
          %219 = or %215, %218 : i1x8 at 13:30
          %220 = xor %219, i1x8 1 : i1x8 at 13:30
          %221 = and %109, %220 : i1x8 at 13:30
          %222 = reduce or %221 : i1 at 13:30
          %223 = if %222 : i32x8 at 13:30 {
            %224 = load %101, %109 : i32x8 at 13:30
            yield %224 at 13:30
          } else {
            %225 = and %109, %215 : i1x8 at 13:30
            %226 = load %213, %225 : i32x8 at 13:30
            %227 = and %109, %218 : i1x8 at 13:30
            %228 = load %216, %227 : i32x8 at 13:30
            %229 = select %215, %226, %228 : i32x8 at 13:30
            yield %229 at 13:30
          }
          yield %223 at 13:30
        }
        %230 = if likely %92 : i32x8 at 13:30 {
          %231 = load %104, %110 : i32x8 at 13:30
          yield %231 at 13:30
        } else {
          %232 = iota : i64x8 at 13:30
          %233 = offset %103, %232 scale=-4 : ptrx8 at 13:30
          %234 = extract %233, i32 0 : ptr at 13:30
          %235 = splat %234 : ptrx8 at 13:30
          %236 = icmp eq %233, %235 : i1x8 at 13:30
          %237 = extract %233, i32 7 : ptr at 13:30
          %238 = splat %237 : ptrx8 at 13:30
          %239 = icmp eq %233, %238 : i1x8 at 13:30
          %240 = or %236, %239 : i1x8 at 13:30
          %241 = xor %240, i1x8 1 : i1x8 at 13:30
          %242 = and %110, %241 : i1x8 at 13:30
          %243 = reduce or %242 : i1 at 13:30
          %244 = if %243 : i32x8 at 13:30 {
            %245 = load %103, %110 : i32x8 at 13:30
            yield %245 at 13:30
          } else {
            %246 = and %110, %236 : i1x8 at 13:30
            %247 = load %234, %246 : i32x8 at 13:30
            %248 = and %110, %239 : i1x8 at 13:30
            %249 = load %237, %248 : i32x8 at 13:30
            %250 = select %236, %247, %249 : i32x8 at 13:30
            yield %250 at 13:30
          }
          yield %244 at 13:30
        }
        %251 = if likely %96 : i32x8 at 13:30 {
          %252 = load %106, %111 : i32x8 at 13:30
          yield %252 at 13:30
        } else {
          %253 = iota : i64x8 at 13:30
          %254 = offset %105, %253 scale=-4 : ptrx8 at 13:30
          %255 = extract %254, i32 0 : ptr at 13:30
          %256 = splat %255 : ptrx8 at 13:30
          %257 = icmp eq %254, %256 : i1x8 at 13:30
          %258 = extract %254, i32 7 : ptr at 13:30
          %259 = splat %258 : ptrx8 at 13:30
          %260 = icmp eq %254, %259 : i1x8 at 13:30
          %261 = or %257, %260 : i1x8 at 13:30
          %262 = xor %261, i1x8 1 : i1x8 at 13:30
          %263 = and %111, %262 : i1x8 at 13:30
          %264 = reduce or %263 : i1 at 13:30
          %265 = if %264 : i32x8 at 13:30 {
            %266 = load %105, %111 : i32x8 at 13:30
            yield %266 at 13:30
          } else {
            %267 = and %111, %257 : i1x8 at 13:30
            %268 = load %255, %267 : i32x8 at 13:30
            %269 = and %111, %260 : i1x8 at 13:30
            %270 = load %258, %269 : i32x8 at 13:30
            %271 = select %257, %268, %270 : i32x8 at 13:30
            yield %271 at 13:30
          }
          yield %265 at 13:30
        }
        %272 = if likely %100 : i32x8 at 13:30 {
          %273 = load %108, %112 : i32x8 at 13:30
          yield %273 at 13:30
        } else {
          %274 = iota : i64x8 at 13:30
          %275 = offset %107, %274 scale=-4 : ptrx8 at 13:30
          %276 = extract %275, i32 0 : ptr at 13:30
          %277 = splat %276 : ptrx8 at 13:30
          %278 = icmp eq %275, %277 : i1x8 at 13:30
          %279 = extract %275, i32 7 : ptr at 13:30
          %280 = splat %279 : ptrx8 at 13:30
          %281 = icmp eq %275, %280 : i1x8 at 13:30
          %282 = or %278, %281 : i1x8 at 13:30
          %283 = xor %282, i1x8 1 : i1x8 at 13:30
          %284 = and %112, %283 : i1x8 at 13:30
          %285 = reduce or %284 : i1 at 13:30
          %286 = if %285 : i32x8 at 13:30 {
            %287 = load %107, %112 : i32x8 at 13:30
            yield %287 at 13:30
          } else {
            %288 = and %112, %278 : i1x8 at 13:30
            %289 = load %276, %288 : i32x8 at 13:30
            %290 = and %112, %281 : i1x8 at 13:30
            %291 = load %279, %290 : i32x8 at 13:30
            %292 = select %278, %289, %291 : i32x8 at 13:30
            yield %292 at 13:30
          }
          yield %286 at 13:30
        }
        %293 = add nsw %209, %125 : i32x8 at 13:30
        %294 = add nsw %230, %146 : i32x8 at 13:30
        %295 = add nsw %251, %167 : i32x8 at 13:30
        %296 = add nsw %272, %188 : i32x8 at 13:30
        if likely %88 at 13:30 {
          store %102, %293, %109 at 13:30
        } else {
          store %101, %293, %109 at 13:30
        }
        if likely %92 at 13:30 {
          store %104, %294, %110 at 13:30
        } else {
          store %103, %294, %110 at 13:30
        }
        if likely %96 at 13:30 {
          store %106, %295, %111 at 13:30
        } else {
          store %105, %295, %111 at 13:30
        }
        if likely %100 at 13:30 {
          store %108, %296, %112 at 13:30
        } else {
          store %107, %296, %112 at 13:30
        }
      }
      %297 = icmp ule %49, i32x8 31 : i1x8 at 15:7
      %298 = icmp ule %57, i32x8 31 : i1x8 at 15:7
      %299 = icmp ule %65, i32x8 31 : i1x8 at 15:7
      %300 = icmp ule %73, i32x8 31 : i1x8 at 15:7
      %301 = and %38, %297 : i1x8 at 15:7
      %302 = and %41, %298 : i1x8 at 15:7
      %303 = and %44, %299 : i1x8 at 15:7
      %304 = and %47, %300 : i1x8 at 15:7
      %305 = or %301, %302 : i1x8 at 15:7
      %306 = or %305, %303 : i1x8 at 15:7
      %307 = or %306, %304 : i1x8 at 15:7
      %308 = reduce or %307 : i1 at 15:7
      if %308 at 15:7 {
        %309 = if likely %88 : i32x8 at 16:13 {
          %310 = load %102, %301 : i32x8 at 16:13
          yield %310 at 16:13
        } else {
          %311 = iota : i64x8 at 16:13
          %312 = offset %101, %311 scale=-4 : ptrx8 at 16:13
          %313 = extract %312, i32 0 : ptr at 16:13
          %314 = splat %313 : ptrx8 at 16:13
          %315 = icmp eq %312, %314 : i1x8 at 16:13
          %316 = extract %312, i32 7 : ptr at 16:13
          %317 = splat %316 : ptrx8 at 16:13
          %318 = icmp eq %312, %317 : i1x8 at 16:13
          %319 = or %315, %318 : i1x8 at 16:13
          %320 = xor %319, i1x8 1 : i1x8 at 16:13
          %321 = and %301, %320 : i1x8 at 16:13
          %322 = reduce or %321 : i1 at 16:13
          %323 = if %322 : i32x8 at 16:13 {
            %324 = load %101, %301 : i32x8 at 16:13
            yield %324 at 16:13
          } else {
            %325 = and %301, %315 : i1x8 at 16:13
            %326 = load %313, %325 : i32x8 at 16:13
            %327 = and %301, %318 : i1x8 at 16:13
            %328 = load %316, %327 : i32x8 at 16:13
            %329 = select %315, %326, %328 : i32x8 at 16:13
            yield %329 at 16:13
          }
          yield %323 at 16:13
        }
        %330 = if likely %92 : i32x8 at 16:13 {
          %331 = load %104, %302 : i32x8 at 16:13
          yield %331 at 16:13
        } else {
          %332 = iota : i64x8 at 16:13
          %333 = offset %103, %332 scale=-4 : ptrx8 at 16:13
          %334 = extract %333, i32 0 : ptr at 16:13
          %335 = splat %334 : ptrx8 at 16:13
          %336 = icmp eq %333, %335 : i1x8 at 16:13
          %337 = extract %333, i32 7 : ptr at 16:13
          %338 = splat %337 : ptrx8 at 16:13
          %339 = icmp eq %333, %338 : i1x8 at 16:13
          %340 = or %336, %339 : i1x8 at 16:13
          %341 = xor %340, i1x8 1 : i1x8 at 16:13
          %342 = and %302, %341 : i1x8 at 16:13
          %343 = reduce or %342 : i1 at 16:13
          %344 = if %343 : i32x8 at 16:13 {
            %345 = load %103, %302 : i32x8 at 16:13
            yield %345 at 16:13
          } else {
            %346 = and %302, %336 : i1x8 at 16:13
            %347 = load %334, %346 : i32x8 at 16:13
            %348 = and %302, %339 : i1x8 at 16:13
            %349 = load %337, %348 : i32x8 at 16:13
            %350 = select %336, %347, %349 : i32x8 at 16:13
            yield %350 at 16:13
          }
          yield %344 at 16:13
        }
        %351 = if likely %96 : i32x8 at 16:13 {
          %352 = load %106, %303 : i32x8 at 16:13
          yield %352 at 16:13
        } else {
          %353 = iota : i64x8 at 16:13
          %354 = offset %105, %353 scale=-4 : ptrx8 at 16:13
          %355 = extract %354, i32 0 : ptr at 16:13
          %356 = splat %355 : ptrx8 at 16:13
          %357 = icmp eq %354, %356 : i1x8 at 16:13
          %358 = extract %354, i32 7 : ptr at 16:13
          %359 = splat %358 : ptrx8 at 16:13
          %360 = icmp eq %354, %359 : i1x8 at 16:13
          %361 = or %357, %360 : i1x8 at 16:13
          %362 = xor %361, i1x8 1 : i1x8 at 16:13
          %363 = and %303, %362 : i1x8 at 16:13
          %364 = reduce or %363 : i1 at 16:13
          %365 = if %364 : i32x8 at 16:13 {
            %366 = load %105, %303 : i32x8 at 16:13
            yield %366 at 16:13
          } else {
            %367 = and %303, %357 : i1x8 at 16:13
            %368 = load %355, %367 : i32x8 at 16:13
            %369 = and %303, %360 : i1x8 at 16:13
            %370 = load %358, %369 : i32x8 at 16:13
            %371 = select %357, %368, %370 : i32x8 at 16:13
            yield %371 at 16:13
          }
          yield %365 at 16:13
        }
        %372 = if likely %100 : i32x8 at 16:13 {
          %373 = load %108, %304 : i32x8 at 16:13
          yield %373 at 16:13
        } else {
          %374 = iota : i64x8 at 16:13
          %375 = offset %107, %374 scale=-4 : ptrx8 at 16:13
          %376 = extract %375, i32 0 : ptr at 16:13
          %377 = splat %376 : ptrx8 at 16:13
          %378 = icmp eq %375, %377 : i1x8 at 16:13
          %379 = extract %375, i32 7 : ptr at 16:13
          %380 = splat %379 : ptrx8 at 16:13
          %381 = icmp eq %375, %380 : i1x8 at 16:13
          %382 = or %378, %381 : i1x8 at 16:13
          %383 = xor %382, i1x8 1 : i1x8 at 16:13
          %384 = and %304, %383 : i1x8 at 16:13
          %385 = reduce or %384 : i1 at 16:13
          %386 = if %385 : i32x8 at 16:13 {
            %387 = load %107, %304 : i32x8 at 16:13
            yield %387 at 16:13
          } else {
            %388 = and %304, %378 : i1x8 at 16:13
            %389 = load %376, %388 : i32x8 at 16:13
            %390 = and %304, %381 : i1x8 at 16:13
            %391 = load %379, %390 : i32x8 at 16:13
            %392 = select %378, %389, %391 : i32x8 at 16:13
            yield %392 at 16:13
          }
          yield %386 at 16:13
        }
        %393 = and %30, i32 31 : i32 at 16:13
        %394 = and %31, i32 31 : i32 at 16:13
        %395 = and %32, i32 31 : i32 at 16:13
        %396 = and %33, i32 31 : i32 at 16:13
        %397, %398, %399, %400, %401 = while i32 16, %309, %330, %351, %372 : i32, i32x8, i32x8, i32x8, i32x8 at 18:3 (%402: i32, %403: i32x8, %404: i32x8, %405: i32x8, %406: i32x8) {
          %407 = and %402, i32 31 : i32 at 18:49
          %408 = add nsw nuw %407, %393 : i32 at 18:49
          %409 = add nsw nuw %407, %394 : i32 at 18:49
          %410 = add nsw nuw %407, %395 : i32 at 18:49
          %411 = add nsw nuw %407, %396 : i32 at 18:49
          %412 = splat %408 : i32x8 at 18:49
          %413 = add %412, %34 : i32x8 at 18:49
          %414 = icmp ult %413, i32x8 32 : i1x8 at 18:49
          %415 = splat %409 : i32x8 at 18:49
          %416 = add %415, %34 : i32x8 at 18:49
          %417 = icmp ult %416, i32x8 32 : i1x8 at 18:49
          %418 = splat %410 : i32x8 at 18:49
          %419 = add %418, %34 : i32x8 at 18:49
          %420 = icmp ult %419, i32x8 32 : i1x8 at 18:49
          %421 = splat %411 : i32x8 at 18:49
          %422 = add %421, %34 : i32x8 at 18:49
          %423 = icmp ult %422, i32x8 32 : i1x8 at 18:49
          %424 = splat %393 : i32x8 at 18:49
          %425 = add %424, %34 : i32x8 at 18:49
          %426 = select %414, %413, %425 : i32x8 at 18:49
          %427 = splat %394 : i32x8 at 18:49
          %428 = add %427, %34 : i32x8 at 18:49
          %429 = select %417, %416, %428 : i32x8 at 18:49
          %430 = splat %395 : i32x8 at 18:49
          %431 = add %430, %34 : i32x8 at 18:49
          %432 = select %420, %419, %431 : i32x8 at 18:49
          %433 = splat %396 : i32x8 at 18:49
          %434 = add %433, %34 : i32x8 at 18:49
          %435 = select %423, %422, %434 : i32x8 at 18:49
          %436 = shuffle %301, %302 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i1x16 at 18:49
          %437 = shuffle %303, %304 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i1x16 at 18:49
          %438 = shuffle %436, %437 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31] : i1x32 at 18:49
          %439 = bitcast %438 : i32 at 18:49
          %440 = shuffle %403, %404 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 18:49
          %441 = shuffle %405, %406 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 18:49
          %442 = shuffle %440, %441 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31] : i32x32 at 18:49
          %443 = splat %439 : i32x8 at 18:49
          %444 = and %426, i32x8 31 : i32x8 at 18:49
          %445 = lshr %443, %444 : i32x8 at 18:49
          %446 = trunc %445 : i1x8 at 18:49
          %447 = permute %442, %444 : i32x8 at 18:49
          %448 = select %446, %447, %403 : i32x8 at 18:49
          %449 = and %429, i32x8 31 : i32x8 at 18:49
          %450 = lshr %443, %449 : i32x8 at 18:49
          %451 = trunc %450 : i1x8 at 18:49
          %452 = permute %442, %449 : i32x8 at 18:49
          %453 = select %451, %452, %404 : i32x8 at 18:49
          %454 = and %432, i32x8 31 : i32x8 at 18:49
          %455 = lshr %443, %454 : i32x8 at 18:49
          %456 = trunc %455 : i1x8 at 18:49
          %457 = permute %442, %454 : i32x8 at 18:49
          %458 = select %456, %457, %405 : i32x8 at 18:49
          %459 = and %435, i32x8 31 : i32x8 at 18:49
          %460 = lshr %443, %459 : i32x8 at 18:49
          %461 = trunc %460 : i1x8 at 18:49
          %462 = permute %442, %459 : i32x8 at 18:49
          %463 = select %461, %462, %406 : i32x8 at 18:49
          %464 = add nsw %448, %403 : i32x8 at 18:46
          %465 = add nsw %453, %404 : i32x8 at 18:46
          %466 = add nsw %458, %405 : i32x8 at 18:46
          %467 = add nsw %463, %406 : i32x8 at 18:46
          %468 = sdiv %402, i32 2 : i32 at 18:34
          %469 = add nsw %402, i32 1 : i32 at 18:23
          %470 = icmp uge %469, i32 3 : i1 at 18:3
          condition %470, %468, %464, %465, %466, %467 at 18:3
        }
        %471 = icmp eq %49, i32x8 0 : i1x8 at 19:9
        %472 = icmp eq %57, i32x8 0 : i1x8 at 19:9
        %473 = icmp eq %65, i32x8 0 : i1x8 at 19:9
        %474 = icmp eq %73, i32x8 0 : i1x8 at 19:9
        %475 = and %301, %471 : i1x8 at 19:7
        %476 = and %302, %472 : i1x8 at 19:7
        %477 = and %303, %473 : i1x8 at 19:7
        %478 = and %304, %474 : i1x8 at 19:7
        %479 = or %475, %476 : i1x8 at 19:7
        %480 = or %479, %477 : i1x8 at 19:7
        %481 = or %480, %478 : i1x8 at 19:7
        %482 = reduce or %481 : i1 at 19:7
        if %482 at 19:7 {
          %483 = and %49, i32x8 7 : i32x8 at 19:15
          %484 = and %57, i32x8 7 : i32x8 at 19:15
          %485 = and %65, i32x8 7 : i32x8 at 19:15
          %486 = and %73, i32x8 7 : i32x8 at 19:15
          %487 = private size=32 align=32 : ptr at 19:15
          store %487, %483 at 19:15
          %488 = private size=32 align=32 : ptr at 19:15
          store %488, %398 at 19:15
          %489 = bitcast %475 : i8 at 19:15
          %490 = zext %489 : i32 at 19:15
          %491 = icmp ne %490, i32 0 : i1 at 19:15
          if %491 at 19:15 {
            %492 = while %490 : i32 at 19:15 (%493: i32) {
              %494 = math ctz %493 : i32 at 19:15
              %495 = zext %494 : i64 at 19:15
              %496 = offset %487, %495 scale=4 : ptr at 19:15
              %497 = load volatile %496 : i32 at 19:15
              %498 = zext %497 : i64 at 19:15
              %499 = offset %26, %498 scale=4 : ptr at 19:15
              %500 = offset %488, %495 scale=4 : ptr at 19:15
              %501 = load volatile %500 : i32 at 19:15
              %502 = atomic add unshared %499, %501 : i32 at 19:15
              %503 = add %493, i32 -1 : i32 at 19:15
              %504 = and %493, %503 : i32 at 19:15
              %505 = icmp ne %504, i32 0 : i1 at 19:15
              condition %505, %504 at 19:15
            }
          }
          %506 = private size=32 align=32 : ptr at 19:15
          store %506, %484 at 19:15
          %507 = private size=32 align=32 : ptr at 19:15
          store %507, %399 at 19:15
          %508 = bitcast %476 : i8 at 19:15
          %509 = zext %508 : i32 at 19:15
          %510 = icmp ne %509, i32 0 : i1 at 19:15
          if %510 at 19:15 {
            %511 = while %509 : i32 at 19:15 (%512: i32) {
              %513 = math ctz %512 : i32 at 19:15
              %514 = zext %513 : i64 at 19:15
              %515 = offset %506, %514 scale=4 : ptr at 19:15
              %516 = load volatile %515 : i32 at 19:15
              %517 = zext %516 : i64 at 19:15
              %518 = offset %26, %517 scale=4 : ptr at 19:15
              %519 = offset %507, %514 scale=4 : ptr at 19:15
              %520 = load volatile %519 : i32 at 19:15
              %521 = atomic add unshared %518, %520 : i32 at 19:15
              %522 = add %512, i32 -1 : i32 at 19:15
              %523 = and %512, %522 : i32 at 19:15
              %524 = icmp ne %523, i32 0 : i1 at 19:15
              condition %524, %523 at 19:15
            }
          }
          %525 = private size=32 align=32 : ptr at 19:15
          store %525, %485 at 19:15
          %526 = private size=32 align=32 : ptr at 19:15
          store %526, %400 at 19:15
          %527 = bitcast %477 : i8 at 19:15
          %528 = zext %527 : i32 at 19:15
          %529 = icmp ne %528, i32 0 : i1 at 19:15
          if %529 at 19:15 {
            %530 = while %528 : i32 at 19:15 (%531: i32) {
              %532 = math ctz %531 : i32 at 19:15
              %533 = zext %532 : i64 at 19:15
              %534 = offset %525, %533 scale=4 : ptr at 19:15
              %535 = load volatile %534 : i32 at 19:15
              %536 = zext %535 : i64 at 19:15
              %537 = offset %26, %536 scale=4 : ptr at 19:15
              %538 = offset %526, %533 scale=4 : ptr at 19:15
              %539 = load volatile %538 : i32 at 19:15
              %540 = atomic add unshared %537, %539 : i32 at 19:15
              %541 = add %531, i32 -1 : i32 at 19:15
              %542 = and %531, %541 : i32 at 19:15
              %543 = icmp ne %542, i32 0 : i1 at 19:15
              condition %543, %542 at 19:15
            }
          }
          %544 = private size=32 align=32 : ptr at 19:15
          store %544, %486 at 19:15
          %545 = private size=32 align=32 : ptr at 19:15
          store %545, %401 at 19:15
          %546 = bitcast %478 : i8 at 19:15
          %547 = zext %546 : i32 at 19:15
          %548 = icmp ne %547, i32 0 : i1 at 19:15
          if %548 at 19:15 {
            %549 = while %547 : i32 at 19:15 (%550: i32) {
              %551 = math ctz %550 : i32 at 19:15
              %552 = zext %551 : i64 at 19:15
              %553 = offset %544, %552 scale=4 : ptr at 19:15
              %554 = load volatile %553 : i32 at 19:15
              %555 = zext %554 : i64 at 19:15
              %556 = offset %26, %555 scale=4 : ptr at 19:15
              %557 = offset %545, %552 scale=4 : ptr at 19:15
              %558 = load volatile %557 : i32 at 19:15
              %559 = atomic add unshared %556, %558 : i32 at 19:15
              %560 = add %550, i32 -1 : i32 at 19:15
              %561 = and %550, %560 : i32 at 19:15
              %562 = icmp ne %561, i32 0 : i1 at 19:15
              condition %562, %561 at 19:15
            }
          }
        }
      }
      %563 = add nsw nuw %30, i32 32 : i32 at 15:7
      %564 = icmp ult %563, %28 : i1 at 15:7
      condition %564, %563 at 15:7
    }
    %565 = load %26 : i32x8 at 19:15
    %566 = reduce add %565 : i32 at 19:15
    %567 = icmp ne %566, i32 0 : i1 at 19:15
    if %567 at 19:15 {
      %568 = atomic add %total, %566 : i32 at 19:15
    }
  }
}

kernel @_Z5paintP6float4S_.rows_of_8(%pixels: ptr, %colour: ptr size=16 align=16) symbol=@_Z5paintP6float4S_ x_multiple=8 method=distribute at "kernels.cu" 24:0 {
  parallel blocks at 24:0 {
    %0 = load %colour : i32 at 24:76
    %1 = offset %colour, i64 4 scale=1 : ptr at 24:76
    %2 = load %1 : i32 at 24:76
    %3 = offset %colour, i64 8 scale=1 : ptr at 24:76
    %4 = load %3 : i32 at 24:76
    %5 = offset %colour, i64 12 scale=1 : ptr at 24:76
    %6 = load %5 : i32 at 24:76
    %7 = block_dim x : i32 at 24:0
    %8 = block_dim y : i32 at 24:0
    %9 = block_dim z : i32 at 24:0
    %10 = while i32 0 : i32 at 24:0 (%11: i32) {
      %12 = while i32 0 : i32 at 24:0 (%13: i32) {
        %14 = sext %13 : i64 at 24:56
        %15 = offset %pixels, %14 scale=16 : ptr at 24:56
        %16 = splat %0 : i32x8 at 24:76
        %17 = splat %2 : i32x8 at 24:76
        %18 = splat %4 : i32x8 at 24:76
        %19 = splat %6 : i32x8 at 24:76
        %20 = shuffle %16, %17 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 24:76
        %21 = shuffle %18, %19 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 24:76
        %22 = shuffle %20, %21 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31] : i32x32 at 24:76
        %23 = shuffle %22, %22 lanes=[0 8 16 24 1 9 17 25 2 10 18 26 3 11 19 27 4 12 20 28 5 13 21 29 6 14 22 30 7 15 23 31] : i32x32 at 24:76
        store %15, %23 at 24:76
        %24 = add nsw nuw %13, i32 8 : i32 at 24:76
        %25 = icmp ult %24, %7 : i1 at 24:76
        condition %25, %24 at 24:76
      }
      %26 = add %11, i32 1 : i32 at 24:0
      %27 = mul %8, %9 : i32 at 24:0
      %28 = icmp ne %26, %27 : i1 at 24:0
      condition %28, %26 at 24:0
    }
  }
}

kernel @_Z5paintP6float4S_(%pixels: ptr, %colour: ptr size=16 align=16) method=distribute at "kernels.cu" 24:0 {
  parallel blocks at 24:0 {
    %0 = load %colour : i32 at 24:76
    %1 = offset %colour, i64 4 scale=1 : ptr at 24:76
    %2 = load %1 : i32 at 24:76
    %3 = offset %colour, i64 8 scale=1 : ptr at 24:76
    %4 = load %3 : i32 at 24:76
    %5 = offset %colour, i64 12 scale=1 : ptr at 24:76
    %6 = load %5 : i32 at 24:76
    %7 = block_dim x : i32 at 24:0
    %8 = block_dim y : i32 at 24:0
    %9 = block_dim z : i32 at 24:0
    %10 = while i32 0 : i32 at 24:0 (%11: i32) {
      %12 = while i32 0 : i32 at 24:0 (%13: i32) {
        %14 = iota : i32x8 at 24:0
        %15 = splat %13 : i32x8 at 24:0
        %16 = add %15, %14 : i32x8 at 24:0
        %17 = splat %7 : i32x8 at 24:0
        %18 = icmp slt %16, %17 : i1x8 at 24:0
        %19 = sext %13 : i64 at 24:56
        %20 = offset %pixels, %19 scale=16 : ptr at 24:56
        %21 = shuffle %18, i1x8 0 lanes=[0 0 0 0 1 1 1 1 2 2 2 2 3 3 3 3 4 4 4 4 5 5 5 5 6 6 6 6 7 7 7 7] : i1x32 at 24:76
        %22 = splat %0 : i32x8 at 24:76
        %23 = splat %2 : i32x8 at 24:76
        %24 = splat %4 : i32x8 at 24:76
        %25 = splat %6 : i32x8 at 24:76
        %26 = shuffle %22, %23 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 24:76
        %27 = shuffle %24, %25 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15] : i32x16 at 24:76
        %28 = shuffle %26, %27 lanes=[0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31] : i32x32 at 24:76
        %29 = shuffle %28, %28 lanes=[0 8 16 24 1 9 17 25 2 10 18 26 3 11 19 27 4 12 20 28 5 13 21 29 6 14 22 30 7 15 23 31] : i32x32 at 24:76
        store %20, %29, %21 at 24:76
        %30 = add nsw nuw %13, i32 8 : i32 at 24:76
        %31 = icmp ult %30, %7 : i1 at 24:76
        condition %31, %30 at 24:76
      }
      %32 = add %11, i32 1 : i32 at 24:0
      %33 = mul %8, %9 : i32 at 24:0
      %34 = icmp ne %32, %33 : i1 at 24:0
      condition %34, %32 at 24:0
    }
  }
}

kernel @scale.rows_of_8(%s: ptr size=8 align=4, %x: ptr, %y: ptr, %root: i1) symbol=@scale x_multiple=8 method=distribute at "kernels.cu" 30:0 {
  parallel blocks at 30:0 {
    %0 = load %s : i32 at 33:20
    %1 = addr @stage : ptr at 33:3
    %2 = block_dim x : i32 at 33:20
    %3 = block_dim y : i32 at 33:20
    %4 = block_dim z : i32 at 33:20
    %5 = while i32 0 : i32 at 33:20 (%6: i32) {
      %7 = while i32 0 : i32 at 33:20 (%8: i32) {
        %9 = iota : i32x8 at 33:16
        %10 = splat %8 : i32x8 at 33:16
        %11 = add %10, %9 : i32x8 at 33:16
        %12 = splat %0 : i32x8 at 33:16
        %13 = icmp slt %11, %12 : i1x8 at 33:16
        %14 = add %8, i32 7 : i32 at 33:14
        %15 = icmp slt %8, %14 : i1 at 33:14
        %16 = icmp slt %14, %0 : i1 at 33:14
        %17 = and %15, %16 : i1 at 33:14
        %18 = if likely %17 : f32x8 at 33:14 {
          %19 = sext %8 : i64 at 33:28
          %20 = offset %x, %19 scale=4 : ptr at 33:28
          %21 = load %20 : f32x8 at 33:28
          yield %21 at 33:28
        } else {
          %22 = reduce or %13 : i1 at 33:14
          %23 = if %22 : f32x8 at 33:14 {
            %24 = sext %8 : i64 at 33:28
            %25 = offset %x, %24 scale=4 : ptr at 33:28
            %26 = load %25, %13 : f32x8 at 33:28
            yield %26 at 33:28
          } else {
            yield f32x8 undef at 33:14
          }
          %27 = select %13, %23, f32x8 0 : f32x8 at 33:14
          yield %27 at 33:14
        }
        %28 = sext %8 : i64 at 33:3
        %29 = offset %1, %28 scale=4 : ptr at 33:3
        store %29, %18 at 33:12
        %30 = add nsw nuw %8, i32 8 : i32 at 33:12
        %31 = icmp ult %30, %2 : i1 at 33:12
        condition %31, %30 at 33:12
      }
      %32 = add %6, i32 1 : i32 at 33:20
      %33 = mul %3, %4 : i32 at 33:20
      %34 = icmp ne %32, %33 : i1 at 33:20
      condition %34, %32 at 33:20
    }
    %35 = offset %s, i64 4 scale=1 : ptr at 35:29
    %36 = sext %0 : i64 at 35:7
    %37 = smax %36, i64 0 : i64 at 35:7
    %38 = smin %37, i64 1024 : i64 at 35:7
    %39 = trunc %38 : i32 at 35:7
    %40 = while i32 0 : i32 at 35:7 (%41: i32) {
      %42 = smin %39, %2 : i32 at 35:7
      for i32 0, %42, i32 8 at 35:7 (%43: i32) {
        %44 = iota : i32x8 at 33:16
        %45 = splat %43 : i32x8 at 33:16
        %46 = add %45, %44 : i32x8 at 33:16
        %47 = splat %0 : i32x8 at 33:16
        %48 = icmp slt %46, %47 : i1x8 at 33:16
        %49 = sext %43 : i64 at 33:3
        %50 = offset %1, %49 scale=4 : ptr at 33:3
        %51 = add %43, i32 7 : i32 at 35:7
        %52 = icmp slt %43, %51 : i1 at 35:7
        %53 = icmp slt %51, %0 : i1 at 35:7
        %54 = and %52, %53 : i1 at 35:7
        if likely %54 at 35:7 {
          %55 = load %35 : f32 at 35:29
          %56 = if %root : f32x8 at 35:35 {
            %57 = xor %43, i32 -1 : i32 at 35:66
            %58 = add %0, %57 : i32 at 35:66
            %59 = mul %44, i32x8 -1 : i32x8 at 35:48
            %60 = splat %58 : i32x8 at 35:48
            %61 = add %60, %59 : i32x8 at 35:48
            %62 = sext %61 : i64x8 at 35:48
            %63 = sext %58 : i64 at 35:48
            %64 = icmp sge %58, i32 -2147483641 : i1 at 35:48
            %65 = offset %1, %62 scale=4 : ptrx8 at 35:48
            %66 = offset %1, %63 scale=4 : ptr at 35:48
            %67 = if likely %64 : f32x8 at 35:48 {
              %68 = offset %66, i64 -7 scale=4 : ptr at 35:48
              %69 = load %68 : f32x8 at 35:48
              %70 = shuffle %69, %69 lanes=[7 6 5 4 3 2 1 0] : f32x8 at 35:48
              yield %70 at 35:48
            } else {
              %71 = load %65 : f32x8 at 35:48
              yield %71 at 35:48
            }
            %72 = math sqrt %67 : f32x8 at 35:42
            yield %72 at 35:42
          } else {
            %73 = load %50 : f32x8 at 35:74
            yield %73 at 35:74
          }
          %74 = splat %55 : f32x8 at 35:32
          %75 = fmul %74, %56 : f32x8 at 35:32
          %76 = offset %y, %49 scale=4 : ptr at 35:20
          store %76, %75 at 35:25
        } else {
          %77 = reduce or %48 : i1 at 35:7
          if %77 at 35:7 {
            %78 = load %35 : f32 at 35:29
            %79 = if %root : f32x8 at 35:35 {
              %80 = xor %43, i32 -1 : i32 at 35:66
              %81 = add %0, %80 : i32 at 35:66
              %82 = mul %44, i32x8 -1 : i32x8 at 35:48
              %83 = splat %81 : i32x8 at 35:48
              %84 = add %83, %82 : i32x8 at 35:48
              %85 = sext %84 : i64x8 at 35:48
              %86 = sext %81 : i64 at 35:48
              %87 = icmp sge %81, i32 -2147483641 : i1 at 35:48
              %88 = offset %1, %85 scale=4 : ptrx8 at 35:48
              %89 = offset %1, %86 scale=4 : ptr at 35:48
              %90 = if likely %87 : f32x8 at 35:48 {
                %91 = offset %89, i64 -7 scale=4 : ptr at 35:48
                %92 = shuffle %48, %48 lanes=[7 6 5 4 3 2 1 0] : i1x8 at 35:48
                %93 = load %91, %92 : f32x8 at 35:48
                %94 = shuffle %93, %93 lanes=[7 6 5 4 3 2 1 0] : f32x8 at 35:48
                yield %94 at 35:48
              } else {
                %95 = load %88, %48 : f32x8 at 35:48
                yield %95 at 35:48
              }
              %96 = math sqrt %90 : f32x8 at 35:42
              yield %96 at 35:42
            } else {
              %97 = load %50, %48 : f32x8 at 35:74
              yield %97 at 35:74
            }
            %98 = splat %78 : f32x8 at 35:32
            %99 = fmul %98, %79 : f32x8 at 35:32
            %100 = offset %y, %49 scale=4 : ptr at 35:20
            store %100, %99, %48 at 35:25
          }
        }
      }
      %101 = add %41, i32 1 : i32 at 35:7
      %102 = mul %3, %4 : i32 at 35:7
      %103 = icmp ne %101, %102 : i1 at 35:7
      condition %103, %101 at 35:7
    }
  }
}

kernel @scale(%s: ptr size=8 align=4, %x: ptr, %y: ptr, %root: i1) method=distribute at "kernels.cu" 30:0 {
  parallel blocks at 30:0 {
    %0 = load %s : i32 at 33:20
    %1 = addr @stage : ptr at 33:3
    %2 = block_dim x : i32 at 33:20
    %3 = block_dim y : i32 at 33:20
    %4 = block_dim z : i32 at 33:20
    %5 = while i32 0 : i32 at 33:20 (%6: i32) {
      %7 = while i32 0 : i32 at 33:20 (%8: i32) {
        %9 = iota : i32x8 at 33:20
        %10 = splat %8 : i32x8 at 33:20
        %11 = add %10, %9 : i32x8 at 33:20
        %12 = splat %2 : i32x8 at 33:20
        %13 = icmp slt %11, %12 : i1x8 at 33:20
        %14 = splat %0 : i32x8 at 33:16
        %15 = icmp slt %11, %14 : i1x8 at 33:16
        %16 = and %13, %15 : i1x8 at 33:14
        %17 = reduce or %16 : i1 at 33:14
        %18 = if %17 : f32x8 at 33:14 {
          %19 = sext %8 : i64 at 33:28
          %20 = offset %x, %19 scale=4 : ptr at 33:28
          %21 = load %20, %16 : f32x8 at 33:28
          yield %21 at 33:28
        } else {
          yield f32x8 undef at 33:14
        }
        %22 = select %15, %18, f32x8 0 : f32x8 at 33:14
        %23 = sext %8 : i64 at 33:3
        %24 = offset %1, %23 scale=4 : ptr at 33:3
        store %24, %22, %13 at 33:12
        %25 = add nsw nuw %8, i32 8 : i32 at 33:12
        %26 = icmp ult %25, %2 : i1 at 33:12
        condition %26, %25 at 33:12
      }
      %27 = add %6, i32 1 : i32 at 33:20
      %28 = mul %3, %4 : i32 at 33:20
      %29 = icmp ne %27, %28 : i1 at 33:20
      condition %29, %27 at 33:20
    }
    %30 = offset %s, i64 4 scale=1 : ptr at 35:29
    %31 = sext %0 : i64 at 35:7
    %32 = smax %31, i64 0 : i64 at 35:7
    %33 = smin %32, i64 1024 : i64 at 35:7
    %34 = trunc %33 : i32 at 35:7
    %35 = while i32 0 : i32 at 35:7 (%36: i32) {
      %37 = smin %34, %2 : i32 at 35:7
      for i32 0, %37, i32 8 at 35:7 (%38: i32) {
        %39 = iota : i32x8 at 35:7
        %40 = splat %38 : i32x8 at 35:7
        %41 = add %40, %39 : i32x8 at 35:7
        %42 = splat %2 : i32x8 at 35:7
        %43 = icmp slt %41, %42 : i1x8 at 35:7
        %44 = splat %0 : i32x8 at 33:16
        %45 = icmp slt %41, %44 : i1x8 at 33:16
        %46 = sext %38 : i64 at 33:3
        %47 = offset %1, %46 scale=4 : ptr at 33:3
        %48 = and %43, %45 : i1x8 at 35:7
        %49 = reduce or %48 : i1 at 35:7
        if %49 at 35:7 {
          %50 = load %30 : f32 at 35:29
          %51 = if %root : f32x8 at 35:35 {
            %52 = xor %38, i32 -1 : i32 at 35:66
            %53 = add %0, %52 : i32 at 35:66
            %54 = mul %39, i32x8 -1 : i32x8 at 35:48
            %55 = splat %53 : i32x8 at 35:48
            %56 = add %55, %54 : i32x8 at 35:48
            %57 = sext %56 : i64x8 at 35:48
            %58 = sext %53 : i64 at 35:48
            %59 = icmp sge %53, i32 -2147483641 : i1 at 35:48
            %60 = offset %1, %57 scale=4 : ptrx8 at 35:48
            %61 = offset %1, %58 scale=4 : ptr at 35:48
            %62 = if likely %59 : f32x8 at 35:48 {
              %63 = offset %61, i64 -7 scale=4 : ptr at 35:48
              %64 = shuffle %48, %48 lanes=[7 6 5 4 3 2 1 0] : i1x8 at 35:48
              %65 = load %63, %64 : f32x8 at 35:48
              %66 = shuffle %65, %65 lanes=[7 6 5 4 3 2 1 0] : f32x8 at 35:48
              yield %66 at 35:48
            } else {
              %67 = load %60, %48 : f32x8 at 35:48
              yield %67 at 35:48
            }
            %68 = math sqrt %62 : f32x8 at 35:42
            yield %68 at 35:42
          } else {
            %69 = load %47, %48 : f32x8 at 35:74
            yield %69 at 35:74
          }
          %70 = splat %50 : f32x8 at 35:32
          %71 = fmul %70, %51 : f32x8 at 35:32
          %72 = offset %y, %46 scale=4 : ptr at 35:20
          store %72, %71, %48 at 35:25
        }
      }
      %73 = add %36, i32 1 : i32 at 35:7
      %74 = mul %3, %4 : i32 at 35:7
      %75 = icmp ne %73, %74 : i1 at 35:7
      condition %75, %73 at 35:7
    }
  }
}

func @_Z9fibonaccii(%n: i32) : i32 at "kernels.cu" 39:0 {
  %0, %1, %2, %3 = while i32 0, %n, i32 undef, i32 undef : i32, i32, i32, i32 at 39:55 (%4: i32, %5: i32, %6: i32, %7: i32) {
    %8 = icmp sge %5, i32 2 : i1 at 39:55
    %9 = add nsw %5, i32 -2 : i32 at 39:98
    %10 = if %8 : i32 at 39:55 {
      %11 = add nsw %5, i32 -1 : i32 at 39:79
      %12 = call @_Z9fibonaccii %11 : i32 at 39:67
      %13 = add nsw %4, %12 : i32 at 39:84
      yield %13 at 39:55
    } else {
      yield i32 undef at 39:55
    }
    condition %8, %10, %9, %5, %4 at 39:55
  }
  %14 = add nsw %3, %2 : i32 at 39:55
  yield %14 at 39:48
}

kernel @_Z8servicesPii.rows_of_8(%out: ptr, %n: i32) symbol=@_Z8servicesPii x_multiple=8 method=distribute at "kernels.cu" 41:0 {
  parallel blocks at 41:0 {
    %0 = icmp sle %n, i32 0 : i1 at 42:3
    %1 = addr @.str : ptr at 42:3
    %2 = addr @.str1 : ptr at 42:3
    %3 = addr @__PRETTY_FUNCTION__._Z8servicesPii : ptr at 42:3
    %4 = addr @squares : ptr at 44:39
    %5 = addr @.str2 : ptr at 46:25
    %6 = block_dim x : i32 at 41:0
    %7 = block_dim y : i32 at 41:0
    %8 = block_dim z : i32 at 41:0
    %9, %10, %11 = while i32 0, i32 0, i32 0 : i32, i32, i32 at 41:0 (%12: i32, %13: i32, %14: i32) {
      %15 = while i32 0 : i32 at 41:0 (%16: i32) {
        %17 = private size=64 align=32 : ptr at 41:0
        if %0 at 42:3 {
          %18 = while i32 255 : i32 at 42:3 (%19: i32) {
            %20 = math ctz %19 : i32 at 42:3
            %21 = add %16, %20 : i32 at 42:3
            set_thread %21, %12, %13 at 42:3
            runtime @__gpu2cpu_rt_report_assert %1, %2, i32 42, %3 at 42:3
            %22 = add %19, i32 -1 : i32 at 42:3
            %23 = and %19, %22 : i32 at 42:3
            %24 = icmp ne %23, i32 0 : i1 at 42:3
            condition %24, %23 at 42:3
          }
          %25 = while i32 255 : i32 at 42:3 (%26: i32) {
            %27 = math ctz %26 : i32 at 42:3
            %28 = add %16, %27 : i32 at 42:3
            set_thread %28, %12, %13 at 42:3
            trap error=710 at 42:3
            %29 = add %26, i32 -1 : i32 at 42:3
            %30 = and %26, %29 : i32 at 42:3
            %31 = icmp ne %30, i32 0 : i1 at 42:3
            condition %31, %30 at 42:3
          }
        }
        %32, %33 = while i32 255, ptrx8 0 : i32, ptrx8 at 43:20 (%34: i32, %35: ptrx8) {
          %36 = math ctz %34 : i32 at 43:20
          %37 = add %16, %36 : i32 at 43:20
          set_thread %37, %12, %13 at 43:20
          %38 = runtime @__gpu2cpu_rt_malloc i64 4 : ptr at 43:20
          %39 = insert %35, %38, %36 : ptrx8 at 43:20
          %40 = add %34, i32 -1 : i32 at 43:20
          %41 = and %34, %40 : i32 at 43:20
          %42 = icmp ne %41, i32 0 : i1 at 43:20
          condition %42, %41, %39 at 43:20
        }
        %43 = add nuw %16, %n : i32 at 44:22
        %44 = iota : i32x8 at 44:10
        %45 = splat %43 : i32x8 at 44:10
        %46 = add %45, %44 : i32x8 at 44:10
        %47 = private size=32 align=32 : ptr at 44:10
        store %47, %46 at 44:10
        %48, %49 = while i32 255, i32x8 0 : i32, i32x8 at 44:10 (%50: i32, %51: i32x8) {
          %52 = math ctz %50 : i32 at 44:10
          %53 = zext %52 : i64 at 44:10
          %54 = offset %47, %53 scale=4 : ptr at 44:10
          %55 = load volatile %54 : i32 at 44:10
          %56 = add %16, %52 : i32 at 44:10
          set_thread %56, %12, %13 at 44:10
          %57 = call @_Z9fibonaccii %55 : i32 at 44:10
          %58 = insert %51, %57, %52 : i32x8 at 44:10
          %59 = add %50, i32 -1 : i32 at 44:10
          %60 = and %50, %59 : i32 at 44:10
          %61 = icmp ne %60, i32 0 : i1 at 44:10
          condition %61, %60, %58 at 44:10
        }
        %62 = splat %16 : i32x8 at 44:59
        %63 = add %62, %44 : i32x8 at 44:59
        %64 = and %63, i32x8 3 : i32x8 at 44:59
        %65 = sext %64 : i64x8 at 44:39
        %66 = offset %4, %65 scale=4 : ptrx8 at 44:39
        %67 = ptrtoint %4 : i64 at 44:39
        %68 = and %67, i64 4095 : i64 at 44:39
        %69 = icmp ule %68, i64 4080 : i1 at 44:39
        %70 = if likely %69 : i32x8 at 44:39 {
          %71 = inttoptr %67 : ptr at 44:39
          %72 = load peeks %71 align=1 : i32x4 at 44:39
          %73 = sub %67, %67 : i64 at 44:39
          %74 = lshr %73, i64 2 : i64 at 44:39
          %75 = trunc %74 : i32 at 44:39
          %76 = splat %75 : i32x8 at 44:39
          %77 = add %64, %76 : i32x8 at 44:39
          %78 = permute %72, %77 : i32x8 at 44:39
          yield %78 at 44:39
        } else {
          %79 = load %66 : i32x8 at 44:39
          yield %79 at 44:39
        }
        %80 = add nsw %70, %49 : i32x8 at 44:37
        store %33, %80 at 44:8
        %81 = sext %16 : i64 at 45:3
        %82 = offset %out, %81 scale=4 : ptr at 45:3
        store %82, %80 at 45:20
        %83 = icmp eq %63, i32x8 3 : i1x8 at 46:19
        %84 = reduce or %83 : i1 at 46:7
        if %84 at 46:7 {
          %85 = load %33, %83 : i32x8 at 46:53
          %86 = iota : i64x8 at 46:25
          %87 = mul %86, i64x8 8 : i64x8 at 46:25
          %88 = offset %17, %87 scale=1 : ptrx8 at 46:25
          store %88, %85, %83 at 46:25
          %89 = private size=64 align=64 : ptr at 46:25
          store %89, %88 at 46:25
          %90 = bitcast %83 : i8 at 46:25
          %91 = zext %90 : i32 at 46:25
          %92 = icmp ne %91, i32 0 : i1 at 46:25
          if %92 at 46:25 {
            %93 = while %91 : i32 at 46:25 (%94: i32) {
              %95 = math ctz %94 : i32 at 46:25
              %96 = zext %95 : i64 at 46:25
              %97 = offset %89, %96 scale=8 : ptr at 46:25
              %98 = load volatile %97 : ptr at 46:25
              %99 = add %16, %95 : i32 at 46:25
              set_thread %99, %12, %13 at 46:25
              %100 = runtime @__gpu2cpu_rt_vprintf %5, %98 : i32 at 46:25
              %101 = add %94, i32 -1 : i32 at 46:25
              %102 = and %94, %101 : i32 at 46:25
              %103 = icmp ne %102, i32 0 : i1 at 46:25
              condition %103, %102 at 46:25
            }
          }
        }
        %104 = private size=64 align=64 : ptr at 47:3
        store %104, %33 at 47:3
        %105 = while i32 255 : i32 at 47:3 (%106: i32) {
          %107 = math ctz %106 : i32 at 47:3
          %108 = zext %107 : i64 at 47:3
          %109 = offset %104, %108 scale=8 : ptr at 47:3
          %110 = load volatile %109 : ptr at 47:3
          %111 = add %16, %107 : i32 at 47:3
          set_thread %111, %12, %13 at 47:3
          runtime @__gpu2cpu_rt_free %110 at 47:3
          %112 = add %106, i32 -1 : i32 at 47:3
          %113 = and %106, %112 : i32 at 47:3
          %114 = icmp ne %113, i32 0 : i1 at 47:3
          condition %114, %113 at 47:3
        }
        %115 = add nsw nuw %16, i32 8 : i32 at 47:3
        %116 = icmp ult %115, %6 : i1 at 47:3
        condition %116, %115 at 47:3
      }
      %117 = add %12, i32 1 : i32 at 41:0
      %118 = add %14, i32 1 : i32 at 41:0
      %119 = icmp eq %117, %7 : i1 at 41:0
      %120 = zext %119 : i32 at 41:0
      %121 = add %13, %120 : i32 at 41:0
      %122 = mul %7, %8 : i32 at 41:0
      %123 = icmp ne %118, %122 : i1 at 41:0
      %124 = select %119, i32 0, %117 : i32 at 41:0
      condition %123, %124, %121, %118 at 41:0
    }
  }
}

kernel @_Z8servicesPii(%out: ptr, %n: i32) method=distribute at "kernels.cu" 41:0 {
  parallel blocks at 41:0 {
    %0 = icmp sle %n, i32 0 : i1 at 42:3
    %1 = addr @.str : ptr at 42:3
    %2 = addr @.str1 : ptr at 42:3
    %3 = addr @__PRETTY_FUNCTION__._Z8servicesPii : ptr at 42:3
    %4 = addr @squares : ptr at 44:39
    %5 = addr @.str2 : ptr at 46:25
    %6 = block_dim x : i32 at 41:0
    %7 = block_dim y : i32 at 41:0
    %8 = block_dim z : i32 at 41:0
    %9, %10, %11 = while i32 0, i32 0, i32 0 : i32, i32, i32 at 41:0 (%12: i32, %13: i32, %14: i32) {
      %15 = while i32 0 : i32 at 41:0 (%16: i32) {
        %17 = iota : i32x8 at 41:0
        %18 = splat %16 : i32x8 at 41:0
        %19 = add %18, %17 : i32x8 at 41:0
        %20 = splat %6 : i32x8 at 41:0
        %21 = icmp slt %19, %20 : i1x8 at 41:0
        %22 = private size=64 align=32 : ptr at 41:0
        if %0 at 42:3 {
          %23 = bitcast %21 : i8 at 42:3
          %24 = zext %23 : i32 at 42:3
          %25 = icmp ne %24, i32 0 : i1 at 42:3
          if %25 at 42:3 {
            %26 = while %24 : i32 at 42:3 (%27: i32) {
              %28 = math ctz %27 : i32 at 42:3
              %29 = add %16, %28 : i32 at 42:3
              set_thread %29, %12, %13 at 42:3
              runtime @__gpu2cpu_rt_report_assert %1, %2, i32 42, %3 at 42:3
              %30 = add %27, i32 -1 : i32 at 42:3
              %31 = and %27, %30 : i32 at 42:3
              %32 = icmp ne %31, i32 0 : i1 at 42:3
              condition %32, %31 at 42:3
            }
          }
          if %25 at 42:3 {
            %33 = while %24 : i32 at 42:3 (%34: i32) {
              %35 = math ctz %34 : i32 at 42:3
              %36 = add %16, %35 : i32 at 42:3
              set_thread %36, %12, %13 at 42:3
              trap error=710 at 42:3
              %37 = add %34, i32 -1 : i32 at 42:3
              %38 = and %34, %37 : i32 at 42:3
              %39 = icmp ne %38, i32 0 : i1 at 42:3
              condition %39, %38 at 42:3
            }
          }
        }
        %40 = bitcast %21 : i8 at 43:20
        %41 = zext %40 : i32 at 43:20
        %42 = icmp ne %41, i32 0 : i1 at 43:20
        %43 = if %42 : ptrx8 at 43:20 {
          %44, %45 = while %41, ptrx8 0 : i32, ptrx8 at 43:20 (%46: i32, %47: ptrx8) {
            %48 = math ctz %46 : i32 at 43:20
            %49 = add %16, %48 : i32 at 43:20
            set_thread %49, %12, %13 at 43:20
            %50 = runtime @__gpu2cpu_rt_malloc i64 4 : ptr at 43:20
            %51 = insert %47, %50, %48 : ptrx8 at 43:20
            %52 = add %46, i32 -1 : i32 at 43:20
            %53 = and %46, %52 : i32 at 43:20
            %54 = icmp ne %53, i32 0 : i1 at 43:20
            condition %54, %53, %51 at 43:20
          }
          yield %45 at 43:20
        } else {
          yield ptrx8 0 at 43:20
        }
        %55 = add nuw %16, %n : i32 at 44:22
        %56 = splat %55 : i32x8 at 44:10
        %57 = add %56, %17 : i32x8 at 44:10
        %58 = private size=32 align=32 : ptr at 44:10
        store %58, %57 at 44:10
        %59 = if %42 : i32x8 at 44:10 {
          %60, %61 = while %41, i32x8 0 : i32, i32x8 at 44:10 (%62: i32, %63: i32x8) {
            %64 = math ctz %62 : i32 at 44:10
            %65 = zext %64 : i64 at 44:10
            %66 = offset %58, %65 scale=4 : ptr at 44:10
            %67 = load volatile %66 : i32 at 44:10
            %68 = add %16, %64 : i32 at 44:10
            set_thread %68, %12, %13 at 44:10
            %69 = call @_Z9fibonaccii %67 : i32 at 44:10
            %70 = insert %63, %69, %64 : i32x8 at 44:10
            %71 = add %62, i32 -1 : i32 at 44:10
            %72 = and %62, %71 : i32 at 44:10
            %73 = icmp ne %72, i32 0 : i1 at 44:10
            condition %73, %72, %70 at 44:10
          }
          yield %61 at 44:10
        } else {
          yield i32x8 0 at 44:10
        }
        %74 = and %19, i32x8 3 : i32x8 at 44:59
        %75 = sext %74 : i64x8 at 44:39
        %76 = offset %4, %75 scale=4 : ptrx8 at 44:39
        %77 = ptrtoint %4 : i64 at 44:39
        %78 = and %77, i64 4095 : i64 at 44:39
        %79 = icmp ule %78, i64 4080 : i1 at 44:39
        %80 = if likely %79 : i32x8 at 44:39 {
          %81 = inttoptr %77 : ptr at 44:39
          %82 = load peeks %81 align=1 : i32x4 at 44:39
          %83 = sub %77, %77 : i64 at 44:39
          %84 = lshr %83, i64 2 : i64 at 44:39
          %85 = trunc %84 : i32 at 44:39
          %86 = splat %85 : i32x8 at 44:39
          %87 = add %74, %86 : i32x8 at 44:39
          %88 = permute %82, %87 : i32x8 at 44:39
          yield %88 at 44:39
        } else {
          %89 = load %76, %21 : i32x8 at 44:39
          yield %89 at 44:39
        }
        %90 = add nsw %80, %59 : i32x8 at 44:37
        store %43, %90, %21 at 44:8
        %91 = sext %16 : i64 at 45:3
        %92 = offset %out, %91 scale=4 : ptr at 45:3
        store %92, %90, %21 at 45:20
        %93 = icmp eq %19, i32x8 3 : i1x8 at 46:19
        %94 = and %21, %93 : i1x8 at 46:7
        %95 = reduce or %94 : i1 at 46:7
        if %95 at 46:7 {
          %96 = load %43, %94 : i32x8 at 46:53
          %97 = iota : i64x8 at 46:25
          %98 = mul %97, i64x8 8 : i64x8 at 46:25
          %99 = offset %22, %98 scale=1 : ptrx8 at 46:25
          store %99, %96, %94 at 46:25
          %100 = private size=64 align=64 : ptr at 46:25
          store %100, %99 at 46:25
          %101 = bitcast %94 : i8 at 46:25
          %102 = zext %101 : i32 at 46:25
          %103 = icmp ne %102, i32 0 : i1 at 46:25
          if %103 at 46:25 {
            %104 = while %102 : i32 at 46:25 (%105: i32) {
              %106 = math ctz %105 : i32 at 46:25
              %107 = zext %106 : i64 at 46:25
              %108 = offset %100, %107 scale=8 : ptr at 46:25
              %109 = load volatile %108 : ptr at 46:25
              %110 = add %16, %106 : i32 at 46:25
              set_thread %110, %12, %13 at 46:25
              %111 = runtime @__gpu2cpu_rt_vprintf %5, %109 : i32 at 46:25
              %112 = add %105, i32 -1 : i32 at 46:25
              %113 = and %105, %112 : i32 at 46:25
              %114 = icmp ne %113, i32 0 : i1 at 46:25
              condition %114, %113 at 46:25
            }
          }
        }
        %115 = private size=64 align=64 : ptr at 47:3
        store %115, %43 at 47:3
        if %42 at 47:3 {
          %116 = while %41 : i32 at 47:3 (%117: i32) {
            %118 = math ctz %117 : i32 at 47:3
            %119 = zext %118 : i64 at 47:3
            %120 = offset %115, %119 scale=8 : ptr at 47:3
            %121 = load volatile %120 : ptr at 47:3
            %122 = add %16, %118 : i32 at 47:3
            set_thread %122, %12, %13 at 47:3
            runtime @__gpu2cpu_rt_free %121 at 47:3
            %123 = add %117, i32 -1 : i32 at 47:3
            %124 = and %117, %123 : i32 at 47:3
            %125 = icmp ne %124, i32 0 : i1 at 47:3
            condition %125, %124 at 47:3
          }
        }
        %126 = add nsw nuw %16, i32 8 : i32 at 47:3
        %127 = icmp ult %126, %6 : i1 at 47:3
        condition %127, %126 at 47:3
      }
      %128 = add %12, i32 1 : i32 at 41:0
      %129 = add %14, i32 1 : i32 at 41:0
      %130 = icmp eq %128, %7 : i1 at 41:0
      %131 = zext %130 : i32 at 41:0
      %132 = add %13, %131 : i32 at 41:0
      %133 = mul %7, %8 : i32 at 41:0
      %134 = icmp ne %129, %133 : i1 at 41:0
      %135 = select %130, i32 0, %128 : i32 at 41:0
      condition %134, %135, %132, %129 at 41:0
    }
  }
}

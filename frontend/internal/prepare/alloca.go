package prepare

import (
	"fmt"

	"gpu2cpu/frontend/internal/llvm"
)

// Private memory has a fixed size here. So a function that calls alloca sets aside as much as CUDA gives a thread's whole
// stack by default. What does not fit there comes from the device's heap, in a list that is freed when it returns.

const allocaRoom = 1024

const allocaHelpers = `
define internal ptr @gpu2cpu.alloca(i64 %size, ptr %room, ptr %left, ptr %blocks) alwaysinline {
  %before = load i64, ptr %left
  %fits = icmp ule i64 %size, %before
  br i1 %fits, label %near, label %far
near:
  %rest = sub i64 %before, %size
  %after = and i64 %rest, -16
  store i64 %after, ptr %left
  %place = getelementptr i8, ptr %room, i64 %after
  ret ptr %place
far:
  %total = call i64 @llvm.uadd.sat.i64(i64 %size, i64 16)
  %block = call ptr @__gpu2cpu_rt_malloc(i64 %total)
  %failed = icmp eq ptr %block, null
  br i1 %failed, label %overflow, label %link
overflow:
  call void @llvm.trap()
  unreachable
link:
  %next = load ptr, ptr %blocks
  store ptr %next, ptr %block
  store ptr %block, ptr %blocks
  %data = getelementptr i8, ptr %block, i64 16
  ret ptr %data
}

define internal void @gpu2cpu.alloca.free(ptr %blocks) alwaysinline {
  br label %test
test:
  %block = load ptr, ptr %blocks
  %last = icmp eq ptr %block, null
  br i1 %last, label %done, label %unlink
unlink:
  %next = load ptr, ptr %block
  store ptr %next, ptr %blocks
  call void @__gpu2cpu_rt_free(ptr %block)
  br label %test
done:
  ret void
}`

// lowerAllocaCalls replaces the allocas that have a count, which clang makes only for the function alloca.
func lowerAllocaCalls(e *llvm.Editor, m *llvm.Module) {
	used := false
	for _, f := range m.Funcs {
		used = lowerAllocaCallsIn(e, m, f) || used
	}
	if !used {
		return
	}
	e.Append("%s", allocaHelpers)
	if m.Func("__gpu2cpu_rt_malloc") == nil {
		e.Append("declare ptr @__gpu2cpu_rt_malloc(i64)")
	}
	if m.Func("__gpu2cpu_rt_free") == nil {
		e.Append("declare void @__gpu2cpu_rt_free(ptr)")
	}
}

func lowerAllocaCallsIn(e *llvm.Editor, m *llvm.Module, f *llvm.Func) (used bool) {
	for in := range f.Instrs() {
		if in.Op == "alloca" && len(in.Args) == 1 && in.Elem.Size == 1 && in.Align <= 16 {
			call := fmt.Sprintf("call ptr @gpu2cpu.alloca(i64 %s, ptr %%alloca.room, ptr %%alloca.left, ptr %%alloca.blocks)", m.Text(in.Args[0].Span))
			e.Replace(llvm.Span{Start: in.OpSpan.Start, End: in.Span.End}, call+in.DebugSuffix())
			used = true
		}
	}
	if !used {
		return false
	}
	e.InsertBefore(f.Entry(), "%%alloca.room = alloca [%d x i8], align 16", allocaRoom)
	e.InsertBefore(f.Entry(), "%%alloca.left = alloca i64")
	e.InsertBefore(f.Entry(), "%%alloca.blocks = alloca ptr")
	e.InsertBefore(f.Entry(), "store i64 %d, ptr %%alloca.left", allocaRoom)
	e.InsertBefore(f.Entry(), "store ptr null, ptr %%alloca.blocks")
	for in := range f.Instrs() {
		if in.Op == "ret" {
			e.InsertBefore(in, "call void @gpu2cpu.alloca.free(ptr %%alloca.blocks)%s", in.DebugSuffix())
		}
	}
	return true
}

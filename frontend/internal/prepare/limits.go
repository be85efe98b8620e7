package prepare

import (
	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
)

const (
	// maxInlinedSize bounds the instructions of a function, before optimisation, once all of its calls are inlined.
	maxInlinedSize = 5_000_000
	// MaxScalars bounds the integers, floats and pointers in one value that is not in memory. Only a vector can
	// come near it, since large structs stay in memory.
	MaxScalars = 256
)

// checkValueSizes refuses a huge value before LLVM's optimiser spends minutes on taking it apart.
func checkValueSizes(m *llvm.Module, positions *llvm.Locator) {
	for _, f := range m.Funcs {
		for in := range f.Instrs() {
			if in.Type.Scalars > MaxScalars {
				panic(diag.Errorf(positions.OfInstr(f, in),
					"this value has %d members, and the limit is %d; use an array", in.Type.Scalars, MaxScalars))
			}
		}
	}
}

// checkInlinedSize refuses a module in which inlining would take too much time and memory.
func checkInlinedSize(m *llvm.Module, positions *llvm.Locator) {
	sizes := map[*llvm.Func]int{}
	var measure func(*llvm.Func) int
	measure = func(f *llvm.Func) int {
		if size, known := sizes[f]; known || f == nil {
			return size
		}
		sizes[f] = 0 // a recursive call stays a call
		size := 0
		for in := range f.Instrs() {
			size += 1 + measure(m.Func(in.CalleeName()))
		}
		if size > maxInlinedSize {
			panic(diag.Errorf(positions.OfFunc(f), "'%s' has more than %d instructions once its calls are inlined, which is the limit",
				demangle.Filter(f.Name), maxInlinedSize))
		}
		sizes[f] = size
		return size
	}
	for _, f := range m.Funcs {
		measure(f)
	}
}

package frontend

import (
	"cmp"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
)

const (
	// maxInlinedSize bounds the instructions of a function, before optimisation, once all of its calls are inlined.
	maxInlinedSize = 5_000_000
	// maxScalars bounds the integers, floats and pointers in one value that is not in memory. Only a vector can
	// come near it, since large structs stay in memory.
	maxScalars = 256
)

// checkValueSizes refuses a huge value before LLVM's optimiser spends minutes on taking it apart.
func checkValueSizes(source *llvm.Module, positions *locator) {
	for _, f := range source.Funcs {
		for in := range f.Instrs() {
			if in.Type.Scalars > maxScalars {
				panic(diag.Errorf(cmp.Or(positions.find(in.Debug), positions.ofFunc(f)),
					"this value has %d members, and the limit is %d; use an array", in.Type.Scalars, maxScalars))
			}
		}
	}
}

// checkInlinedSize refuses a module in which inlining would take too much time and memory.
func checkInlinedSize(source *llvm.Module, positions *locator) {
	funcs := byName(source.Funcs, func(f *llvm.Func) string { return f.Name })
	sizes := map[*llvm.Func]int{}
	var measure func(*llvm.Func) int
	measure = func(f *llvm.Func) int {
		if size, known := sizes[f]; known || f == nil {
			return size
		}
		sizes[f] = 0 // a recursive call stays a call
		size := 0
		for in := range f.Instrs() {
			size++
			if in.Callee != nil && in.Callee.Kind == llvm.Symbol {
				size += measure(funcs[in.Callee.Name])
			}
		}
		if size > maxInlinedSize {
			panic(diag.Errorf(positions.ofFunc(f), "%s has more than %d instructions once its calls are inlined, which is the limit",
				readable(f.Name), maxInlinedSize))
		}
		sizes[f] = size
		return size
	}
	for _, f := range source.Funcs {
		measure(f)
	}
}

// Package sanitize compiles the checks of --sanitize into a module.
//
// In comes a module as imported, whose polling loops have been marked. Out goes per-thread code for the fiber method,
// in which every access first asks the runtime for the address to use:
//
//	%v = load %p : i32    =>    %q = runtime @__gpu2cpu_check_access %site, %p, %base, i64 4, i64 0 : ptr
//	                            %v = load %q : i32
//
// cudart/runtime/sanitize.h describes the calls and the tables that they refer to.
package sanitize

import (
	"slices"

	"gpu2cpu/parallel"
)

// Instrument adds the checks to m, and gives its kernels the fiber method. It reads the source files, for the lines
// that reports quote.
func Instrument(m *parallel.Module) {
	t := newTables(m)
	for _, f := range m.Funcs {
		in := &instrumenter{tables: t, f: f, analysis: parallel.Analyse(m, f, parallel.View{})}
		in.run()
	}
	m.Globals = append(m.Globals, t.data, t.text)
}

// instrumenter adds the checks to one function.
type instrumenter struct {
	*tables
	f        *parallel.Func
	analysis *parallel.Analysis
	roles    map[*parallel.Op]role
}

// The calls by which the frontend hides a private array from LLVM, and marks the end of a loop in the source.
const (
	keepAlive = "__gpu2cpu_rt_keep"
	afterLoop = "__gpu2cpu_rt_after_loop"
)

func (in *instrumenter) run() {
	ops := slices.Collect(in.f.Body.Walk())
	in.roles = findRoles(in.f)
	in.trackShuffles(ops)
	for _, op := range ops {
		switch op.Code {
		case parallel.OpLoad, parallel.OpStore, parallel.OpAtomic, parallel.OpCAS:
			in.checkAccess(op)
		case parallel.OpCopy, parallel.OpFill:
			in.checkCopyOrFill(op)
		case parallel.OpFence:
			check(parallel.Before(op), "fence", nil, parallel.Bool(op.Kind == parallel.SystemScope))
		case parallel.OpRuntime:
			in.checkHeap(op)
		}
	}
	in.declareVariables(ops)
	if in.f.Kernel != nil {
		in.f.Kernel.Method = parallel.Fiber
	}
}

// check calls __gpu2cpu_check_NAME.
func check(b *parallel.Builder, name string, results []parallel.Type, args ...*parallel.Value) *parallel.Op {
	return b.Op(parallel.OpRuntime, parallel.Attrs{Symbol: "__gpu2cpu_check_" + name}, results, args...)
}

var aPointer = []parallel.Type{parallel.Ptr}

func addressOf(b *parallel.Builder, symbol string) *parallel.Value {
	return b.Value(parallel.OpAddr, parallel.Attrs{Symbol: symbol}, parallel.Ptr)
}

// declareVariables tells the runtime, at the top of the function, where its variables are.
func (in *instrumenter) declareVariables(ops []*parallel.Op) {
	top := in.f.Body
	if in.f.Kernel != nil {
		top = in.f.ThreadLoops()[0].Body()
	}
	b := parallel.AtStart(top, in.f.Pos)
	if in.f.Kernel != nil {
		check(b, "enter", nil, in.at(b, in.module))
	}
	privates, declared := int64(0), map[string]bool{}
	for _, op := range ops {
		switch g := in.globals[op.Symbol]; {
		case op.Code == parallel.OpPrivate:
			b.Move(op)
			check(b, "declare", nil, in.at(b, in.privateObject(op)), op.Result())
			privates++
		case op.Code == parallel.OpAddr && g != nil && !hasConstantAddress(g) && !declared[g.Name]:
			check(b, "declare", nil, in.at(b, in.globalObject(g)), addressOf(b, g.Name))
			declared[g.Name] = true
		}
	}
	if in.f.Kernel == nil && privates > 0 {
		check(parallel.Before(top.Terminator()), "leave", nil, parallel.ConstInt(parallel.I32, privates))
	}
}

func (in *instrumenter) checkHeap(op *parallel.Op) {
	b := parallel.Before(op)
	switch op.Symbol {
	case "__gpu2cpu_rt_malloc":
		op.ReplaceWith(check(b, "malloc", aPointer, in.at(b, in.place(op.Pos)), op.Arg(0)).Result())
	case "__gpu2cpu_rt_free":
		check(b, "free", nil, in.at(b, in.place(op.Pos)), op.Arg(0))
		op.Erase()
	case keepAlive, afterLoop:
		op.Erase()
	}
}

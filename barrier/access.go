package barrier

import "gpu2cpu/parallel"

// Access is one way in which an op touches memory.
type Access struct {
	Op      *parallel.Op
	addr    *parallel.Value // nil if it could be anywhere
	Pointer parallel.PointerType
	writes  bool
}

// Accesses returns how op itself touches memory. An op that synchronises, or whose effects are unknown, counts as
// writing everything.
func Accesses(a *parallel.Analysis, op *parallel.Op) []Access {
	through := func(addr *parallel.Value, writes bool) Access {
		return Access{op, addr, a.Of(addr).Pointer(), writes}
	}
	switch effects := op.Effects(); {
	case op.Code == parallel.OpBarrier || !effects.Has(parallel.Reads|parallel.Writes|parallel.Synchronises):
		return nil
	case effects.Has(parallel.Synchronises):
		return []Access{{Op: op, Pointer: parallel.PointerType{Space: parallel.GenericSpace}, writes: true}}
	case op.Code == parallel.OpCopy:
		return []Access{through(op.Addr(), true), through(op.Arg(1), false)}
	default:
		return []Access{through(op.Addr(), effects.Has(parallel.Writes))}
	}
}

// Conflicts reports whether the order of two accesses could matter.
func (x Access) Conflicts(y Access) bool {
	return (x.writes || y.writes) && x.Pointer.MayAlias(y.Pointer)
}

// Written is the memory that some ops may write.
type Written struct {
	types []parallel.PointerType
	seen  map[parallel.PointerType]bool
}

// Add takes in what op and the ops nested in it write.
func (w *Written) Add(a *parallel.Analysis, op *parallel.Op) {
	if w.seen == nil {
		w.seen = map[parallel.PointerType]bool{}
	}
	for inner := range op.Walk() {
		for _, access := range Accesses(a, inner) {
			t := parallel.PointerType{Space: access.Pointer.Space, Origin: access.Pointer.Origin}
			if access.writes && !w.seen[t] {
				w.types, w.seen[t] = append(w.types, t), true
			}
		}
	}
}

// Reaches reports whether any of it may be what a pointer of type p points to. Kernels never write constant memory.
func (w *Written) Reaches(p parallel.PointerType) bool {
	for _, t := range w.types {
		if p.Space != parallel.ConstantSpace && t.MayAlias(p) {
			return true
		}
	}
	return false
}

package emit

import "gpu2cpu/parallel"

// places is a set of kinds of memory that never overlap.
type places uint8

const (
	inGlobal places = 1 << iota // also constant and host memory
	inShared
	inScratch
	inPrivate
	inArguments // a struct that a kernel takes by value
	anywhere    = inGlobal | inShared | inScratch | inPrivate | inArguments
)

// root is what a pointer may have been derived from.
type root struct {
	places   places
	variable string // the shared variable, if it can be only one
}

func (r root) mayBe(p places) bool { return r.places&p != 0 }

// isWorkers reports whether the memory is the block's own, so that under distribute one worker has it to itself.
func (r root) isWorkers() bool { return !r.mayBe(^(inShared | inScratch)) }

// rootOf turns what the analysis knows of a pointer into kinds of memory.
func (f *function) rootOf(v *parallel.Value) root {
	p := f.analysis.Of(v)
	var made *parallel.Op
	if p.Origin != nil {
		made = p.Origin.Def()
	}
	switch {
	case p.Space == parallel.GlobalSpace, p.Space == parallel.ConstantSpace && made != nil:
		return root{places: inGlobal}
	case p.Space == parallel.ConstantSpace && p.Origin != nil:
		return root{places: inArguments}
	case p.Space == parallel.ConstantSpace:
		return root{places: inGlobal | inArguments}
	case p.Space == parallel.SharedSpace && made != nil:
		return root{inShared, made.Symbol}
	case p.Space == parallel.SharedSpace:
		return root{places: inShared}
	case p.Space != parallel.PrivateSpace:
		return root{places: anywhere}
	case made == nil:
		return root{places: inPrivate | inScratch}
	case made.Code == parallel.OpScratch:
		return root{places: inScratch}
	}
	return root{places: inPrivate}
}

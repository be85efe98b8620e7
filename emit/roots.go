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

func (r root) join(other root) root {
	if r.places == 0 || r == other {
		return other
	}
	return root{places: r.places | other.places}
}

// roots holds the root of each pointer in a function.
type roots map[*parallel.Value]root

func (rs roots) of(v *parallel.Value) root {
	if r := rs[v]; r.places != 0 {
		return r
	}
	return root{places: anywhere}
}

// findRoots follows each pointer forward from where it is made. A root can only widen, and only a few times.
func (e *emitter) findRoots(f *parallel.Func) roots {
	rs, flowsTo := roots{}, map[*parallel.Value][]*parallel.Value{}
	var changed []*parallel.Value
	widen := func(v *parallel.Value, r root) {
		if joined := rs[v].join(r); joined != rs[v] {
			rs[v], changed = joined, append(changed, v)
		}
	}
	for i, param := range f.Body.Args() {
		switch {
		case f.Kernel == nil:
			widen(param, root{places: anywhere})
		case isStruct(f.Params[i]):
			widen(param, root{places: inArguments})
		default:
			widen(param, root{places: inGlobal})
		}
	}
	for op := range f.Body.Walk() {
		forwards := forEachFlow(op, func(from, to *parallel.Value) {
			switch {
			case from.Type.Class != parallel.Pointer:
			case !from.IsLiteral():
				flowsTo[from] = append(flowsTo[from], to)
			case from.Bits() != 0 || op.Code == parallel.OpOffset: // an address that was made from a number
				widen(to, root{places: anywhere})
			}
		})
		for _, result := range op.Results() {
			if !forwards && result.Type.Class == parallel.Pointer {
				widen(result, e.rootMadeBy(op, rs))
			}
		}
	}
	for len(changed) > 0 {
		from := changed[len(changed)-1]
		changed = changed[:len(changed)-1]
		for _, to := range flowsTo[from] {
			widen(to, rs[from])
		}
	}
	return rs
}

func (e *emitter) rootMadeBy(op *parallel.Op, rs roots) root {
	switch op.Code {
	case parallel.OpPrivate:
		return root{places: inPrivate}
	case parallel.OpScratch:
		return root{places: inScratch}
	case parallel.OpAddr:
		if g := e.globals[op.Symbol]; g != nil && g.Space == parallel.SharedSpace {
			return root{inShared, g.Name}
		}
		return root{places: inGlobal}
	case parallel.OpLoad:
		base := op.Addr()
		if offset := base.DefinedBy(parallel.OpOffset); offset != nil {
			base = offset.Arg(0)
		}
		if base.Def() == nil && rs[base].places == inArguments { // the host has no other pointers to pass
			return root{places: inGlobal}
		}
	}
	return root{places: anywhere}
}

// forEachFlow visits each pair of values of which the second may be, or be computed from, the first. It reports
// whether that accounts for op's results.
func forEachFlow(op *parallel.Op, visit func(from, to *parallel.Value)) bool {
	pairs := func(from, to []*parallel.Value) {
		for i := range from {
			visit(from[i], to[i])
		}
	}
	switch op.Code {
	case parallel.OpOffset, parallel.OpSelect, parallel.OpSplat, parallel.OpExtract, parallel.OpInsert,
		parallel.OpShuffle, parallel.OpPermute:
		for _, arg := range op.Args() {
			visit(arg, op.Result())
		}
	case parallel.OpIf:
		pairs(op.Then().Yielded(), op.Results())
		pairs(op.Else().Yielded(), op.Results())
	case parallel.OpFor, parallel.OpWhile:
		regions := op.Regions()
		pairs(op.Inits(), op.Carried())
		pairs(op.Body().Yielded(), op.Results())
		pairs(regions[len(regions)-1].Yielded(), op.Carried())
		if op.Code == parallel.OpFor {
			pairs(op.Inits(), op.Results())
		} else if len(regions) == 2 {
			pairs(op.Body().Yielded(), regions[1].Args())
		}
	default:
		return false
	}
	return true
}

package sanitize

import (
	"slices"

	"gpu2cpu/parallel"
)

// These mirror Action, Strength and SiteFlags.
const (
	reads = iota
	writes
	updates
)

const (
	plain = iota
	volatile
	atomic
)

const (
	acquires = 1 << iota
	mayBeUndefined
	oncePerPhase
)

// role is the part that an access plays in its function.
type role struct{ strength, flags byte }

// cell is equal for accesses that are evidently to one address.
type cell struct {
	base   *parallel.Value
	symbol string
	offset int64
}

func cellOf(access *parallel.Op) cell {
	base, offset := peelOffsets(access.Addr())
	if offset < 0 {
		return cell{base: access.Addr()}
	}
	if variable := base.DefinedBy(parallel.OpAddr); variable != nil {
		return cell{symbol: variable.Symbol, offset: offset}
	}
	return cell{base: base, offset: offset}
}

// roleFinder goes through a function in program order.
type roleFinder struct {
	roles map[*parallel.Op]role
	waits map[*parallel.Op]bool // the ops that are or hold a barrier, a warp op or a call
	// peeks holds the plain loads since the last barrier, by their address.
	peeks map[cell][]*parallel.Op
}

func findRoles(f *parallel.Func) map[*parallel.Op]role {
	finder := roleFinder{map[*parallel.Op]role{}, map[*parallel.Op]bool{}, map[cell][]*parallel.Op{}}
	for op := range f.Body.Walk() {
		if mayWait(op) {
			for outer := op; outer != nil && !finder.waits[outer]; outer = outer.Outer() {
				finder.waits[outer] = true
			}
		}
	}
	finder.region(f.Body, f.Kernel != nil && len(finder.waits) > 0, false)
	return finder.roles
}

func mayWait(op *parallel.Op) bool {
	return slices.Contains([]parallel.Opcode{parallel.OpBarrier, parallel.OpWarp, parallel.OpCall, parallel.OpCallIndirect}, op.Code)
}

func (f roleFinder) region(r *parallel.Region, once, polling bool) {
	for op := range r.Ops() {
		for _, inner := range op.Regions() {
			f.region(inner, once && (!op.IsLoop() || !f.waits[op]), polling || op.Flags.Has(parallel.Polls))
		}
		role := f.roleOf(op, polling)
		if once {
			role.flags |= oncePerPhase
		}
		if op.Effects().Has(parallel.Reads | parallel.Writes) {
			f.roles[op] = role
		}
	}
}

func (f roleFinder) roleOf(op *parallel.Op, polling bool) role {
	var r role
	switch {
	case op.Code == parallel.OpBarrier:
		clear(f.peeks)
	case op.Code == parallel.OpAtomic || op.Code == parallel.OpCAS:
		r.strength = atomic
		f.excusePeeks(op)
	case op.Code == parallel.OpLoad && op.Flags.Has(parallel.Volatile) && polling:
		r.strength = atomic
	case op.Flags.Has(parallel.Volatile):
		r.strength = volatile
	case op.Code == parallel.OpLoad:
		f.peeks[cellOf(op)] = append(f.peeks[cellOf(op)], op)
	}
	if r.strength != plain && op.IsUsed() {
		r.flags |= acquires
	}
	if op.Code == parallel.OpLoad && setsBitField(op) {
		r.flags |= mayBeUndefined
	}
	return r
}

// excusePeeks treats as atomic the plain loads that seed a compare-and-swap, or that ask whether an atomic is worth
// its cost. A stale value does those no harm.
func (f roleFinder) excusePeeks(update *parallel.Op) {
	if update.Code == parallel.OpAtomic && slices.Contains([]parallel.Kind{parallel.Add, parallel.FAdd, parallel.Inc, parallel.Dec}, update.Kind) {
		return
	}
	for _, load := range f.peeks[cellOf(update)] {
		f.roles[load] = role{atomic, f.roles[load].flags}
	}
	delete(f.peeks, cellOf(update))
}

// setsBitField reports whether a load only has some bits replaced and is then stored back.
func setsBitField(load *parallel.Op) bool {
	v, masked := load.Result(), false
	for len(v.Uses()) == 1 {
		switch user := v.Uses()[0].Op; {
		case user.Code == parallel.OpStore:
			return masked && cellOf(user) == cellOf(load)
		case (user.Code == parallel.OpAnd || user.Code == parallel.OpOr) && user.Arg(1).IsConst():
			v, masked = user.Result(), true
		case masked && (user.Code == parallel.OpOr || user.Code == parallel.OpAdd):
			v = user.Result()
		default:
			return false
		}
	}
	return false
}

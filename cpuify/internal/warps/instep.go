package warps

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// Exchanges returns the accesses, among some ops that no barrier divides, by which a lane may read what another lane
// of its warp writes to the same variable or pointer argument. Published code does that with no sync, counting on
// the warp to run in step. It errs towards too many. The analysis may compare any number of lanes above 1.
func Exchanges(a *parallel.Analysis, k *parallel.Kernel, ops []*parallel.Op) []*parallel.Op {
	var order []object
	byObject := map[object][]access{}
	for _, top := range ops {
		for op := range top.Walk() {
			for _, x := range accessesOf(op, top) {
				if o, ok := objectOf(a, x.addr); ok {
					if byObject[o] == nil {
						order = append(order, o)
					}
					byObject[o] = append(byObject[o], x)
				}
			}
		}
	}
	var exchanges []*parallel.Op
	for _, o := range order {
		accesses := byObject[o]
		for _, vague := range []object{{space: o.space}, {space: parallel.GenericSpace}} {
			if vague != o {
				accesses = slices.Concat(accesses, byObject[vague])
			}
		}
		if orderMatters(o, accesses) && !ownRecords(a, k, accesses) {
			for _, x := range accesses {
				exchanges = append(exchanges, x.op)
			}
		}
	}
	return exchanges
}

type access struct {
	op            *parallel.Op
	addr          *parallel.Value
	reads, writes bool
	loops         []*parallel.Op // around it
}

func accessesOf(op, top *parallel.Op) []access {
	x := access{op: op, reads: op.Effects().Has(parallel.Reads), writes: op.Effects().Has(parallel.Writes)}
	if !x.reads && !x.writes || op.Effects().Has(parallel.Controls) {
		return nil
	}
	for outer := op; outer != top.Outer(); outer = outer.Outer() {
		if outer.IsLoop() {
			x.loops = append(x.loops, outer)
		}
	}
	if x.addr = op.Addr(); op.Code == parallel.OpCopy {
		return []access{{op, op.Arg(1), true, false, x.loops}, {op, op.Addr(), false, true, x.loops}}
	}
	return []access{x}
}

// object names a variable, a pointer argument, or a pointer in one of those. With only a space, it may be any there.
type object struct {
	space     parallel.Space
	symbol    string
	parameter *parallel.Value
	loaded    bool // it is the pointer at this offset
	offset    int64
}

// objectOf returns what an address is in, unless lanes cannot exchange anything through that.
func objectOf(a *parallel.Analysis, addr *parallel.Value) (object, bool) {
	p := a.Of(addr)
	o := object{space: p.Space}
	switch {
	case p.Space == parallel.PrivateSpace || p.Space == parallel.ConstantSpace:
		return o, false
	case p.Origin != nil:
		return named(o, p.Origin), true
	}
	for addr.DefinedBy(parallel.OpOffset) != nil {
		addr = addr.Def().Arg(0)
	}
	if load := addr.DefinedBy(parallel.OpLoad); load != nil {
		if holder := a.Of(load.Addr()); holder.Origin != nil && holder.Space != parallel.PrivateSpace && holder.Space != parallel.SharedSpace {
			_, offset := rewrite.StrippedOffset(load.Addr())
			return named(object{space: parallel.GlobalSpace, loaded: true, offset: offset}, holder.Origin), true
		}
	}
	return o, true
}

func named(o object, origin *parallel.Value) object {
	if variable := origin.DefinedBy(parallel.OpAddr); variable != nil {
		o.symbol = variable.Symbol
	} else {
		o.parameter = origin
	}
	return o
}

// orderMatters reports whether some of the accesses write what others read, or overwrite each other in shared memory.
// Atomics among themselves come in any order.
func orderMatters(o object, accesses []access) bool {
	var reads, writes, atomics int
	for _, x := range accesses {
		switch {
		case x.reads && x.writes:
			atomics++
		case x.writes:
			writes++
		default:
			reads++
		}
	}
	return writes > 0 && reads+atomics > 0 || reads > 0 && atomics > 0 || writes > 1 && o.space == parallel.SharedSpace
}

// ownRecords reports whether each lane keeps to its own element of an array.
func ownRecords(a *parallel.Analysis, k *parallel.Kernel, accesses []access) bool {
	base, first := rewrite.StrippedOffset(accesses[0].addr)
	end := first
	for _, x := range accesses {
		other, offset := rewrite.StrippedOffset(x.addr)
		if other != base || x.op.Code == parallel.OpCopy || x.op.Code == parallel.OpFill ||
			slices.ContainsFunc(x.loops, func(loop *parallel.Op) bool { return !leavesWarp(a, loop, base) }) {
			return false
		}
		first, end = min(first, offset), max(end, offset+x.op.AccessType().ElemSize())
	}
	layout := a.Of(base).Layout
	rowsShare := k.Block[1] > 1 && !StayInRows(k, parallel.WarpSize) && a.Of(base).Varies&parallel.AlongY == 0
	return !layout.IsDynamic && end-first <= max(layout.Stride, -layout.Stride) && !rowsShare
}

// leavesWarp reports whether an address is the same on each trip of a loop, or moves by whole rows of the block, as
// in a grid-stride loop. No lane then comes to where another was.
func leavesWarp(a *parallel.Analysis, loop *parallel.Op, addr *parallel.Value) bool {
	if !loop.Defines(addr) {
		return true
	}
	return slices.ContainsFunc(loop.Carried(), func(counter *parallel.Value) bool {
		add := loop.Body().Yielded()[slices.Index(loop.Carried(), counter)].DefinedBy(parallel.OpAdd)
		if add == nil || !slices.Contains(add.Args(), counter) {
			return false
		}
		step := add.Arg(1 - slices.Index(add.Args(), counter))
		bytes, linear := rewrite.StepOf(addr, func(v *parallel.Value) bool { return v == counter }, loop)
		return linear && bytes == a.Of(addr).Layout.Stride && isWholeRows(step, 4)
	})
}

// isWholeRows reports whether v is a multiple of the lanes that a warp has in one row of the block.
func isWholeRows(v *parallel.Value, depth int) bool {
	op := v.Def()
	switch {
	case op == nil || depth == 0:
		return v.IsConst() && v.Bits()%parallel.WarpSize == 0
	case op.Code == parallel.OpMul:
		return isWholeRows(op.Arg(0), depth-1) || isWholeRows(op.Arg(1), depth-1)
	case op.Code == parallel.OpShl || op.Code == parallel.OpZExt || op.Code == parallel.OpSExt:
		return isWholeRows(op.Arg(0), depth-1)
	}
	return op.Code == parallel.OpBlockDim && op.Kind == parallel.X
}

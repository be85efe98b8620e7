package barrier

import (
	"math/bits"
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Agree reports whether the lanes that a mask names have that same mask, when they compute it together.
func (c *Convergence) Agree(mask *parallel.Value) bool {
	op := mask.Def()
	switch {
	case mask.IsConst() || c.view(parallel.WarpSize).Of(mask).Layout.IsUniform():
		return true
	case c.table(mask) != nil:
		masks := c.table(mask)
		return namedLanesHave(masks, masks)
	case op == nil:
		return false
	case op.Code == parallel.OpSelect:
		return isSplitBy(op.Cond(), op.Arg(1), op.Arg(2)) && c.Agree(op.Arg(1).Def().Arg(0))
	}
	return op.Code == parallel.OpWarp && op.Kind == parallel.Match
}

// isSplitBy reports whether two masks are the lanes of one group in which cond holds, and those in which it does not.
func isSplitBy(cond, ayes, noes *parallel.Value) bool {
	return votedFor(ayes, cond, true) && votedFor(noes, cond, false) && ayes.Def().Arg(0).Same(noes.Def().Arg(0))
}

// votedFor reports whether a mask is a ballot in which only lanes with that value of cond said yes.
func votedFor(mask, cond *parallel.Value, truth bool) bool {
	op := mask.DefinedBy(parallel.OpWarp)
	if op == nil || op.Kind != parallel.Ballot {
		return false
	}
	known := parallel.Mapping{}
	facts.Assume(op.Arg(1), true, known)
	if not := cond.DefinedBy(parallel.OpXor); not != nil && not.Arg(1).IsInt(-1) {
		cond, truth = not.Arg(0), !truth
	}
	if vote, test := op.Arg(1).DefinedBy(parallel.OpICmp), cond.DefinedBy(parallel.OpICmp); vote != nil && test != nil &&
		vote.Kind == test.Kind.Negated() && slices.EqualFunc(vote.Args(), test.Args(), (*parallel.Value).Same) {
		return !truth
	}
	return known.Get(cond).Same(parallel.Bool(truth))
}

// admits reports whether a lane is in r only with all the lanes that its mask names, of those that came to r's owner.
func (c *Convergence) admits(r *parallel.Region, mask *parallel.Value) bool {
	owner := r.Owner()
	if c.view(parallel.WarpSize).Control(owner).Layout.IsUniform() || namesThoseIn(r, mask) {
		return true
	}
	masks := c.table(mask)
	if masks == nil {
		return false
	}
	if c.view(span(masks)).Control(owner).Layout.IsUniform() {
		return true
	}
	if owner.Code != parallel.OpIf || c.table(owner.Cond()) == nil {
		return false
	}
	taken, inside := c.table(owner.Cond()), slices.Clone(masks)
	for thread := range inside {
		if (taken[thread] != 0) != (r == owner.Then()) {
			inside[thread] = 0
		}
	}
	return namedLanesHave(inside, taken)
}

// namesThoseIn reports whether a mask comes from asking which lanes are in r, or which are about to enter it.
func namesThoseIn(r *parallel.Region, mask *parallel.Value) bool {
	op, owner := mask.Def(), r.Owner()
	switch {
	case op == nil:
		return false
	case op.Code == parallel.OpAnd:
		return namesThoseIn(r, op.Arg(0)) || namesThoseIn(r, op.Arg(1))
	case op.Code == parallel.OpSelect:
		return namesThoseIn(r, op.Arg(1)) && namesThoseIn(r, op.Arg(2))
	case op.Code != parallel.OpWarp:
		return false
	case owner.Contains(op):
		return op.Kind == parallel.Active || op.Kind == parallel.Ballot || op.Kind == parallel.Match
	}
	return owner.Code == parallel.OpIf && votedFor(mask, owner.Cond(), r == owner.Then())
}

// namedLanesHave reports whether each thread has the same value as all the lanes that its mask names.
func namedLanesHave(masks, values []uint32) bool {
	for thread, mask := range masks {
		for first := thread - thread%parallel.WarpSize; mask != 0; mask &= mask - 1 {
			if other := first + bits.TrailingZeros32(mask); other < len(values) && values[other] != values[thread] {
				return false
			}
		}
	}
	return true
}

// span returns the size of the smallest aligned groups of lanes that no thread's mask reaches out of.
func span(masks []uint32) int {
	differing := 0
	for thread, mask := range masks {
		if lane := thread % parallel.WarpSize; mask != 0 {
			differing |= (lane ^ bits.TrailingZeros32(mask)) | (lane ^ (bits.Len32(mask) - 1))
		}
	}
	return 1 << bits.Len(uint(differing))
}

// table returns the value that each thread has, by its id, if that follows from its indices alone; or nil.
func (c *Convergence) table(v *parallel.Value) []uint32 {
	if _, done := c.tables[v]; !done {
		c.tables[v] = tabulate(c.f.Kernel, v)
	}
	return c.tables[v]
}

func tabulate(k *parallel.Kernel, v *parallel.Value) []uint32 {
	const mostOps = 32
	ops, ok := facts.SliceOf(v, mostOps, func(*parallel.Value) bool { return false }, (*parallel.Op).IsPure)
	if !ok || v.IsUndef() {
		return nil
	}
	shape := k.Block
	if shape == [3]int{} {
		// Rows of whole warps share their lanes with the longest row, but not their thread ids.
		shape = [3]int{parallel.MaxBlockThreads, 1, 1}
		usesID := slices.ContainsFunc(ops, func(op *parallel.Op) bool { return op.Code == parallel.OpThreadID })
		if slices.ContainsFunc(ops, func(op *parallel.Op) bool {
			return op.Code == parallel.OpThreadIdx && (usesID || op.Kind != parallel.X || !StayInRows(k, parallel.WarpSize))
		}) {
			return nil
		}
	}
	values, known := make([]uint32, shape[0]*shape[1]*shape[2]), parallel.Mapping{}
	for id := range values {
		index := [3]int{id % shape[0], id / shape[0] % shape[1], id / shape[0] / shape[1]}
		for _, op := range ops {
			var result *parallel.Value
			switch op.Code {
			case parallel.OpThreadID:
				result = parallel.ConstInt(parallel.I32, int64(id))
			case parallel.OpThreadIdx:
				result = parallel.ConstInt(parallel.I32, int64(index[op.Kind.Axis()]))
			default:
				result = parallel.Fold(op, known.GetAll(op.Args()))
			}
			if result == nil || !result.IsConst() {
				return nil
			}
			known[op.Result()] = result
		}
		values[id] = uint32(known.Get(v).Bits())
	}
	return values
}

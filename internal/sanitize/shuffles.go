package sanitize

import (
	"cmp"

	"gpu2cpu/parallel"
)

// trackShuffles reports the use of a value that a shuffle took from an inactive lane. Reading one and throwing it away
// is valid, and common at the end of a partial warp. So each result gets a shadow, the shuffle's place or null, which
// follows it through pure ops and is checked where it meets any other.
func (in *instrumenter) trackShuffles(ops []*parallel.Op) {
	null := parallel.ConstInt(parallel.Ptr, 0)
	shadows := map[*parallel.Value]*parallel.Value{}
	for _, op := range ops {
		b := parallel.Before(op)
		var shadow *parallel.Value
		add := func(other *parallel.Value) {
			if shadow != nil && other != nil {
				shadow = b.Select(b.ICmp(parallel.NE, shadow, null), shadow, other)
			} else if other != nil {
				shadow = other
			}
		}
		operands := op.Args()
		if op.Code == parallel.OpSelect {
			operands = operands[:1]
			if x, y := shadows[op.Arg(1)], shadows[op.Arg(2)]; x != nil || y != nil {
				add(b.Select(op.Cond(), cmp.Or(x, null), cmp.Or(y, null)))
			}
		}
		for _, operand := range operands {
			add(shadows[operand])
		}
		if shadow != nil && op.IsPure() {
			shadows[op.Result()] = shadow
		} else if shadow != nil {
			check(b, "use", nil, shadow)
		}
		if op.Code == parallel.OpWarp && op.Kind == parallel.Shuffle {
			after := parallel.After(op)
			shadows[op.Result()] = check(after, "shuffle", aPointer, in.at(after, in.place(op.Pos))).Result()
		}
	}
}

package facts

import "gpu2cpu/parallel"

// interval bounds a value, read as signed, by two constants of the launch. Both ends are included, and a nil end is
// open. The bounds hold only if valid is nil or true. A pointer counts as an i64.
type interval struct {
	lo, hi, valid *parallel.Value
}

func exactly(v *parallel.Value) interval { return interval{lo: v, hi: v} }

func (r interval) bounded() bool { return r.lo != nil && r.hi != nil }

func (r interval) isExact() bool { return r.lo != nil && r.lo == r.hi }

// arithmetic creates the code that computes with intervals.
type arithmetic struct {
	b *parallel.Builder
}

// corners applies an op that is monotonic in each operand. The result is valid only if the op cannot wrap.
func (a arithmetic) corners(code parallel.Opcode, x, y interval) interval {
	if !x.bounded() || !y.bounded() {
		return interval{}
	}
	t := x.lo.Type
	wide := parallel.I64
	if t.Bits > 32 && code != parallel.OpSDiv && code != parallel.OpAShr { // which only shrink
		wide = parallel.Int(128)
	}
	at := func(x, y *parallel.Value) *parallel.Value {
		return a.b.Binary(code, a.b.Convert(parallel.OpSExt, x, wide), a.b.Convert(parallel.OpSExt, y, wide))
	}
	var r interval
	switch factor, constant := y.lo.Int(); {
	case code == parallel.OpAdd, code == parallel.OpMul && y.isExact() && constant && factor >= 0:
		r = interval{lo: at(x.lo, y.lo), hi: at(x.hi, y.hi)}
	case code == parallel.OpSub:
		r = interval{lo: at(x.lo, y.hi), hi: at(x.hi, y.lo)}
	default:
		r = a.hull(a.hull(exactly(at(x.lo, y.lo)), exactly(at(x.lo, y.hi))), a.hull(exactly(at(x.hi, y.lo)), exactly(at(x.hi, y.hi))))
	}
	r.valid = all(a.b, x.valid, y.valid)
	return a.narrow(r, t)
}

// narrow truncates an interval. The result is valid only if both ends fit.
func (a arithmetic) narrow(r interval, t parallel.Type) interval {
	if !r.bounded() {
		return interval{}
	}
	end := func(v *parallel.Value) *parallel.Value {
		short := a.b.Convert(parallel.OpTrunc, v, t)
		r.valid = all(a.b, r.valid, a.b.ICmp(parallel.EQ, a.b.Convert(parallel.OpSExt, short, v.Type), v))
		return short
	}
	lo, hi := end(r.lo), end(r.hi)
	return interval{lo, hi, r.valid}
}

// atLeast makes an interval valid only if it starts at n or above.
func (a arithmetic) atLeast(r interval, n int64) interval {
	if !r.bounded() {
		return interval{}
	}
	r.valid = all(a.b, r.valid, a.b.ICmp(parallel.SGE, r.lo, parallel.ConstInt(r.lo.Type, n)))
	return r
}

// below returns the numbers from 0 up to, but not including, an unsigned limit.
func (a arithmetic) below(limit interval) interval {
	if limit = a.upTo(limit); !limit.bounded() {
		return interval{}
	}
	limit.hi = a.b.Binary(parallel.OpSub, limit.hi, parallel.ConstInt(limit.hi.Type, 1))
	return limit
}

// upTo returns the numbers from 0 up to an unsigned limit.
func (a arithmetic) upTo(limit interval) interval {
	if limit = a.atLeast(limit, 0); limit.bounded() {
		limit.lo = parallel.ConstInt(limit.lo.Type, 0)
	}
	return limit
}

// hull covers both intervals.
func (a arithmetic) hull(x, y interval) interval {
	return interval{a.both(parallel.OpSMin, x.lo, y.lo), a.both(parallel.OpSMax, x.hi, y.hi), all(a.b, x.valid, y.valid)}
}

// meet covers what is in both intervals.
func (a arithmetic) meet(x, y interval) interval {
	return interval{a.either(parallel.OpSMax, x.lo, y.lo), a.either(parallel.OpSMin, x.hi, y.hi), all(a.b, x.valid, y.valid)}
}

// both combines two ends into one that is open if either is.
func (a arithmetic) both(code parallel.Opcode, x, y *parallel.Value) *parallel.Value {
	if x == nil || y == nil {
		return nil
	}
	return a.b.Binary(code, x, y)
}

// either combines two ends into one that is open only if both are.
func (a arithmetic) either(code parallel.Opcode, x, y *parallel.Value) *parallel.Value {
	switch {
	case x == nil:
		return y
	case y == nil:
		return x
	}
	return a.b.Binary(code, x, y)
}

// satisfying returns the numbers that may compare so with one in the interval y.
func (a arithmetic) satisfying(predicate parallel.Kind, y interval) interval {
	if !y.bounded() {
		return interval{}
	}
	// These wrap only where no number compares so, and then any interval is right.
	one := parallel.ConstInt(y.lo.Type, 1)
	switch predicate {
	case parallel.EQ:
		return y
	case parallel.SLT:
		return interval{nil, a.b.Binary(parallel.OpSub, y.hi, one), y.valid}
	case parallel.SLE:
		return interval{nil, y.hi, y.valid}
	case parallel.SGT:
		return interval{a.b.Binary(parallel.OpAdd, y.lo, one), nil, y.valid}
	case parallel.SGE:
		return interval{y.lo, nil, y.valid}
	case parallel.ULT:
		return a.below(y)
	case parallel.ULE:
		return a.upTo(y)
	}
	return interval{}
}

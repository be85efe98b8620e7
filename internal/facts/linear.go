package facts

import "gpu2cpu/parallel"

// Linear is a sum of values times constants. It stands for an integer or address wherever no step on the way to that
// wraps, which for an address means wherever it is in bounds.
type Linear struct {
	Constant int64
	Thread   [3]int64 // the factor of each of the thread's indices
	Terms    map[*parallel.Value]int64
}

// LinearOf takes v apart. It errs by leaving whole a term that is itself a sum.
func LinearOf(v *parallel.Value) Linear {
	const largestFactor = 1 << 31
	l, budget := Linear{Terms: map[*parallel.Value]int64{}}, 64
	var add func(v *parallel.Value, factor int64)
	add = func(v *parallel.Value, factor int64) {
		op := v.Def()
		n, constant := v.Int()
		switch budget--; {
		case constant && max(n, -n) < largestFactor:
			l.Constant += factor * n
		case op != nil && op.Code == parallel.OpThreadIdx:
			l.Thread[op.Kind.Axis()] += factor
		case op == nil || budget < 0 || !isLinear(op, largestFactor/max(factor, -factor, 1)):
			l.Terms[v] += factor
		default:
			for slot, arg := range op.Args() {
				if part, _ := op.LinearFactor(slot); slot == 0 || op.Code != parallel.OpMul && op.Code != parallel.OpShl {
					add(arg, factor*part)
				}
			}
		}
	}
	add(v, 1)
	return l
}

func isLinear(op *parallel.Op, largestFactor int64) bool {
	for slot, arg := range op.Args() {
		if factor, linear := op.LinearFactor(slot); !linear || arg.Type.Bits < 32 || max(factor, -factor) > largestFactor {
			return false
		}
	}
	return len(op.Args()) > 0
}

// Minus subtracts one sum from another, and leaves out the terms that cancel.
func (l Linear) Minus(m Linear) Linear {
	difference := Linear{Constant: l.Constant - m.Constant, Terms: map[*parallel.Value]int64{}}
	for axis := range l.Thread {
		difference.Thread[axis] = l.Thread[axis] - m.Thread[axis]
	}
	for _, terms := range []map[*parallel.Value]int64{l.Terms, m.Terms} {
		for v := range terms {
			if factor := l.Terms[v] - m.Terms[v]; factor != 0 {
				difference.Terms[v] = factor
			}
		}
	}
	return difference
}

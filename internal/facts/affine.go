package facts

import "gpu2cpu/parallel"

// Affine is a sum of values times constants. It stands for an integer or address wherever no step on the way to that
// wraps, which for an address means wherever it is in bounds, and always in its low 32 bits.
type Affine struct {
	Constant int64
	Thread   [3]int64 // the factor of each of the thread's indices
	Terms    map[*parallel.Value]int64
}

// AffineOf takes v apart. It errs by leaving whole a term that is itself a sum.
func AffineOf(v *parallel.Value) Affine {
	form := Affine{Terms: map[*parallel.Value]int64{}}
	for _, t := range TermsOf(v) {
		if n, constant := t.Value.Int(); constant {
			form.Constant += t.Factor * n
		} else if index := t.Value.DefinedBy(parallel.OpThreadIdx); index != nil {
			form.Thread[index.Kind.Axis()] += t.Factor
		} else {
			form.Terms[t.Value] += t.Factor
		}
	}
	return form
}

// Term is a value times a constant.
type Term struct {
	Value  *parallel.Value
	Factor int64
}

// TermsOf is AffineOf with the terms in the order of the text. A value may come more than once.
func TermsOf(v *parallel.Value) (terms []Term) {
	for _, t := range termsOf(v, func(*parallel.Value) bool { return false }) {
		terms = append(terms, Term{t.value, t.factor})
	}
	return terms
}

// Minus subtracts one sum from another, and leaves out the terms that cancel.
func (x Affine) Minus(y Affine) Affine {
	difference := Affine{Constant: x.Constant - y.Constant, Terms: map[*parallel.Value]int64{}}
	for axis := range x.Thread {
		difference.Thread[axis] = x.Thread[axis] - y.Thread[axis]
	}
	for _, terms := range []map[*parallel.Value]int64{x.Terms, y.Terms} {
		for v := range terms {
			if factor := x.Terms[v] - y.Terms[v]; factor != 0 {
				difference.Terms[v] = factor
			}
		}
	}
	return difference
}

// Step is how much a value grows when a counter grows by one.
type Step struct {
	Size int64
	// NoWrap says that this holds through every extension on the way, and not just in the low 32 bits.
	NoWrap bool
}

// StepOf returns v's step, if that is a constant and nothing else in v changes from one trip of a loop to the next.
// It errs by not knowing.
func StepOf(v *parallel.Value, loop *parallel.Op, isCounter func(*parallel.Value) bool) (step Step, known bool) {
	varies := func(x *parallel.Value) bool {
		return isCounter(x) || loop.IsThreadLoop() && x.DefinedBy(parallel.OpThreadID) != nil
	}
	step.NoWrap = true
	for _, t := range termsOf(v, func(x *parallel.Value) bool { return isCounter(x) || !loop.Defines(x) }) {
		if isCounter(t.value) {
			step.Size += t.factor
			step.NoWrap = step.NoWrap && t.noWrap && countsWithin(t.value, loop, t.promise)
		} else if !isPureIn(t.value, loop, varies) {
			return Step{}, false
		}
	}
	return step, true
}

// CounterStepOf is StepOf for one counter.
func CounterStepOf(v *parallel.Value, loop *parallel.Op, counter *parallel.Value) (Step, bool) {
	return StepOf(v, loop, func(x *parallel.Value) bool { return x == counter })
}

// countsWithin reports whether a counter keeps a promise. That of a for does not wrap as a signed number, nor as an
// unsigned one if it starts at zero.
func countsWithin(counter *parallel.Value, loop *parallel.Op, promise parallel.Flags) bool {
	if op := counter.Def(); op != nil {
		return promise == 0 || op.Flags.Has(promise)
	}
	return promise == 0 || loop.Code == parallel.OpFor && counter == loop.Counter() && (promise == parallel.NSW || loop.Lower().IsInt(0))
}

// Unextended returns the value that v is a sext or zext of, or else v.
func Unextended(v *parallel.Value) *parallel.Value {
	if op := v.Def(); op != nil && (op.Code == parallel.OpSExt || op.Code == parallel.OpZExt) {
		return op.Arg(0)
	}
	return v
}

// PromiseFor returns the flag that lets a sext or zext distribute over an op's operands.
func PromiseFor(extension parallel.Opcode) parallel.Flags {
	if extension == parallel.OpSExt {
		return parallel.NSW
	}
	return parallel.NUW
}

// term is one occurrence of a value in a sum.
type term struct {
	value   *parallel.Value
	factor  int64
	promise parallel.Flags // what the extension around it needs, if there is one
	noWrap  bool           // whether all the ops under that extension make the promise
}

// termsOf expands sums, constant multiples and extensions of at least 32 bits, as far as the values that are leaves.
func termsOf(v *parallel.Value, isLeaf func(*parallel.Value) bool) []term {
	const largestFactor = 1 << 31
	var terms []term
	budget := 64
	var expand func(t term)
	expand = func(t term) {
		op := t.value.Def()
		if budget--; op == nil || budget < 0 || isLeaf(t.value) || !isLinear(op, largestFactor/max(t.factor, -t.factor, 1)) {
			terms = append(terms, t)
			return
		}
		if op.Code == parallel.OpSExt || op.Code == parallel.OpZExt {
			t.promise, t.noWrap = PromiseFor(op.Code), t.noWrap && t.promise == 0
		} else if t.promise != 0 && !op.Flags.Has(t.promise) {
			t.noWrap = false
		}
		for slot, arg := range op.Args() {
			if factor, _ := op.LinearFactor(slot); slot == 0 || op.Code != parallel.OpMul && op.Code != parallel.OpShl {
				expand(term{arg, t.factor * factor, t.promise, t.noWrap})
			}
		}
	}
	expand(term{value: v, factor: 1, noWrap: true})
	return terms
}

func isLinear(op *parallel.Op, largestFactor int64) bool {
	for slot, arg := range op.Args() {
		if factor, linear := op.LinearFactor(slot); !linear || arg.Type.Bits < 32 || max(factor, -factor) > largestFactor {
			return false
		}
	}
	return len(op.Args()) > 0
}

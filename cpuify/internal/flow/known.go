// Package flow follows one thread through a kernel, using the conditions that it is known to have met to rule out
// paths. It errs towards more paths than there are.
package flow

import "gpu2cpu/parallel"

// Assume adds to known that cond has the given value, and what that says of its operands.
func Assume(cond *parallel.Value, truth bool, known parallel.Mapping) {
	if cond.IsLiteral() || known[cond] != nil {
		return
	}
	known[cond] = parallel.Bool(truth)
	switch op := cond.Def(); {
	case op == nil:
	case op.Code == parallel.OpXor && op.Arg(1).IsInt(-1):
		Assume(op.Arg(0), !truth, known)
	case op.Code == parallel.OpAnd && truth, op.Code == parallel.OpOr && !truth:
		Assume(op.Arg(0), truth, known)
		Assume(op.Arg(1), truth, known)
	}
}

// Propagate adds to known the values that follow from it, on every path through r.
func Propagate(r *parallel.Region, known parallel.Mapping) {
	for op := range r.Ops() {
		fold(op, known)
		if op.Code == parallel.OpIf {
			Propagate(op.Then(), known)
			Propagate(op.Else(), known)
			cond := known.Get(op.Cond())
			join(op, !cond.IsInt(0), !cond.IsInt(-1), known)
		}
	}
}

func fold(op *parallel.Op, known parallel.Mapping) {
	if !op.IsPure() {
		return
	}
	if folded := parallel.Fold(op, known.GetAll(op.Args())); folded != nil {
		known[op.Result()] = folded
	}
}

// join adds what is known of an if's results, given which of its arms a thread may come out of.
func join(op *parallel.Op, fromThen, fromElse bool, known parallel.Mapping) {
	for i, result := range op.Results() {
		x, y := known.Get(op.Then().Yielded()[i]), known.Get(op.Else().Yielded()[i])
		if !fromThen {
			known[result] = y
		} else if !fromElse || x.Same(y) {
			known[result] = x
		}
	}
}

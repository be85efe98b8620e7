// Package facts answers questions about the values of a kernel, for any pass: what a condition implies, how a loop
// counts, and which bytes an access may touch in a launch. Each query says which way it errs.
package facts

import "gpu2cpu/parallel"

// Comparison says that a predicate holds between two integers or pointers.
type Comparison struct {
	Predicate parallel.Kind
	X, Y      *parallel.Value
}

// Conjuncts returns comparisons that hold when cond has the given value, each one both ways round.
// It errs by leaving some out.
func Conjuncts(cond *parallel.Value, truth bool) []Comparison {
	var found []Comparison
	budget := 64 // the conditions of a kernel may share parts, and so make a huge tree
	var visit func(cond *parallel.Value, truth bool)
	visit = func(cond *parallel.Value, truth bool) {
		op := cond.Def()
		switch budget--; {
		case op == nil || budget < 0:
		case op.Code == parallel.OpXor && op.Arg(1).IsInt(-1):
			visit(op.Arg(0), !truth)
		case op.Code == parallel.OpAnd && truth, op.Code == parallel.OpOr && !truth:
			visit(op.Arg(0), truth)
			visit(op.Arg(1), truth)
		case op.Code == parallel.OpICmp:
			predicate := op.Kind
			if !truth {
				predicate = predicate.Negated()
			}
			found = append(found, Comparison{predicate, op.Arg(0), op.Arg(1)}, Comparison{predicate.Swapped(), op.Arg(1), op.Arg(0)})
		}
	}
	visit(cond, truth)
	return found
}

// Guards returns comparisons that hold whenever op runs, from the ifs around it. It errs by leaving some out.
func Guards(op *parallel.Op) []Comparison {
	var found []Comparison
	for ; op.Outer() != nil; op = op.Outer() {
		if outer := op.Outer(); outer.Code == parallel.OpIf {
			found = append(found, Conjuncts(outer.Cond(), op.Parent() == outer.Then())...)
		}
	}
	return found
}

// Induction describes a value that a rotated while carries. It starts as First and grows by Step, wrapping, and the
// loop goes round again only if the grown value is less than Bound. Step and Bound are fixed during the loop.
type Induction struct {
	First, Step, Bound *parallel.Value
	Less               parallel.Kind // slt, sle, ult or ule
}

// InductionOf describes v if it is such a value. It errs by saying that it is not.
func InductionOf(v *parallel.Value) (Induction, bool) {
	if v.IsLiteral() || v.Def() != nil {
		return Induction{}, false
	}
	loop := v.Region().Owner()
	if loop == nil || loop.Code != parallel.OpWhile || len(loop.Regions()) != 1 {
		return Induction{}, false
	}
	next := loop.Body().Yielded()[v.Index()]
	add := next.DefinedBy(parallel.OpAdd)
	if add == nil {
		return Induction{}, false
	}
	from, step := add.Arg(0), add.Arg(1)
	if step == v {
		from, step = step, from
	}
	if from != v || loop.Defines(step) {
		return Induction{}, false
	}
	for _, c := range Conjuncts(loop.Body().Terminator().Cond(), true) {
		switch c.Predicate {
		case parallel.SLT, parallel.SLE, parallel.ULT, parallel.ULE:
			if c.X == next && !loop.Defines(c.Y) {
				return Induction{loop.Inits()[v.Index()], step, c.Y, c.Predicate}, true
			}
		}
	}
	return Induction{}, false
}

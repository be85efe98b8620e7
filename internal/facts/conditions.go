package facts

import (
	"iter"

	"gpu2cpu/parallel"
)

// Condition says that an i1 has a certain value.
type Condition struct {
	Value *parallel.Value
	Truth bool
}

// implied yields c and the conditions that it is the conjunction of, at any depth, each with whether it is a leaf.
func (c Condition) implied() iter.Seq2[Condition, bool] {
	return func(yield func(Condition, bool) bool) {
		budget := 64 // the conditions of a kernel may share parts, and so make a huge tree
		var visit func(c Condition) bool
		visit = func(c Condition) bool {
			op := c.Value.Def()
			switch budget--; {
			case op == nil || budget < 0:
			case op.Code == parallel.OpXor && op.Arg(1).IsInt(-1):
				return yield(c, false) && visit(Condition{op.Arg(0), !c.Truth})
			case op.Code == parallel.OpAnd && c.Truth, op.Code == parallel.OpOr && !c.Truth:
				return yield(c, false) && visit(Condition{op.Arg(0), c.Truth}) && visit(Condition{op.Arg(1), c.Truth})
			}
			return yield(c, true)
		}
		visit(c)
	}
}

// Conjuncts returns conditions that all hold exactly when cond has the given value. It errs by leaving a
// conjunction whole.
func Conjuncts(cond *parallel.Value, truth bool) []Condition {
	var leaves []Condition
	for c, isLeaf := range (Condition{cond, truth}).implied() {
		if isLeaf {
			leaves = append(leaves, c)
		}
	}
	return leaves
}

// Comparison says that a predicate holds between two integers or pointers.
type Comparison struct {
	Predicate parallel.Kind
	X, Y      *parallel.Value
}

// Comparisons returns the Conjuncts that are comparisons, each one both ways round.
func Comparisons(cond *parallel.Value, truth bool) []Comparison {
	var found []Comparison
	for _, c := range Conjuncts(cond, truth) {
		if op := c.Value.DefinedBy(parallel.OpICmp); op != nil {
			predicate := op.Kind
			if !c.Truth {
				predicate = predicate.Negated()
			}
			found = append(found, Comparison{predicate, op.Arg(0), op.Arg(1)}, Comparison{predicate.Swapped(), op.Arg(1), op.Arg(0)})
		}
	}
	return found
}

// Guards returns comparisons that hold whenever op runs, from the ifs around it. It errs by leaving some out.
func Guards(op *parallel.Op) []Comparison {
	var found []Comparison
	for ; op.Outer() != nil; op = op.Outer() {
		if outer := op.Outer(); outer.Code == parallel.OpIf {
			found = append(found, Comparisons(outer.Cond(), op.Parent() == outer.Then())...)
		}
	}
	return found
}

// Assume adds to known that cond has the given value, and what that says of its operands.
func Assume(cond *parallel.Value, truth bool, known parallel.Mapping) {
	for c := range (Condition{cond, truth}).implied() {
		if !c.Value.IsLiteral() && known[c.Value] == nil {
			known[c.Value] = parallel.Bool(c.Truth)
		}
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

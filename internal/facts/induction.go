package facts

import (
	"slices"

	"gpu2cpu/parallel"
)

// Induction is a value that a for or a rotated while carries, and adds to on each trip.
type Induction struct {
	Counter, First *parallel.Value
	// Add is the add or offset that makes the next value, from the counter and Step. The step may change in the loop.
	Add  *parallel.Op
	Step *parallel.Value
}

// Index returns the counter's place among the values that its loop carries.
func (i Induction) Index() int { return slices.Index(i.Loop().Carried(), i.Counter) }

// Loop returns the loop that carries the counter.
func (i Induction) Loop() *parallel.Op { return i.Counter.Region().Owner() }

// InductionOf describes v if it is an induction variable. It errs by saying that it is not.
func InductionOf(v *parallel.Value) (Induction, bool) {
	if v.IsLiteral() || v.Def() != nil {
		return Induction{}, false
	}
	loop := v.Region().Owner()
	if loop == nil || !loop.IsLoop() || len(loop.Regions()) != 1 || !slices.Contains(loop.Carried(), v) {
		return Induction{}, false
	}
	index := slices.Index(loop.Carried(), v)
	next := loop.Body().Yielded()[index]
	step := Increment(v, next)
	return Induction{v, loop.Inits()[index], next.Def(), step}, step != nil
}

// Increment returns what next adds to v, or nil if that is not how it is made.
func Increment(v, next *parallel.Value) *parallel.Value {
	switch op := next.Def(); {
	case op == nil:
	case (op.Code == parallel.OpAdd || op.Code == parallel.OpOffset) && op.Arg(0) == v:
		return op.Arg(1)
	case op.Code == parallel.OpAdd && op.Arg(1) == v:
		return op.Arg(0)
	}
	return nil
}

// Count is an integer induction variable whose while goes round again only if it compares so with a bound. The step and
// the bound come from outside the loop.
type Count struct {
	Induction
	Predicate parallel.Kind
	Bound     *parallel.Value
	// AfterStep says that the next value is compared, and not the counter.
	AfterStep bool
	// Alone says that nothing else ends the loop.
	Alone bool
}

// CountsOf returns the counts of a rotated while. It errs by leaving some out.
func CountsOf(loop *parallel.Op) []Count {
	if loop.Code != parallel.OpWhile || len(loop.Regions()) != 1 {
		return nil
	}
	var counts []Count
	cond := loop.Body().Terminator().Cond()
	for _, c := range Comparisons(cond, true) {
		counter := c.X
		if index := slices.Index(loop.Body().Yielded(), c.X); index >= 0 && c.X.Def() != nil {
			counter = loop.Carried()[index]
		}
		i, ok := InductionOf(counter)
		if ok && i.Loop() == loop && i.Add.Code == parallel.OpAdd && !loop.Defines(i.Step) && !loop.Defines(c.Y) {
			counts = append(counts, Count{i, c.Predicate, c.Y, counter != c.X, len(Conjuncts(cond, true)) == 1})
		}
	}
	return counts
}

// SoleCount returns the count of a rotated while that nothing else ends.
func SoleCount(loop *parallel.Op) (Count, bool) {
	if counts := CountsOf(loop); len(counts) > 0 && counts[0].Alone {
		return counts[0], true
	}
	return Count{}, false
}

// IsLikeFor reports whether the loop runs as a for would: up to its bound by a constant, with no overflow. A count that
// cannot overflow and stops on equality must be coming from below.
func (c Count) IsLikeFor() bool {
	step, _ := c.Step.Int()
	return c.Alone && c.AfterStep && step > 0 && c.Add.Flags.Has(parallel.NSW) && (c.Predicate == parallel.SLT || c.Predicate == parallel.NE)
}

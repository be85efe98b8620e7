package barrier

import "gpu2cpu/parallel"

// OutOfStep returns the first if or loop whose barriers cannot be honoured by running all threads through it in
// step, with those that do not enter it masked off. It returns nil if there is none.
//
// Masking holds a thread back until the others are through. That is harmless if it has nothing left to do, as after
// an early return. It is wrong if the thread would go on to write memory before it exits, or to reach a barrier:
// the others must wait for that.
func OutOfStep(m *parallel.Module, f *parallel.Func) *parallel.Op {
	nest := Find(f)
	all := parallel.Analyse(m, f, parallel.View{})
	exits := map[*parallel.Region]bool{}
	for op := range f.Body.Walk() {
		if op.Code != parallel.OpIf || !nest[op] && !nest[op.Outer()] && len(op.Results()) == 0 || all.Uniform(op.Cond()) {
			continue
		}
		for _, arm := range op.Regions() {
			if !nest.In(arm) && leavesForGood(arm) {
				exits[arm] = true
				break
			}
		}
	}
	survivors := parallel.Analyse(m, f, parallel.View{Abandoned: exits})
	return f.Body.Find(func(op *parallel.Op) bool {
		return nest[op] && (op.Code == parallel.OpIf || op.IsLoop()) && survivors.Control(op).Varies != 0 &&
			(op.Code == parallel.OpIf || !endsQuietly(op, parallel.Mapping{}))
	})
}

// leavesForGood reports whether a thread that has run the arm will exit without doing anything more.
func leavesForGood(arm *parallel.Region) bool {
	for op := range arm.Ops() {
		if op.Code == parallel.OpTrap {
			return true
		}
	}
	branch := arm.Owner()
	known := parallel.Mapping{}
	if !branch.Cond().IsLiteral() {
		known[branch.Cond()] = parallel.Bool(arm == branch.Then())
	}
	known.SetAll(branch.Results(), known.GetAll(arm.Yielded()))
	return endsQuietly(branch, known)
}

// endsQuietly follows a thread from just after op to the end of the thread loop, using the flags that it is known
// to hold, and reports whether it neither writes nor synchronises on the way.
func endsQuietly(op *parallel.Op, known parallel.Mapping) bool {
	for ; !op.IsThreadLoop(); op = op.Outer() {
		if !quietFrom(op.Next(), known) {
			return false
		}
		r := op.Parent()
		if owner := r.Owner(); owner.IsLoop() {
			if end := r.Terminator(); end.Code != parallel.OpCondition || !known.Get(end.Cond()).IsInt(0) {
				return false
			}
		}
		known.SetAll(r.Owner().Results(), known.GetAll(r.Yielded()))
	}
	return true
}

func quietFrom(op *parallel.Op, known parallel.Mapping) bool {
	for ; op != nil; op = op.Next() {
		switch {
		case op.Effects().Has(parallel.Writes | parallel.Synchronises):
			return false
		case op.IsPure():
			if folded := parallel.Fold(op, known.GetAll(op.Args())); folded != nil {
				known[op.Result()] = folded
			}
		case op.Code == parallel.OpIf && known.Get(op.Cond()).IsConst():
			arm := op.Then()
			if known.Get(op.Cond()).IsInt(0) {
				arm = op.Else()
			}
			if !quietFrom(arm.First(), known) {
				return false
			}
			known.SetAll(op.Results(), known.GetAll(arm.Yielded()))
		default:
			for _, r := range op.Regions() {
				if !quietFrom(r.First(), known) {
					return false
				}
			}
		}
	}
	return true
}

package barrier

import (
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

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
			(op.Code == parallel.OpIf || facts.From(op.Next(), hasEffect) != nil)
	})
}

// leavesForGood reports whether a thread that has run the arm will exit without doing anything more.
func leavesForGood(arm *parallel.Region) bool {
	for op := range arm.Ops() {
		if op.Code == parallel.OpTrap {
			return true
		}
	}
	return facts.After(arm, hasEffect) == nil
}

func hasEffect(op *parallel.Op) facts.Verdict {
	if op.LeavesTrace() {
		return facts.Found
	}
	return facts.Pass
}

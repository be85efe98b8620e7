package barrier

import (
	"fmt"

	"gpu2cpu/parallel"
)

// searchLimit bounds the ops looked at on each side of a barrier. A barrier with more around it is cheap in
// comparison, so it simply stays.
const searchLimit = 200

// Needed returns why a barrier has to stay, or "" if it orders nothing: no access that a thread makes between the
// previous barrier and this one conflicts with one that another thread makes before the next.
func Needed(a *parallel.Analysis, k *parallel.Kernel, barrier *parallel.Op) string {
	if barrier.IsUsed() {
		return "its vote is used"
	}
	for op := barrier.Outer(); !op.IsThreadLoop(); op = op.Outer() {
		if a.Control(op).Varies != 0 {
			return "it is under a condition that may differ between threads"
		}
	}
	before := search{analysis: a, step: (*parallel.Op).Prev, entry: (*parallel.Region).Terminator}
	after := search{analysis: a, step: (*parallel.Op).Next, entry: (*parallel.Region).First}
	before.from(barrier)
	after.from(barrier)
	for _, side := range []*search{&before, &after} {
		if side.visited <= searchLimit && len(side.found) == 0 {
			return ""
		}
	}
	for _, x := range before.found {
		for _, y := range after.found {
			if x.Conflicts(y) && !ownSlot(k, x, y) {
				return fmt.Sprintf("it orders the %s at line %d and the %s at line %d",
					x.Op.Code, x.Op.Pos.Line, y.Op.Code, y.Op.Pos.Line)
			}
		}
	}
	if max(before.visited, after.visited) > searchLimit {
		return "there is too much around it to tell what it orders"
	}
	return ""
}

// search collects the accesses that can be reached from a barrier, in one direction, without passing another.
type search struct {
	analysis *parallel.Analysis
	step     func(*parallel.Op) *parallel.Op
	entry    func(*parallel.Region) *parallel.Op
	start    *parallel.Op
	found    []Access
	visited  int
}

func (s *search) from(barrier *parallel.Op) {
	s.start = barrier
	for op := barrier; !op.IsThreadLoop() && s.run(s.step(op)); op = op.Outer() {
		if outer := op.Outer(); outer.IsLoop() {
			s.regions(outer)
		}
	}
}

// run goes from op to the end of its region, and reports whether it can get there.
func (s *search) run(op *parallel.Op) bool {
	for ; op != nil; op = s.step(op) {
		if s.visited++; s.visited > searchLimit || op.Code == parallel.OpBarrier && op != s.start {
			return false
		}
		for _, access := range Accesses(s.analysis, op) {
			if !isThreadsOwn(access.Pointer) {
				s.found = append(s.found, access)
			}
		}
		if !s.regions(op) {
			return false
		}
	}
	return true
}

// isThreadsOwn reports whether p is into private memory that each thread has its own of. What is allocated outside
// a thread loop is the whole block's.
func isThreadsOwn(p parallel.PointerType) bool {
	if p.Origin == nil {
		return false
	}
	op := p.Origin.DefinedBy(parallel.OpPrivate)
	for op != nil && !op.IsThreadLoop() {
		op = op.Outer()
	}
	return op != nil
}

// regions searches what is nested in op, and reports whether a thread can get past op.
func (s *search) regions(op *parallel.Op) bool {
	passable := len(op.Regions()) == 0 || op.Code == parallel.OpFor
	for _, r := range op.Regions() {
		passable = s.run(s.entry(r)) || passable
	}
	return passable || op.Code == parallel.OpWhile && len(op.Regions()) > 1
}

package cpuify

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/flow"
	"gpu2cpu/cpuify/internal/warps"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// stops holds the loops and warp ops at which a thread may have to let others run. It errs towards too many.
type stops struct {
	ops     []*parallel.Op // in the order of the text
	reasons []*diag.Error
	nest    barrier.Nest          // they, and the ops that hold them
	agreed  map[*parallel.Op]bool // for each of them, whether it is a warp op whose lanes are sure to have one mask
}

func (s stops) is(op *parallel.Op) bool {
	_, found := s.agreed[op]
	return found
}

func (s stops) holds(op *parallel.Op) bool { return s.nest[op] }

func (u *unit) findStops() stops {
	s := stops{nest: barrier.Nest{}, agreed: map[*parallel.Op]bool{}}
	c := warps.NewConvergence(u.m, u.f)
	// Once some lanes of a warp have stopped, the others come to each warp op without them, until the next barrier.
	after := map[*parallel.Op]*parallel.Op{}
	split := func(at *parallel.Op) {
		if earlier := after[at]; earlier != nil && earlier.Parent() == at.Parent() {
			return
		}
		flow.From(at, func(op *parallel.Op) flow.Verdict {
			if op.Code == parallel.OpBarrier {
				return flow.Block
			}
			after[op] = at
			return flow.Pass
		})
	}
	for op := range u.f.Body.Walk() {
		if stallsAlone(op) {
			s.reasons = append(s.reasons, diag.Errorf(u.place(op.Body().Terminator().Pos), "this loop may wait for another thread"))
			if !c.Together(op.Body()) {
				split(op)
			}
		} else if warps.IsCollective(op) && c.Elsewhere(op) != nil {
			if after[op] == nil {
				s.reasons = append(s.reasons, diag.Errorf(u.place(op.Pos),
					"this warp operation may wait for lanes that skip it and go on to line %d", c.Elsewhere(op).Pos.Line))
			}
			split(op)
		}
	}
	for op := range u.f.Body.Walk() {
		meets := warps.IsCollective(op) && after[op] != nil && !followsActiveMask(op)
		if !meets && !stallsAlone(op) {
			continue
		}
		s.ops, s.agreed[op] = append(s.ops, op), meets && c.Agree(op.Arg(0))
		for ; !op.IsThreadLoop(); op = op.Outer() {
			s.nest[op] = true
		}
	}
	return s
}

// followsActiveMask reports whether a warp op is for the very lanes that have just been found to be there.
func followsActiveMask(op *parallel.Op) bool {
	asked := op.Arg(0).Def()
	for op = op.Prev(); op != nil && op != asked; op = op.Prev() {
		if !op.IsPure() && (!warps.IsCollective(op) || op.Arg(0).Def() != asked) {
			return false
		}
	}
	return op != nil && isActiveMask(op)
}

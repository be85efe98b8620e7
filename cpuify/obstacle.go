package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// obstacle returns why distribute cannot run a version of a kernel, or nil if it can.
func obstacle(u *unit) *diag.Error {
	if why := hiddenWait(u, u.f.Body); why != nil {
		return why
	}
	return lanesMeetingApart(u)
}

// hiddenWait finds a loop or call in r that may wait for a thread which distribute would not have run yet.
func hiddenWait(u *unit, r *parallel.Region) *diag.Error {
	for op := range r.Walk() {
		switch {
		case op.Flags.Has(parallel.Polls) && !holdsDirectly(op.Body(), waitsForBlock):
			return diag.Errorf(u.place(op.Body().Terminator().Pos), "this loop may wait for another thread")
		case isCall(op):
			if inner := reaches(u.m, op, involvesOtherThreads); inner != nil {
				return diag.Errorf(u.place(op.Pos), "this recursive or indirect call may wait for other threads").
					WithNote(u.place(inner.Pos), "it waits here")
			}
		}
	}
	return nil
}

func holdsDirectly(r *parallel.Region, match func(*parallel.Op) bool) bool {
	for op := range r.Ops() {
		if match(op) {
			return true
		}
	}
	return false
}

func waitsForBlock(op *parallel.Op) bool { return op.Code == parallel.OpBarrier || isGridSync(op) }

func involvesOtherThreads(op *parallel.Op) bool {
	return waitsForBlock(op) || op.Code == parallel.OpWarp || op.Flags.Has(parallel.Polls|parallel.Volatile)
}

// lanesMeetingApart finds warp ops at which lanes that took different paths might expect to meet. Vector code runs
// one path after the other, so there they would not.
func lanesMeetingApart(u *unit) *diag.Error {
	ops := rewrite.Collect(u.f.Body, func(op *parallel.Op) bool {
		return waitsForBlock(op) ||
			op.Code == parallel.OpWarp && op.Kind != parallel.Active && !namesOnlyPresentLanes(op.Arg(0))
	})
	if !slices.ContainsFunc(ops, rewrite.Is(parallel.OpWarp)) {
		return nil
	}
	k := u.f.Kernel
	a := parallel.Analyse(u.m, u.f, parallel.View{Together: true, Linear: max(k.Block[0], k.XMultiple, 1)%parallel.WarpSize != 0})
	type guarded struct {
		op     *parallel.Op
		guards []*parallel.Region
	}
	var earlier []guarded
	for _, op := range ops {
		if waitsForBlock(op) {
			// Lanes on its two sides cannot meet.
			earlier = slices.DeleteFunc(earlier, func(g guarded) bool { return op.Outer().Contains(g.op) })
			continue
		}
		guards, repeated := divergentGuards(a, op)
		if repeated {
			return diag.Errorf(u.place(op.Pos), "lanes may reach this warp operation on different trips of a loop")
		}
		if len(guards) == 0 {
			continue
		}
		known := false
		for _, other := range earlier {
			if other.op.Kind != op.Kind || differ(op.Arg(0), other.op.Arg(0)) {
				continue
			}
			// If one's lanes include the other's, each lane reaches the two in order.
			if !slices.Contains(guards, other.guards[0]) && !slices.Contains(other.guards, guards[0]) {
				return diag.Errorf(u.place(op.Pos), "lanes at this warp operation may meet lanes in another branch").
					WithNote(u.place(other.op.Pos), "the others are here")
			}
			known = known || guards[0] == other.guards[0] && op.Arg(0).Same(other.op.Arg(0))
		}
		if !known {
			earlier = append(earlier, guarded{op, guards})
		}
	}
	return nil
}

// divergentGuards returns the regions around op that only some lanes of a warp may enter, innermost first, and
// whether a lane that skips one of them can come round to it again.
func divergentGuards(a *parallel.Analysis, op *parallel.Op) (guards []*parallel.Region, repeated bool) {
	var skipped []*parallel.Op
	for ; !op.IsThreadLoop(); op = op.Outer() {
		outer := op.Outer()
		if outer.IsLoop() {
			repeated = repeated || slices.ContainsFunc(skipped, func(branch *parallel.Op) bool { return mayReturnTo(outer, branch) })
		}
		if outer.IsThreadLoop() || a.Control(outer).Layout.IsUniform() {
			continue
		}
		guards = append(guards, op.Parent())
		if outer.Code == parallel.OpIf {
			skipped = append(skipped, outer)
		}
	}
	return guards, repeated
}

// mayReturnTo reports whether a lane that skips an arm of branch can enter it on a later trip of loop.
func mayReturnTo(loop, branch *parallel.Op) bool {
	end := loop.Body().Terminator()
	for op := range loop.Body().Ops() {
		if waitsForBlock(op) || op.Code == parallel.OpWarp && op.Kind != parallel.Active {
			return false // every trip brings the lanes together
		}
	}
	return loop.Defines(branch.Cond()) && (end.Code != parallel.OpCondition || end.Cond() != branch.Cond())
}

// namesOnlyPresentLanes reports whether a mask comes from asking which lanes are here.
func namesOnlyPresentLanes(mask *parallel.Value) bool {
	op := mask.Def()
	switch {
	case op == nil:
		return false
	case op.Code == parallel.OpAnd:
		return namesOnlyPresentLanes(op.Arg(0)) || namesOnlyPresentLanes(op.Arg(1))
	}
	return op.Code == parallel.OpWarp && op.Kind == parallel.Active
}

func differ(x, y *parallel.Value) bool { return x.IsConst() && y.IsConst() && !x.Same(y) }

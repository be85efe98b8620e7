package facts

import (
	"maps"

	"gpu2cpu/parallel"
)

// Verdict is what a search makes of an op on its way.
type Verdict int

// The verdicts.
const (
	Pass  Verdict = iota // go on
	Block                // no path through this op matters
	Found
)

// A Judge gives the verdict on an op that has effects and no regions.
type Judge func(*parallel.Op) Verdict

// From returns an op that is Found on a path from op, itself included, to the end of its thread loop; or nil. It uses
// the conditions that a thread has met to rule out paths, and errs towards more paths than there are.
func From(op *parallel.Op, judge Judge) *parallel.Op {
	s := search{judge: judge, known: parallel.Mapping{}}
	s.outwards(op)
	return s.found
}

// After is From for the threads that have come to the end of an arm of an if.
func After(arm *parallel.Region, judge Judge) *parallel.Op {
	s := search{judge: judge, known: parallel.Mapping{}}
	Assume(arm.Owner().Cond(), arm == arm.Owner().Then(), s.known)
	s.outwards(arm.Terminator())
	return s.found
}

// Around is From for the threads that do not enter an arm of an if, or that have left the body of a loop.
func Around(r *parallel.Region, judge Judge) *parallel.Op {
	s, owner := search{judge: judge, known: parallel.Mapping{}}, r.Owner()
	switch owner.Code {
	case parallel.OpIf:
		Assume(owner.Cond(), r != owner.Then(), s.known)
		s.outwards(OtherArm(r).First())
	case parallel.OpWhile:
		Assume(r.Terminator().Cond(), false, s.known)
		s.outwards(r.Terminator())
	default:
		s.outwards(owner.Next())
	}
	return s.found
}

// OtherArm returns the arm of an if that is not the given one.
func OtherArm(arm *parallel.Region) *parallel.Region {
	if arm == arm.Owner().Then() {
		return arm.Owner().Else()
	}
	return arm.Owner().Then()
}

type search struct {
	judge Judge
	known parallel.Mapping
	found *parallel.Op
}

// outwards goes from op to the end of its region, and on through the regions around that.
func (s *search) outwards(op *parallel.Op) {
	for ; s.run(op) && !op.Outer().IsThreadLoop(); op = op.Outer().Next() {
		r, owner := op.Parent(), op.Outer()
		if owner.Code == parallel.OpIf || owner.Code == parallel.OpWhile && s.known.Get(r.Terminator().Cond()).IsInt(0) {
			s.known.SetAll(owner.Results(), s.known.GetAll(r.Yielded()))
			continue
		}
		// What is known of this trip says nothing of the next.
		maps.DeleteFunc(s.known, func(v, _ *parallel.Value) bool { return owner.Defines(v) })
		s.run(r.First())
	}
}

// run goes from op to the end of its region, and reports whether a thread gets there with nothing found.
func (s *search) run(op *parallel.Op) bool {
	for ; op != nil && s.found == nil; op = op.Next() {
		if !s.passes(op) {
			return false
		}
	}
	return s.found == nil
}

func (s *search) passes(op *parallel.Op) bool {
	switch {
	case op.IsPure() || op.IsTerminator():
		fold(op, s.known)
		return true
	case op.Code == parallel.OpIf:
		cond := s.known.Get(op.Cond())
		fromThen, fromElse := !cond.IsInt(0) && s.run(op.Then().First()), !cond.IsInt(-1) && s.run(op.Else().First())
		join(op, fromThen, fromElse, s.known)
		return fromThen || fromElse
	case op.IsLoop():
		return s.run(op.Body().First()) || op.Code == parallel.OpFor
	}
	verdict := s.judge(op)
	if verdict == Found {
		s.found = op
	}
	return verdict == Pass && op.Code != parallel.OpTrap
}

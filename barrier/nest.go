// Package barrier answers questions about barriers, waits and warps, and changes nothing.
//
//	nest.go       where the barriers are, and the segments between them
//	redundant.go  which order nothing
//	lockstep.go   whether masking can take threads through them together
//	crossing.go   what to store across them
//	polling.go    which loops may wait for another thread, and stops.go where threads must then take turns
//	converge.go   whether the lanes of a warp are together at a warp op
//	instep.go     whether they count on running in step
package barrier

import "gpu2cpu/parallel"

// Nest is the set of the barriers in a function and of the ops that hold one.
type Nest map[*parallel.Op]bool

// Find returns the nest of f's barriers.
func Find(f *parallel.Func) Nest {
	nest := Nest{}
	for op := range f.Body.Walk() {
		if op.Code != parallel.OpBarrier {
			continue
		}
		for ; op != nil && !nest[op]; op = op.Outer() {
			nest[op] = true
		}
	}
	return nest
}

// In reports whether r holds a barrier.
func (n Nest) In(r *parallel.Region) bool {
	for op := range r.Ops() {
		if n[op] {
			return true
		}
	}
	return false
}

// Segment is a run of ops that hold no barrier. It will be one thread loop.
type Segment struct {
	Ops []*parallel.Op
	// End is the op after them: a barrier, an op that holds one, or the region's terminator. Its operands count as
	// used in the segment.
	End *parallel.Op
}

// Cut divides a region at the ops of the nest. Segments may be empty.
func (n Nest) Cut(r *parallel.Region) []*Segment {
	var segments []*Segment
	segment := &Segment{}
	for op := range r.Ops() {
		if n[op] || op.IsTerminator() {
			segment.End = op
			segments = append(segments, segment)
			segment = &Segment{}
		} else {
			segment.Ops = append(segment.Ops, op)
		}
	}
	return segments
}

// Segments maps every op of a thread loop to its segment.
type Segments struct {
	All []*Segment // in the order of the text
	Of  map[*parallel.Op]*Segment
}

// Segments cuts a thread loop, at every depth.
func (n Nest) Segments(loop *parallel.Op) Segments {
	s := Segments{Of: map[*parallel.Op]*Segment{}}
	var cut func(r *parallel.Region)
	cut = func(r *parallel.Region) {
		for _, segment := range n.Cut(r) {
			s.All = append(s.All, segment)
			s.Of[segment.End] = segment
			for _, top := range segment.Ops {
				for op := range top.Walk() {
					s.Of[op] = segment
				}
			}
			for _, inner := range segment.End.Regions() {
				cut(inner)
			}
		}
	}
	cut(loop.Body())
	return s
}

// Home returns the segment that computes v. It is nil for a value from outside the thread loop, and for the results
// and arguments of the ops that end segments.
func (s Segments) Home(v *parallel.Value) *Segment {
	op := v.Def()
	if op == nil && !v.IsLiteral() {
		op = v.Region().Owner()
	}
	if home := s.Of[op]; home != nil && home.End != op {
		return home
	}
	return nil
}

// Visit calls use for each operand slot in the segment, in order, with the op of the segment's own region that
// holds it.
func (s *Segment) Visit(use func(top *parallel.Op, use parallel.Use)) {
	for _, top := range s.Ops {
		for op := range top.Walk() {
			for slot := range op.Args() {
				use(top, parallel.Use{Op: op, Slot: slot})
			}
		}
	}
	for slot := range s.End.Args() {
		use(s.End, parallel.Use{Op: s.End, Slot: slot})
	}
}

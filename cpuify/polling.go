package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// markPolling flags each loop that may be waiting for another thread: whether it ends depends on an atomic or
// volatile read. Three idioms make progress on their own and are not flagged: retrying a compare-and-swap with the
// value last seen, taking tickets from a counter, and probing successive slots that are never given back.
func markPolling(u *unit) {
	u.requireRotated()
	if u.f.Body.Find(u.mayObserve) == nil {
		return
	}
	a := u.analyse()
	for _, loop := range rewrite.Collect(u.f.Body, rewrite.Is(parallel.OpWhile)) {
		p := poller{u, a, loop}
		if p.polls() {
			loop.Flags |= parallel.Polls
		}
	}
}

// mayObserve reports whether op can legitimately see another thread's write with no barrier in between.
func (u *unit) mayObserve(op *parallel.Op) bool {
	return observes(op) || isCall(op) && reaches(u.m, op, observes) != nil
}

func observes(op *parallel.Op) bool {
	return op.Code == parallel.OpAtomic || op.Code == parallel.OpCAS || op.Code == parallel.OpFence ||
		op.Code == parallel.OpLoad && op.Flags.Has(parallel.Volatile)
}

type poller struct {
	*unit
	a    *parallel.Analysis
	loop *parallel.Op
}

func (p poller) polls() bool {
	if p.loop.Body().Find(p.mayObserve) == nil {
		return false
	}
	fenced := p.loop.Body().Find(rewrite.Is(parallel.OpFence)) != nil
	waits := false
	for _, op := range p.slice(p.loop.Body().Terminator().Cond()).ops {
		switch {
		case op.Code == parallel.OpCAS && p.endsOnSuccess(op):
			return false
		case op.Code == parallel.OpLoad && !op.Flags.Has(parallel.Volatile):
			// A flag may pass through private memory, and a fence makes a plain load be repeated.
			waits = waits || fenced && !p.advances(op.Addr()) || p.a.Of(op.Addr()).Space == parallel.PrivateSpace && p.keeps(op)
		case p.mayObserve(op):
			waits = waits || !p.takesTicket(op) && !p.probes(op)
		}
	}
	return waits
}

// keeps reports whether the loop writes the memory that the load reads.
func (p poller) keeps(load *parallel.Op) bool {
	return p.loop.Body().Find(func(op *parallel.Op) bool { return p.writesObject(op, load) }) != nil
}

// writesObject reports whether op, which is not access, may write the object that access touches.
func (p poller) writesObject(op, access *parallel.Op) bool {
	if op == access || !op.Effects().Has(parallel.Writes) || op.Code == parallel.OpRuntime || op.Code == parallel.OpTrap {
		return false
	}
	if isCall(op) {
		return true
	}
	x, y := p.a.Of(op.Addr()).Pointer(), p.a.Of(access.Addr()).Pointer()
	return x.SameObject(y) || (x.Origin == nil || y.Origin == nil) && x.MayAlias(y)
}

func (p poller) takesTicket(op *parallel.Op) bool {
	return op.Code == parallel.OpAtomic && (op.Kind == parallel.Add && !op.Stored().IsInt(0) || op.Kind == parallel.Inc) &&
		!p.keeps(op)
}

func (p poller) probes(op *parallel.Op) bool {
	return (op.Code == parallel.OpCAS || op.Code == parallel.OpAtomic) && p.advances(op.Addr()) &&
		p.f.Body.Find(func(other *parallel.Op) bool { return !p.loop.Contains(other) && p.releases(other, op) }) == nil
}

// releases reports whether op, outside the loop, may give back a slot that claim took.
func (p poller) releases(op, claim *parallel.Op) bool {
	if !p.writesObject(op, claim) {
		return false
	}
	// A plain store that is not computed from the loop's results clears the table or fills some other array.
	return op.Code != parallel.OpStore || op.Flags.Has(parallel.Volatile) || op.Stored().Same(claim.Arg(1))
}

// advances reports whether an address changes on every trip, whatever the loop observes.
func (p poller) advances(addr *parallel.Value) bool {
	return slices.ContainsFunc(p.slice(addr).carried, func(carried *parallel.Value) bool {
		return !slices.ContainsFunc(p.slice(p.loop.Body().Yielded()[carried.Index()]).ops, p.mayObserve)
	})
}

// endsOnSuccess reports whether the loop goes round again only if the cas failed, having expected a value that it saw.
func (p poller) endsOnSuccess(cas *parallel.Op) bool {
	expected := uncast(cas.Arg(1))
	if !p.loop.Defines(expected) || expected.Def() != nil && !expected.Def().Effects().Has(parallel.Reads) {
		return false
	}
	known := parallel.Mapping{}
	for op := range p.loop.Body().Walk() {
		if op.Code == parallel.OpICmp || op.Code == parallel.OpFCmp {
			pair := []*parallel.Value{uncast(op.Arg(0)), uncast(op.Arg(1))}
			if equal, ok := equalityPredicates[op.Kind]; ok && slices.Contains(pair, cas.Result()) && slices.Contains(pair, expected) {
				known[op.Result()] = parallel.Bool(equal)
			}
		}
	}
	propagate(p.loop.Body(), known)
	return known.Get(p.loop.Body().Terminator().Cond()).IsInt(0)
}

var equalityPredicates = map[parallel.Kind]bool{parallel.EQ: true, "oeq": true, parallel.NE: false, "une": false}

func uncast(v *parallel.Value) *parallel.Value {
	for op := v.DefinedBy(parallel.OpBitcast); op != nil; op = v.DefinedBy(parallel.OpBitcast) {
		v = op.Arg(0)
	}
	return v
}

// propagate adds to known the constants that follow from it, on every path through r.
func propagate(r *parallel.Region, known parallel.Mapping) {
	for op := range r.Ops() {
		if op.IsPure() {
			if folded := parallel.Fold(op, known.GetAll(op.Args())); folded != nil {
				known[op.Result()] = folded
			}
		}
		if op.Code != parallel.OpIf {
			continue
		}
		propagate(op.Then(), known)
		propagate(op.Else(), known)
		for i, result := range op.Results() {
			x, y := known.Get(op.Then().Yielded()[i]), known.Get(op.Else().Yielded()[i])
			if cond := known.Get(op.Cond()); cond.IsInt(0) {
				known[result] = y
			} else if cond.IsConst() || x.Same(y) {
				known[result] = x
			}
		}
	}
}

// slice is what a value depends on within a loop, through data and control.
type slice struct {
	ops     []*parallel.Op
	carried []*parallel.Value // of that loop
}

func (p poller) slice(v *parallel.Value) slice {
	var s slice
	seen := map[*parallel.Value]bool{}
	for queue := []*parallel.Value{v}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		if seen[v] || !p.loop.Defines(v) {
			continue
		}
		seen[v] = true
		op := v.Def()
		if op == nil {
			op = v.Region().Owner()
		}
		switch {
		case op == p.loop:
			s.carried = append(s.carried, v)
			queue = append(queue, op.Body().Yielded()[v.Index()])
		case op.Code == parallel.OpIf:
			queue = append(queue, op.Cond(), op.Then().Yielded()[v.Index()], op.Else().Yielded()[v.Index()])
		case op.IsLoop():
			queue = append(append(queue, op.Args()...), op.Body().Terminator().Args()...)
		default:
			s.ops = append(s.ops, op)
			queue = append(queue, op.Args()...)
		}
	}
	return s
}

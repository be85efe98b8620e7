package cpuify

import (
	"cmp"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// markPolling flags each loop that may be waiting for another thread: whether it ends depends on an atomic or
// volatile read. Three idioms make progress on their own and are not flagged: retrying an update with the
// value last seen, taking tickets from a counter, and probing successive slots that are never given back.
func markPolling(u *unit) {
	u.requireRotated()
	if u.f.Body.Find(u.mayObserve) == nil {
		return
	}
	a := u.analyse()
	for _, loop := range rewrite.Collect(u.f.Body, rewrite.Is(parallel.OpWhile)) {
		if loop.Body().Find(u.mayObserve) != nil && newPoller(u, a, loop).polls() {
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
	// next holds what the carried values become on a trip that is not the last.
	next []*parallel.Value
}

func newPoller(u *unit, a *parallel.Analysis, loop *parallel.Op) poller {
	p, known := poller{unit: u, a: a, loop: loop}, parallel.Mapping{}
	assume(p.repeats(), true, known)
	propagate(loop.Body(), known)
	p.next = known.GetAll(loop.Body().Yielded())
	return p
}

func (p poller) polls() bool {
	if p.retries() {
		return false
	}
	fenced := p.loop.Body().Find(rewrite.Is(parallel.OpFence)) != nil
	return slices.ContainsFunc(p.slice(p.repeats()).ops, func(op *parallel.Op) bool {
		if p.mayObserve(op) {
			return !p.takesTicket(op) && !p.probes(op)
		}
		if op.Code == parallel.OpCopy {
			return true // the slice does not follow what it copies
		}
		return op.Code == parallel.OpLoad && fenced && !p.advances(op.Addr()) // a fence makes a plain load be repeated
	})
}

// repeats returns the condition on which the loop goes round again.
func (p poller) repeats() *parallel.Value { return p.loop.Body().Terminator().Cond() }

// repeatsGiven returns that condition, as a constant if the known values decide it.
func (p poller) repeatsGiven(known parallel.Mapping) *parallel.Value {
	propagate(p.loop.Body(), known)
	return known.Get(p.repeats())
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

// takesTicket reports whether op draws from a counter that runs out. It does not if the loop also puts tickets back,
// or if it is sure to go on once the counter has run far, as when it waits for the ticket 0.
func (p poller) takesTicket(op *parallel.Op) bool {
	if op.Code != parallel.OpAtomic || op.Kind != parallel.Inc && (op.Kind != parallel.Add || op.Stored().IsInt(0)) {
		return false
	}
	t := op.Result().Type
	far := int64(1) << (min(t.Bits, 64) - 2)
	if step, _ := op.Stored().Int(); step < 0 && op.Kind == parallel.Add {
		far = -far
	}
	return !p.repeatsGiven(parallel.Mapping{op.Result(): parallel.ConstInt(t, far)}).IsInt(-1) &&
		p.loop.Body().Find(func(other *parallel.Op) bool { return p.writesObject(other, op) }) == nil
}

// probes reports whether op tries a new slot on each trip, among slots that are never given back.
func (p poller) probes(op *parallel.Op) bool {
	return (op.Code == parallel.OpCAS || op.Code == parallel.OpAtomic) && p.advances(op.Addr()) &&
		p.f.Body.Find(func(other *parallel.Op) bool { return !p.loop.Contains(other) && p.releases(other, op) }) == nil
}

// releases reports whether op, outside the loop, may give back a slot that claim took.
func (p poller) releases(op, claim *parallel.Op) bool {
	switch {
	case !p.writesObject(op, claim):
		return false
	case isCall(op):
		return true
	case inOtherFields(op, claim):
		return false
	case op.Code == parallel.OpCAS && claim.Code == parallel.OpCAS:
		return !op.Arg(1).Same(claim.Arg(1)) // otherwise it is one more claim, such as a peeled first trip
	}
	// A plain store of anything but the empty value fills the slot, or some other array.
	return op.Code != parallel.OpStore || op.Flags.Has(parallel.Volatile) || op.Stored().Same(claim.Arg(1))
}

// inOtherFields reports whether two accesses are to different fields of one array of records.
func inOtherFields(x, y *parallel.Op) bool {
	if x.Code == parallel.OpCopy || x.Code == parallel.OpFill {
		return false
	}
	xRecord, xField := rewrite.StrippedOffset(x.Addr())
	yRecord, yField := rewrite.StrippedOffset(y.Addr())
	p, q := xRecord.DefinedBy(parallel.OpOffset), yRecord.DefinedBy(parallel.OpOffset)
	if p == nil || q == nil || p.Arg(0) != q.Arg(0) || p.Number != q.Number {
		return false
	}
	xEnd, yEnd := xField+x.AccessType().ElemSize(), yField+y.AccessType().ElemSize()
	return max(xEnd, yEnd)-min(xField, yField) <= p.Number && (xEnd <= yField || yEnd <= xField)
}

// advances reports whether an address changes on every trip, whatever the loop observes.
func (p poller) advances(addr *parallel.Value) bool {
	return slices.ContainsFunc(p.slice(addr).carried, func(carried *parallel.Value) bool {
		return !slices.ContainsFunc(p.slice(p.next[carried.Index()]).ops, p.mayObserve)
	})
}

// retries reports whether the loop goes round again only if an atomic found that memory had changed since the
// loop last saw it.
func (p poller) retries() bool {
	succeeded := parallel.Mapping{}
	for op := range p.loop.Body().Walk() {
		equal, isEquality := equalityPredicates[op.Kind]
		if op.Code != parallel.OpICmp && op.Code != parallel.OpFCmp || !isEquality {
			continue
		}
		for slot, arg := range op.Args() {
			attempt, expected := uncast(arg).Def(), uncast(op.Arg(1-slot))
			if isAttempt(attempt, expected) && p.wasSeen(expected, attempt.Addr(), map[*parallel.Value]bool{}) {
				succeeded[op.Result()] = parallel.Bool(equal)
			}
		}
	}
	return p.repeatsGiven(succeeded).IsInt(0)
}

// isAttempt reports whether op is a cas that expects the value, or a minimum as union-find uses in its place.
func isAttempt(op *parallel.Op, expected *parallel.Value) bool {
	return op != nil && (op.Code == parallel.OpCAS && uncast(op.Arg(1)) == expected ||
		op.Code == parallel.OpAtomic && (op.Kind == parallel.SMin || op.Kind == parallel.UMin))
}

// wasSeen reports whether v, after the first trip, is only ever a value that the loop read from the array at addr.
// Any other, say with a lock bit cleared, may not be there until another thread puts it there.
func (p poller) wasSeen(v, addr *parallel.Value, visited map[*parallel.Value]bool) bool {
	if v = uncast(v); v.IsUndef() || visited[v] {
		return true
	}
	if !p.loop.Defines(v) {
		return false
	}
	visited[v] = true
	var sources []*parallel.Value
	switch op := cmp.Or(v.Def(), v.Region().Owner()); {
	case op == p.loop:
		sources = append(sources, p.next[v.Index()])
	case op.Code == parallel.OpWhile:
		sources = append(sources, op.Inits()[v.Index()], op.Body().Yielded()[v.Index()])
	case op.Code == parallel.OpIf:
		sources = append(sources, op.Then().Yielded()[v.Index()], op.Else().Yielded()[v.Index()])
	case op.Code == parallel.OpSelect || op.Code >= parallel.OpSMin && op.Code <= parallel.OpUMax:
		sources = op.Args()[len(op.Args())-2:]
	default:
		return op.Effects().Has(parallel.Reads) && !op.Effects().Has(parallel.Controls) &&
			(arrayOf(op.Addr()) == arrayOf(addr) || p.a.Of(op.Addr()).Pointer().SameObject(p.a.Of(addr).Pointer()))
	}
	return !slices.ContainsFunc(sources, func(source *parallel.Value) bool { return !p.wasSeen(source, addr, visited) })
}

func arrayOf(addr *parallel.Value) *parallel.Value {
	for op := addr.DefinedBy(parallel.OpOffset); op != nil; op = addr.DefinedBy(parallel.OpOffset) {
		addr = op.Arg(0)
	}
	return addr
}

var equalityPredicates = map[parallel.Kind]bool{parallel.EQ: true, "oeq": true, parallel.NE: false, "une": false}

func uncast(v *parallel.Value) *parallel.Value {
	for op := v.DefinedBy(parallel.OpBitcast); op != nil; op = v.DefinedBy(parallel.OpBitcast) {
		v = op.Arg(0)
	}
	return v
}

// assume adds to known that cond has the given value, and what that says of its operands.
func assume(cond *parallel.Value, truth bool, known parallel.Mapping) {
	if cond.IsLiteral() || known[cond] != nil {
		return
	}
	known[cond] = parallel.Bool(truth)
	switch op := cond.Def(); {
	case op == nil:
	case op.Code == parallel.OpXor && op.Arg(1).IsInt(-1):
		assume(op.Arg(0), !truth, known)
	case op.Code == parallel.OpAnd && truth, op.Code == parallel.OpOr && !truth:
		assume(op.Arg(0), truth, known)
		assume(op.Arg(1), truth, known)
	}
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

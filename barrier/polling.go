package barrier

import (
	"slices"
	"sync"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// PollingLoops returns the rotated loops that may be waiting for another thread. That is any whose end may depend on
// what it observes, unless it is proved to end alone: a counter bounds it, or it retries a compare-and-swap. It errs
// towards too many, which costs time and nothing else.
func PollingLoops(m *parallel.Module, calls *facts.CallGraph, f *parallel.Func) []*parallel.Op {
	analysis := sync.OnceValue(func() *parallel.Analysis { return parallel.Analyse(m, f, parallel.View{}) })
	mayReread := func(op *parallel.Op) bool { return calls.Find(op, observes) != nil || waitsForBlock(op) || IsSync(op) }
	return f.Body.Collect(func(loop *parallel.Op) bool {
		if loop.Code != parallel.OpWhile || loop.Body().Find(mayReread) == nil {
			return false
		}
		p := newPoller(calls, analysis(), loop)
		return len(p.awaited()) > 0 && !p.counts() && !p.retries()
	})
}

// Spins reports whether a polling loop does little but look at the same places again. This decides only its speed.
func Spins(calls *facts.CallGraph, a *parallel.Analysis, loop *parallel.Op) bool {
	p := newPoller(calls, a, loop)
	const small = 64
	return p.loop.Body().Size() <= small && !slices.ContainsFunc(p.awaited(), func(op *parallel.Op) bool {
		drawsTicket := op.Code == parallel.OpAtomic && (op.Kind == parallel.Add || op.Kind == parallel.Inc) && !op.Stored().IsInt(0)
		return op.IsCall() || drawsTicket || !p.isInvariant(op.Addr())
	})
}

// observes reports whether op can legitimately see another thread's write with no barrier in between.
func observes(op *parallel.Op) bool {
	return op.Code == parallel.OpAtomic || op.Code == parallel.OpCAS || op.Code == parallel.OpFence ||
		(op.Code == parallel.OpLoad || op.Code == parallel.OpCopy) && op.Flags.Has(parallel.Volatile|parallel.Rereads)
}

type poller struct {
	calls *facts.CallGraph
	a     *parallel.Analysis
	loop  *parallel.Op
	// next holds what the carried values become on a trip that is not the last.
	next []*parallel.Value
}

func newPoller(calls *facts.CallGraph, a *parallel.Analysis, loop *parallel.Op) poller {
	p, known := poller{calls: calls, a: a, loop: loop}, parallel.Mapping{}
	facts.Assume(p.repeats(), true, known)
	facts.Propagate(loop.Body(), known)
	p.next = known.GetAll(loop.Body().Yielded())
	return p
}

// repeats returns the condition on which the loop goes round again.
func (p poller) repeats() *parallel.Value { return p.loop.Body().Terminator().Cond() }

// endsIf reports whether a trip is the last when cond has the given value.
func (p poller) endsIf(cond *parallel.Value, truth bool) bool {
	known := parallel.Mapping{cond: parallel.Bool(truth)}
	facts.Propagate(p.loop.Body(), known)
	return known.Get(p.repeats()).IsInt(0)
}

// awaited returns the ops that the loop's end depends on, and that may show it what other threads do.
func (p poller) awaited() []*parallel.Op {
	fenced := p.loop.Body().Find(func(op *parallel.Op) bool { return p.calls.Find(op, parallel.Is(parallel.OpFence)) != nil }) != nil
	watches := p.watcher()
	return slices.DeleteFunc(p.slice(p.repeats()), func(op *parallel.Op) bool {
		if op.Code != parallel.OpLoad || observes(op) {
			// The slice has no loads for what a copy or a call reads.
			return p.calls.Find(op, observes) == nil && op.Code != parallel.OpCopy && (!fenced || !op.IsCall())
		}
		space := p.a.Of(op.Addr()).Space
		return space == parallel.PrivateSpace || space == parallel.ConstantSpace || !fenced && !watches(op)
	})
}

// watcher returns a test for the plain loads that a sync has the loop repeat, as a fence would. So a block can watch
// one global flag. A loop that writes nothing has no other use for a sync: a block may then watch many flags, or a
// warp one.
func (p poller) watcher() func(load *parallel.Op) bool {
	syncsBlock := p.loop.Body().Find(parallel.Is(parallel.OpBarrier)) != nil
	syncsWarp, idles := p.loop.Body().Find(IsSync) != nil, len(p.sharedWrites()) == 0
	return func(load *parallel.Op) bool {
		if syncsBlock {
			return p.a.Of(load.Addr()).Space != parallel.SharedSpace && (idles || p.isInvariant(load.Addr()))
		}
		return syncsWarp && idles && p.isInvariant(load.Addr())
	}
}

// sharedWrites returns the loop's ops that may write where other threads can see it.
func (p poller) sharedWrites() []*parallel.Op {
	return p.loop.Body().Collect(func(op *parallel.Op) bool {
		return op.Effects().Has(parallel.Writes) && (op.Effects().Has(parallel.Controls) || p.a.Of(op.Addr()).Space != parallel.PrivateSpace)
	})
}

// isInvariant reports whether v is the same on every trip.
func (p poller) isInvariant(v *parallel.Value) bool { return facts.IsInvariant(v, p.loop) }

// counts reports whether the loop ends when a counter reaches some bound, and that counter leads it through memory.
// One that only counts attempts is a time limit on a wait.
func (p poller) counts() bool {
	return slices.ContainsFunc(p.loop.Carried(), func(counter *parallel.Value) bool {
		next := p.next[counter.Index()]
		return advances(counter, next) && (p.isTested(counter) || p.isTested(next)) && p.walksMemory(counter)
	})
}

// advances reports whether next is a counter plus something that is never zero.
func advances(counter, next *parallel.Value) bool {
	step := facts.Increment(counter, next)
	return step != nil && counter.Type.Bits >= 32 && isNonZero(step, 4)
}

func isNonZero(v *parallel.Value, depth int) bool {
	op := v.Def()
	switch {
	case op == nil || depth == 0:
		return v.IsConst() && !v.IsInt(0)
	case op.Code == parallel.OpMul:
		return isNonZero(op.Arg(0), depth-1) && isNonZero(op.Arg(1), depth-1)
	case op.Code == parallel.OpZExt || op.Code == parallel.OpSExt || op.Code == parallel.OpShl && op.Arg(1).IsConst():
		return isNonZero(op.Arg(0), depth-1)
	}
	return op.Code == parallel.OpBlockDim || op.Code == parallel.OpGridDim
}

// isTested reports whether one outcome of comparing v with something ends the loop.
func (p poller) isTested(v *parallel.Value) bool {
	return slices.ContainsFunc(v.Uses(), func(use parallel.Use) bool {
		switch test := use.Op; test.Code {
		case parallel.OpSExt, parallel.OpZExt:
			return p.isTested(test.Result())
		case parallel.OpICmp:
			return test.Kind != parallel.NE && p.endsIf(test.Result(), true) || test.Kind != parallel.EQ && p.endsIf(test.Result(), false)
		}
		return false
	})
}

func (p poller) walksMemory(counter *parallel.Value) bool {
	return p.loop.Body().Find(func(op *parallel.Op) bool {
		if !op.Effects().Has(parallel.Reads|parallel.Writes) || op.Effects().Has(parallel.Controls) {
			return false
		}
		step, known := facts.CounterStepOf(op.Addr(), p.loop, counter)
		return known && step.Size != 0
	}) != nil
}

// retries reports whether the loop's only write is a compare-and-swap on one address, which expects what the loop
// last saw there, and whose success ends it. Alone, it succeeds by its second trip.
func (p poller) retries() bool {
	writes := p.sharedWrites()
	if len(writes) != 1 || writes[0].Code != parallel.OpCAS || !p.isInvariant(writes[0].Addr()) {
		return false
	}
	cas := writes[0]
	expected := uncast(cas.Arg(1))
	return p.wasSeen(expected, cas) && p.loop.Body().Find(func(test *parallel.Op) bool {
		equal, isEquality := equalityPredicates[test.Kind]
		if test.Code != parallel.OpICmp && test.Code != parallel.OpFCmp || !isEquality {
			return false
		}
		compared := []*parallel.Value{uncast(test.Arg(0)), uncast(test.Arg(1))}
		return slices.Contains(compared, cas.Result()) && slices.Contains(compared, expected) && p.endsIf(test.Result(), equal)
	}) != nil
}

// wasSeen reports whether v, after the first trip, is what cas returned or what a load found at its address.
func (p poller) wasSeen(v *parallel.Value, cas *parallel.Op) bool {
	if slices.Contains(p.loop.Carried(), v) {
		v = uncast(p.next[v.Index()])
	}
	load := v.DefinedBy(parallel.OpLoad)
	return v == cas.Result() || load != nil && p.loop.Contains(load) && load.Addr() == cas.Addr()
}

var equalityPredicates = map[parallel.Kind]bool{parallel.EQ: true, "oeq": true, parallel.NE: false, "une": false}

func uncast(v *parallel.Value) *parallel.Value {
	for op := v.DefinedBy(parallel.OpBitcast); op != nil; op = v.DefinedBy(parallel.OpBitcast) {
		v = op.Arg(0)
	}
	return v
}

package cpuify

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/cpuify/internal/warps"
	"gpu2cpu/parallel"
)

// How many trips a loop makes before it lets other threads run.
const (
	patience       = 256
	inStepPatience = 4096
)

// pacePolling spares a loop that may wait, but more likely works, from giving way on every trip. Probing a hash table
// and drawing tickets are such loops.
//
//	while polls { A; condition %c }    =>    while polls { while (%n) { A; condition %c and %n < 256 }; condition %c }
//
// Where later code counts on its warp having come together again, the count starts afresh whenever a lane leaves. The
// lanes that have left then go on alone only when the others have long been stuck, as on a GPU.
func pacePolling(u *unit) {
	u.requireRotated()
	loops := rewrite.Collect(u.f.Body, stallsAlone)
	if len(loops) == 0 {
		return
	}
	a, nest := u.analyse(), barrier.Find(u.f)
	loops = slices.DeleteFunc(loops, func(loop *parallel.Op) bool { return nest[loop] || newPoller(u, a, loop).spins() })
	inStep := u.f.Body.Find(isActiveMask) != nil
	for _, op := range u.exchanges(a) {
		inStep = inStep || !slices.ContainsFunc(loops, func(loop *parallel.Op) bool { return loop.Contains(op) })
	}
	for _, loop := range loops {
		pace(loop, inStep)
	}
}

// stallsAlone reports whether op is a loop in which a thread may wait while the rest of its block does other things.
func stallsAlone(op *parallel.Op) bool {
	return isPolling(op) && !holdsDirectly(op.Body(), waitsForBlock)
}

func isPolling(op *parallel.Op) bool { return op.Flags.Has(parallel.Polls) }

func isActiveMask(op *parallel.Op) bool { return op.Code == parallel.OpWarp && !warps.IsCollective(op) }

// spins reports whether the loop does little but look at the same places again. This decides only its speed.
func (p poller) spins() bool {
	const small = 64
	return rewrite.Size(p.loop.Body()) <= small && !slices.ContainsFunc(p.awaited(), func(op *parallel.Op) bool {
		drawsTicket := op.Code == parallel.OpAtomic && (op.Kind == parallel.Add || op.Kind == parallel.Inc) && !op.Stored().IsInt(0)
		return isCall(op) || drawsTicket || !p.isInvariant(op.Addr())
	})
}

func pace(loop *parallel.Op, inStep bool) {
	results, end := loop.Results(), loop.Body().Terminator()
	outer := parallel.Before(loop).DoWhile(loop.Inits(), func(b *parallel.Builder, carried []*parallel.Value) (*parallel.Value, []*parallel.Value) {
		b.Move(loop)
		for i, v := range carried {
			loop.SetInit(i, v)
		}
		return parallel.Bool(false), rewrite.Undefs(results)
	})
	for i, result := range results {
		result.ReplaceWith(outer.Results()[i])
		outer.Body().SetYielded(i, result)
	}
	outer.Flags, loop.Flags = loop.Flags, 0
	outer.Body().Terminator().Pos = end.Pos

	unfinished, trips := loop.AddCarried(parallel.Undef(parallel.I1)), loop.AddCarried(rewrite.Int32(0))
	b, limit := parallel.Before(end), patience
	count := b.Binary(parallel.OpAdd, trips, rewrite.Int32(1))
	if inStep {
		present := warpOp(b, parallel.Active)
		allStay := b.ICmp(parallel.EQ, warpOp(b, parallel.Ballot, present, end.Cond()), present)
		count, limit = b.Select(allStay, count, rewrite.Int32(0)), inStepPatience
	}
	loop.Body().SetYielded(unfinished.Index(), end.Cond())
	loop.Body().SetYielded(trips.Index(), count)
	end.SetArg(0, rewrite.And(b, end.Cond(), b.ICmp(parallel.ULT, count, rewrite.Int32(limit))))
	outer.Body().Terminator().SetArg(0, loop.Results()[unfinished.Index()])
}

// warpOp creates a warp op of any kind. It returns nil for a sync.
func warpOp(b *parallel.Builder, kind parallel.Kind, args ...*parallel.Value) *parallel.Value {
	if kind == parallel.Sync {
		b.Op(parallel.OpWarp, parallel.Attrs{Kind: kind}, nil, args...)
		return nil
	}
	return b.Value(parallel.OpWarp, parallel.Attrs{Kind: kind}, parallel.I32, args...)
}

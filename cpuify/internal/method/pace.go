package method

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// How many trips a loop makes before it lets other threads run.
const (
	patience       = 256
	inStepPatience = 4096
)

// PacePolling spares a loop that may wait, but more likely works, from giving way on every trip. Probing a hash table
// and drawing tickets are such loops.
//
//	while polls { A; condition %c }    =>    while polls { while (%n) { A; condition %c and %n < 256 }; condition %c }
//
// Where later code counts on its warp having come together again, the count starts afresh whenever a lane leaves. The
// lanes that have left then go on alone only when the others have long been stuck, as on a GPU.
func PacePolling(u *pass.Unit) {
	u.RequireRotated()
	loops := u.Func.Body.Collect(barrier.StallsAlone)
	if len(loops) == 0 {
		return
	}
	a, nest := u.Analyse(), barrier.Find(u.Func)
	loops = slices.DeleteFunc(loops, func(loop *parallel.Op) bool { return nest[loop] || barrier.Spins(u.Calls, a, loop) })
	inStep := u.Func.Body.Find(barrier.IsActiveMask) != nil
	for _, op := range barrier.AllExchanges(a, u.Func) {
		inStep = inStep || !slices.ContainsFunc(loops, func(loop *parallel.Op) bool { return loop.Contains(op) })
	}
	for _, loop := range loops {
		pace(loop, inStep)
	}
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
		present := b.Warp(parallel.Active)
		allStay := b.ICmp(parallel.EQ, b.Warp(parallel.Ballot, present, end.Cond()), present)
		count, limit = b.Select(allStay, count, rewrite.Int32(0)), inStepPatience
	}
	loop.Body().SetYielded(unfinished.Index(), end.Cond())
	loop.Body().SetYielded(trips.Index(), count)
	end.SetArg(0, rewrite.And(b, end.Cond(), b.ICmp(parallel.ULT, count, rewrite.Int32(limit))))
	outer.Body().Terminator().SetArg(0, loop.Results()[unfinished.Index()])
}

package cpuify

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

const (
	gridSync      = "__gpu2cpu_rt_grid_sync"
	waitForBlocks = "__gpu2cpu_rt_wait_for_blocks"
)

// lowerGridSyncs splits each wait for all the grid's threads into waits for the block's threads and one for the
// other blocks:
//
//	runtime grid_sync    =>    %n = barrier count true; runtime wait_for_blocks %n; barrier
//
// The last of the n calls suspends the block. No fixed thread could do that, since any may have exited. To later
// passes the call writes all memory, like any other of the runtime.
func lowerGridSyncs(u *unit) {
	for _, op := range rewrite.Collect(u.f.Body, isGridSync) {
		b := parallel.Before(op)
		present := vote(b, parallel.Count, parallel.I32, parallel.Bool(true))
		b.Op(parallel.OpRuntime, parallel.Attrs{Symbol: waitForBlocks}, nil, present)
		b.Barrier()
		op.Erase()
	}
}

func isGridSync(op *parallel.Op) bool { return op.Code == parallel.OpRuntime && op.Symbol == gridSync }

package method

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/parallel"
)

// LowerGridSyncs splits each wait for all the grid's threads into waits for the block's threads and one for the
// other blocks:
//
//	runtime grid_sync    =>    %n = barrier count true; runtime wait_for_blocks %n; barrier
//
// The last of the n calls suspends the block. No fixed thread could do that, since any may have exited. To later
// passes the call writes all memory, like any other of the runtime.
func LowerGridSyncs(u *pass.Unit) {
	for _, op := range u.Func.Body.Collect(barrier.IsGridSync) {
		b := parallel.Before(op)
		present := b.Vote(parallel.Count, parallel.I32, parallel.Bool(true))
		b.Runtime(parallel.WaitForBlocks, present)
		b.Barrier()
		op.Erase()
	}
}

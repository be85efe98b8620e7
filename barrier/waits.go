package barrier

import (
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// IsPolling reports whether op is a loop that has been marked as one of the PollingLoops.
func IsPolling(op *parallel.Op) bool { return op.Flags.Has(parallel.Polls) }

// StallsAlone reports whether op is a loop in which a thread may wait while the rest of its block does other things.
func StallsAlone(op *parallel.Op) bool {
	return IsPolling(op) && !slices.ContainsFunc(slices.Collect(op.Body().Ops()), waitsForBlock)
}

// IsGridSync reports whether op waits for all the threads of the grid.
func IsGridSync(op *parallel.Op) bool { return op.Service() == parallel.GridSync }

// IsActiveMask reports whether op asks which lanes of the warp are there.
func IsActiveMask(op *parallel.Op) bool { return op.Code == parallel.OpWarp && !IsCollective(op) }

func waitsForBlock(op *parallel.Op) bool { return op.Code == parallel.OpBarrier || IsGridSync(op) }

// InvolvesOtherThreads reports whether op may wait for other threads, or count on running beside them.
func InvolvesOtherThreads(op *parallel.Op) bool {
	return waitsForBlock(op) || op.Code == parallel.OpWarp || op.Flags.Has(parallel.Polls|parallel.Volatile)
}

// WaitInCall describes the first call in which a thread may have to wait, or returns nil if there is none. Vector code
// cannot stop inside a call.
func WaitInCall(calls *facts.CallGraph, f *parallel.Func) *diag.Diagnostic {
	for _, call := range f.Body.Collect((*parallel.Op).IsCall) {
		if inner := calls.Find(call, InvolvesOtherThreads); inner != nil {
			return diag.Errorf(f.Place(call.Pos), "this recursive or indirect call may wait for other threads").
				WithNote(f.Place(inner.Pos), "it waits here")
		}
	}
	return nil
}

package interp

import (
	"slices"

	"gpu2cpu/parallel"
)

// The interpreter trusts no proof that a loop ends alone. In any loop that may observe other threads, a thread gives
// way once it is plainly stuck, and otherwise every so often.
const (
	tripsInATurn = 256
	// patience is for how many turns lanes wait to converge with one that is busy in a loop.
	patience = 16
)

// observes reports whether op may show a thread what another has written since the last barrier.
func observes(op *parallel.Op) bool {
	switch op.Code {
	case parallel.OpAtomic, parallel.OpCAS, parallel.OpFence, parallel.OpCall, parallel.OpCallIndirect:
		return true
	}
	return op.Flags.Has(parallel.Volatile | parallel.Rereads)
}

// progress follows one thread round one loop.
type progress struct {
	trips   int
	changes int      // the thread's, at the end of the last trip
	carried []uint64 // likewise
}

// endTrip is called when the values for a loop's next trip have been sent.
func (t *thread) endTrip(loop *instruction, p *progress) {
	if t.member == nil || !loop.regions[0].observes && !loop.Flags.Has(parallel.Polls) {
		return
	}
	stuck := p.trips > 0 && p.changes == t.changes && slices.Equal(p.carried, t.inFlight) && loop.Code == parallel.OpWhile
	p.trips, p.changes, p.carried = p.trips+1, t.changes, append(p.carried[:0], t.inFlight...)
	if stuck || loop.Flags.Has(parallel.Polls) {
		t.wait(polling, loop)
	} else if p.trips%tripsInATurn == 0 {
		t.wait(busy, loop)
	}
}

// awaitsBusyLane reports whether the converging lanes of a warp should wait for another turn.
func awaitsBusyLane(warp []*member) bool {
	return len(those(warp, busy)) > 0 && slices.ContainsFunc(those(warp, converging), func(m *member) bool { return m.held < patience })
}

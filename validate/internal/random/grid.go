package random

import (
	"iter"
	"slices"
)

// gridState is what the evaluators of all blocks share.
type gridState struct {
	*Kernel
	globals []*storage     // by array; nil for those of a block
	senders map[uint64]int // the block that raised each flag
	work    int

	phase    int   // the grid-wide barriers passed
	arrivals int   // at the next one
	gridSync *stmt // which that is
}

// evaluate sets the results and the guards, if the kernel is valid. Each block is a coroutine, which runs until it
// ends or has to wait for another.
func (k *Kernel) evaluate() (o *objection) {
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case *objection:
			o = cause
		default:
			panic(cause)
		}
	}()
	k.exactSums, k.exactMath, k.blocksMeet, k.spins = true, true, false, 0
	g := &gridState{Kernel: k, globals: make([]*storage, len(k.arrays)), senders: map[uint64]int{}}
	var blocks []func() (*stmt, bool)
	for id := range volume(k.grid) {
		advance, stop := iter.Pull(g.runBlock(id))
		defer stop()
		blocks = append(blocks, advance)
	}
	for len(blocks) > 0 {
		var stalled *stmt
		before := g.work
		blocks = slices.DeleteFunc(blocks, func(advance func() (*stmt, bool)) bool {
			at, waits := advance()
			if waits {
				stalled = at
			}
			return !waits
		})
		if stalled != nil && g.work == before {
			return &objection{reason: "a wait never ends", at: stalled}
		}
	}
	k.results = make([][]byte, len(k.arrays))
	for i, s := range g.globals {
		if s != nil {
			k.results[i] = s.data
		}
	}
	return nil
}

// abandoned unwinds a block that is waiting when the evaluation ends.
type abandoned struct{}

// runBlock runs one block, and yields each statement at which it has to wait.
func (g *gridState) runBlock(id int) iter.Seq[*stmt] {
	return func(yield func(*stmt) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (abandoned{}) {
				panic(cause)
			}
		}()
		e := &evaluator{gridState: g, blockID: id, yield: yield}
		e.run(g.body, e.startBlock())
	}
}

func (e *evaluator) letOthersRun() {
	if !e.yield(e.current) {
		panic(abandoned{})
	}
}

// syncGrid waits until every block has come to the same grid-wide barrier.
func (e *evaluator) syncGrid(s *stmt, active threads) {
	e.barrier(active)
	if e.arrivals > 0 && e.gridSync != s {
		e.object("blocks reach different grid-wide barriers")
	}
	phase := e.phase
	e.gridSync, e.blocksMeet = s, e.blocksMeet || volume(e.grid) > 1
	e.work++
	if e.arrivals++; e.arrivals == volume(e.grid) {
		e.phase, e.arrivals = phase+1, 0
	}
	for e.phase == phase {
		e.letOthersRun()
	}
}

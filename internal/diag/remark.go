package diag

import "gpu2cpu/parallel"

// Topic says what a remark is about.
type Topic string

// The topics of remarks.
const (
	Method         Topic = "method"          // how a kernel runs
	Fallback       Topic = "fallback"        // why auto chose fibers; the one topic that every build shows
	Turns          Topic = "turns"           // a place where threads may wait for each other
	BarrierRemoved Topic = "barrier-removed" // a barrier that ordered nothing
	BarrierKept    Topic = "barrier-kept"
	Spill          Topic = "spill"      // a value kept in the scratchpad across a barrier
	Vectorised     Topic = "vectorised" // a thread loop and its width
	Gather         Topic = "gather"
	Scatter        Topic = "scatter"
	DivergentLoop  Topic = "divergent-loop"
	LaneByLane     Topic = "lane-by-lane"
	Optimised      Topic = "optimised" // any other transformation that fired
)

// Remark is one thing that the compiler decided.
type Remark struct {
	Pos     parallel.Pos
	Func    string // the name of the version of the kernel in the IR
	Kernel  string // the kernel's symbol
	Topic   Topic
	Message string
	Amount  int64 // bytes per thread for Spill, lanes for Vectorised
}

func (r Remark) String() string { return Line(r.Pos, "remark", r.Message) }

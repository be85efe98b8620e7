package method

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// ExpandPrivate gives private memory that is live across a barrier one place for each thread in the scratchpad:
//
//	parallel threads { %p = private size=4; A(%p); barrier; B(%p) }
//
// becomes
//
//	%s = scratch size=4*threads; parallel threads { A(%s + 4 * thread_id); barrier; B(%s + 4 * thread_id) }
//
// Arrays are interleaved where possible, so that the threads' copies of each element are contiguous.
func ExpandPrivate(u *pass.Unit) {
	raisePrivates(u.Func)
	nest := barrier.Find(u.Func)
	for _, loop := range u.Func.ThreadLoops() {
		if !nest[loop] {
			continue
		}
		segments := nest.Segments(loop)
		homes := map[*parallel.Value]privateHome{}
		for _, private := range loop.Body().Collect(parallel.Is(parallel.OpPrivate)) {
			homes[private.Result()] = homeOf(u, loop, segments, private)
		}
		for _, segment := range segments.All {
			local := parallel.Mapping{}
			segment.Visit(func(top *parallel.Op, use parallel.Use) {
				v := use.Op.Arg(use.Slot)
				if home, ok := homes[v]; ok && local[v] == nil {
					local[v] = home(parallel.Before(top))
				}
				use.Op.SetArg(use.Slot, local.Get(v))
			})
		}
	}
	rewrite.RemoveDeadCode(u.Func)
}

// privateHome computes the address of a thread's private memory, for one segment.
type privateHome func(*parallel.Builder) *parallel.Value

func homeOf(u *pass.Unit, loop *parallel.Op, segments barrier.Segments, private *parallel.Op) privateHome {
	if !crossesBarrier(segments, private) {
		return func(b *parallel.Builder) *parallel.Value { return b.Private(private.Size, private.Align) }
	}
	threads := threadCapacity(u)
	if private.Size > private.Align {
		reportSpill(u, private.Pos, private.Size, "a private array")
		threads += paddingThreads
	}
	stride := rewrite.Interleave(private, threads)
	base := rewrite.Scratch(parallel.Before(loop), parallel.LaneStride(private)*threads, private.Align)
	return func(b *parallel.Builder) *parallel.Value {
		return rewrite.Element(b, base, rewrite.ThreadID(b), stride)
	}
}

// paddingThreads keeps the elements of an interleaved array from all falling in the same cache sets.
const paddingThreads = 16

// crossesBarrier reports whether private memory is used by more than one segment, or by more than one run of one.
func crossesBarrier(segments barrier.Segments, private *parallel.Op) bool {
	uses := facts.UsesOf(private.Result())
	var only *barrier.Segment
	for _, op := range append(uses.Offsets, uses.Accesses...) {
		if only != nil && segments.Of[op] != only {
			return true
		}
		only = segments.Of[op]
	}
	if uses.Escapes || only == nil {
		return uses.Escapes
	}
	for op := only.End.Outer(); op != nil; op = op.Outer() {
		if op.IsLoop() {
			return true
		}
	}
	return false
}

// threadCapacity returns the most threads that a block of this version can have.
func threadCapacity(u *pass.Unit) int64 {
	if block := u.Func.Kernel.Block; block != [3]int{} {
		return int64(block[0] * block[1] * block[2])
	}
	return parallel.MaxBlockThreads
}

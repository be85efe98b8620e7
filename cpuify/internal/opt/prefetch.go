package opt

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

const (
	prefetchAhead = 2  // blocks
	maxPrefetches = 20 // in a thread loop
)

// Prefetch has each block fetch the global memory that a later one will use:
//
//	%v = load %p    =>    prefetch %p + (%p in the block after next - %p in this one); %v = load %p
//
// A worker runs neighbouring blocks in turn, so together they stream through memory. But a tile or a grid-stride
// loop makes many short streams at once, more than the hardware follows. One long stream is left to the hardware.
func Prefetch(u *pass.Unit) {
	if u.Func.BlockLoop().Outer() != nil || u.Func.Kernel.Fuses > 0 { // the streams are long already
		return
	}
	a := u.AnalyseVectors()
	for _, loop := range u.Func.ThreadLoops() {
		for _, op := range streamingAccesses(a, loop) {
			b := parallel.Before(loop)
			now, later := newForecast(b, loop, 0), newForecast(b, loop, prefetchAhead)
			from, to := now.value(op.Addr()), later.value(op.Addr())
			if from == nil || to == nil || !later.moves {
				continue
			}
			distance := b.Binary(parallel.OpSub, b.Convert(parallel.OpPtrToInt, to, parallel.I64), b.Convert(parallel.OpPtrToInt, from, parallel.I64))
			b = parallel.Before(op)
			b.Op(parallel.OpPrefetch, parallel.Attrs{}, nil, b.Offset(op.Addr(), distance, 1))
			u.Remark(op.Pos, diag.Optimised, "this %s prefetches for a later block", op.Code)
		}
	}
}

// streamingAccesses returns the contiguous accesses to global memory that form many streams in a block. Of those to
// one array it keeps the least guarded, since the others are usually at the edges of the same tile.
func streamingAccesses(a *parallel.Analysis, loop *parallel.Op) []*parallel.Op {
	accesses := loop.Body().Collect(func(op *parallel.Op) bool {
		if op.Code != parallel.OpLoad && op.Code != parallel.OpStore {
			return false
		}
		addr := a.Of(op.Addr())
		size := op.AccessType().ElemSize()
		contiguous := !addr.Layout.IsDynamic && addr.Layout.Stride == size
		return addr.Space == parallel.GlobalSpace && contiguous && !hasTemporalReuse(op, loop) &&
			(addr.Varies != parallel.AlongX || op.OutermostLoop(loop) != nil)
	})
	var kept []*parallel.Op
	for _, op := range accesses[:min(len(accesses), 8*maxPrefetches)] {
		base, _ := facts.BaseOf(op.Addr())
		covered := slices.ContainsFunc(kept, func(other *parallel.Op) bool {
			otherBase, _ := facts.BaseOf(other.Addr())
			return otherBase == base ||
				other.Outer() != op.Outer() && other.Outer().Contains(op) && a.Of(other.Addr()).Pointer().SameObject(a.Of(op.Addr()).Pointer())
		})
		if !covered && len(kept) < maxPrefetches {
			kept = append(kept, op)
		}
	}
	return kept
}

// hasTemporalReuse reports whether an access stays in the same cache lines for several trips of its innermost loop.
func hasTemporalReuse(op, threads *parallel.Op) bool {
	const shortStep = 16
	loop := op.Outer()
	for loop != threads && !loop.IsLoop() {
		loop = loop.Outer()
	}
	if loop.Code != parallel.OpFor {
		return false
	}
	step, known := facts.CounterStepOf(op.Addr(), loop, loop.Counter())
	counts, constant := loop.Step().Int()
	return known && constant && max(step.Size, -step.Size)*counts <= shortStep
}

// forecast recomputes values, in front of a thread loop, for the first thread and first trip of a later block.
type forecast struct {
	b      *parallel.Builder
	loop   *parallel.Op
	ahead  int
	values parallel.Mapping
	budget int
	moves  bool // whether anything depended on the block
}

func newForecast(b *parallel.Builder, loop *parallel.Op, ahead int) *forecast {
	return &forecast{b: b, loop: loop, ahead: ahead, values: parallel.Mapping{}, budget: 40}
}

// value returns the forecast of v, or nil if that would take a load.
func (f *forecast) value(v *parallel.Value) *parallel.Value {
	if known, ok := f.values[v]; ok {
		return known
	}
	op := v.Def()
	switch f.budget--; {
	case f.budget < 0:
		return nil
	case op == nil && f.loop.Defines(v):
		inner := v.Region().Owner()
		if inner.Code == parallel.OpFor && v == inner.Counter() {
			f.values[v] = f.value(inner.Lower())
		} else {
			f.values[v] = f.value(inner.Inits()[slices.Index(inner.Carried(), v)])
		}
	case op == nil || !op.IsPure():
		if f.loop.Defines(v) {
			return nil
		}
		return v
	case op.Code == parallel.OpThreadIdx || op.Code == parallel.OpThreadID:
		return rewrite.Int32(0)
	case op.Code == parallel.OpBlockIdx && op.Kind == parallel.X:
		f.moves = true
		f.values[v] = f.b.Binary(parallel.OpAdd, f.b.Index(op.Code, op.Kind), rewrite.Int32(f.ahead))
	default:
		for _, arg := range op.Args() {
			if f.values[arg] = f.value(arg); f.values[arg] == nil {
				return nil
			}
		}
		f.b.Clone(op, f.values).Flags = 0
	}
	return f.values[v]
}

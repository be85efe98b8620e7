package simd

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// A histogram in shared memory counts one lane at a time. If only some lanes count, the loop over them ends where no
// processor can predict, and if many share a bin, each waits for the last. But counts commute. So where nothing else in a
// thread loop looks at the bins, the lanes that count are compacted into a queue, which is drained when it is full and at
// the end. The runtime counts the commonest bins in it by vectors.

const (
	queueLength   = 1024
	drainedBeyond = 16 // entries that the runtime may overwrite
	maxQueues     = 4  // of a thread loop
	binBytes      = 4
)

// queue holds the bins that an atomic has yet to add its constant to.
type queue struct {
	op              *parallel.Op
	bins            *parallel.Op // gives the shared variable
	entries, length *parallel.Value
}

// canCompress reports whether the machine has an instruction for that.
func (v *vectoriser) canCompress(t parallel.Type) bool {
	return v.opts.Machine.HasMaskRegisters() && t.Elem() == parallel.I32 && 8 <= t.Lanes && t.Lanes <= 16
}

// openQueues makes an empty queue, in front of the thread loop, for each atomic that can have one.
func (v *vectoriser) openQueues() {
	if !v.canCompress(parallel.I32.Vector(v.lanes)) || !v.opts.enables(countQueues) {
		return
	}
	for _, op := range v.loop.Body().Collect(v.isCount) {
		if len(v.queues) < maxQueues && v.loop.Body().Find(func(other *parallel.Op) bool { return v.mayNotice(other, op) }) == nil {
			b := parallel.Before(v.loop)
			entries := rewrite.Scratch(b, int64(binBytes*(queueLength+v.groups()*v.lanes+drainedBeyond)), binBytes)
			q := queue{op, facts.RootOf(op.Addr()).Def(), entries, b.Private(4, 4)}
			b.Store(q.length, rewrite.Int32(0))
			v.queues = append(v.queues, q)
		}
	}
}

// isCount reports whether op, in a loop, adds a constant to one element of a shared array that each lane picks.
func (v *vectoriser) isCount(op *parallel.Op) bool {
	if op.Code != parallel.OpAtomic || op.Kind != parallel.Add || op.IsUsed() || op.AccessType() != parallel.I32 ||
		!op.Stored().IsConst() || op.OutermostLoop(v.loop) == nil || v.tail != nil && v.tail.Contains(op) {
		return false
	}
	addr := op.Addr()
	for ; addr.DefinedBy(parallel.OpOffset) != nil; addr = addr.Def().Arg(0) {
		if addr.Def().Scale%binBytes != 0 {
			return false
		}
	}
	return addr.DefinedBy(parallel.OpAddr) != nil && v.a.Of(addr).Space == parallel.SharedSpace && v.layout(op.Addr()).IsDynamic
}

// mayNotice reports whether op could tell that a count has been put off.
func (v *vectoriser) mayNotice(op, count *parallel.Op) bool {
	if !facts.IsAccess(op) {
		return op.Effects().Has(parallel.Reads | parallel.Writes)
	}
	commutes := op.Code == parallel.OpAtomic && op.Kind == parallel.Add && !op.IsUsed() && op.AccessType() == count.AccessType()
	return !commutes && v.a.Of(op.Addr()).Pointer().MayAlias(v.a.Of(count.Addr()).Pointer())
}

// enqueue adds the bins of a step's active lanes.
func (v *vectoriser) enqueue(b *parallel.Builder, q queue, m mask) {
	v.remark(q.op, diag.Optimised, "the lanes that count are compacted into a queue")
	length := b.Load(parallel.I32, q.length)
	for g := range v.groups() {
		bins, added := parallel.Const(parallel.I32.Vector(v.lanes), 0), rewrite.Int32(v.lanes)
		for offset := q.op.Addr().Def(); offset != q.bins; offset = offset.Arg(0).Def() {
			index := resize(b, v.vector(b, offset.Arg(1), g), bins.Type)
			bins = b.Binary(parallel.OpAdd, rewrite.With(b, parallel.OpMul, index, offset.Scale/binBytes), bins)
		}
		if on := m.of(g); on != nil {
			bins, added = b.Compress(bins, on), b.Math(parallel.PopCount, maskBits(b, on))
		}
		b.Store(rewrite.Element(b, q.entries, length, binBytes), bins)
		length = b.Binary(parallel.OpAdd, length, added)
	}
	b.Store(q.length, length)
	b.When(b.ICmp(parallel.UGE, length, rewrite.Int32(queueLength)), q.drain).Flags = parallel.Unlikely
}

// drain makes all the counts. That is out of line, so that it has the registers to itself.
func (q queue) drain(b *parallel.Builder) {
	b.Runtime(parallel.CountQueue, b.Clone(q.bins, parallel.Mapping{}).Result(), q.entries, b.Load(parallel.I32, q.length), q.op.Stored())
	b.Store(q.length, rewrite.Int32(0))
}

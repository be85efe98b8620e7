package opt

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// SplitAtomics makes one atomic for the whole block out of each thread's, where they have one address and nobody
// looks at the old value:
//
//	parallel threads { atomic add %p, %v }
//
// becomes
//
//	parts = 0; parallel threads { parts[threadIdx.x % ratio] += %v }; atomic add %p, sum(parts)
//
// CUDA leaves the order of atomics open, so floats are split too. Where they end the kernel, all the blocks that a worker
// runs in turn share the parts.
func SplitAtomics(u *pass.Unit) {
	a := u.Analyse()
	s := splitting{ratio: u.VectoriserOptions().Width(), position: 1, inner: true}
	for _, loop := range u.Func.ThreadLoops() {
		if atomics := deferrableAtomics(a, loop); len(loop.Args()) == 0 && len(atomics) > 0 {
			for _, op := range atomics {
				u.Remark(op.Pos, diag.Optimised, "the block's threads combine their values and share one atomic")
			}
			s.atomics(sharingScope(a, u.Func, loop, atomics), atomics)
		}
	}
}

// sharingScope returns the block loop if the atomics can wait until that has ended, and otherwise their thread loop. Blocks
// that never synchronise cannot count on seeing each other's updates, but by the order of the grid's rows.
func sharingScope(a *parallel.Analysis, f *parallel.Func, threads *parallel.Op, atomics []*parallel.Op) *parallel.Op {
	blocks := f.BlockLoop()
	if threads.Outer() != blocks || blocks.Outer() != nil || !threads.Next().IsTerminator() ||
		slices.ContainsFunc(atomics, func(op *parallel.Op) bool { return !facts.IsLaunchConstant(op.Addr()) }) ||
		f.Body.Find(func(op *parallel.Op) bool {
			return op.Effects().Has(parallel.Synchronises) && op.Code != parallel.OpWarp
		}) != nil {
		return threads
	}
	if axes, pitches := barrier.BlockOrder(a, f); axes != 0 || len(pitches) > 0 {
		return threads
	}
	for _, op := range atomics {
		op.SetArg(0, parallel.Before(blocks).Recompute(op.Addr(), parallel.Mapping{}, parallel.Outside(blocks)))
	}
	return blocks
}

// deferrableAtomics returns, in order, the atomics that may as well happen when the thread loop has ended.
func deferrableAtomics(a *parallel.Analysis, loop *parallel.Op) []*parallel.Op {
	var accesses []barrier.Access
	for op := range loop.Body().Walk() {
		if op.Effects().Has(parallel.Synchronises) && op.Code != parallel.OpWarp {
			return nil
		}
		if op.Code != parallel.OpWarp || op.Kind == parallel.Sync {
			accesses = append(accesses, barrier.Accesses(a, op)...)
		}
	}
	const mostSplit = 16
	var deferred []*parallel.Op
	for i, access := range slices.Backward(accesses) {
		op := access.Op
		if len(deferred) == mostSplit || !isBlindReduction(op) || loop.Defines(op.Addr()) {
			continue
		}
		repeats := op.OutermostLoop(loop)
		mayNotice := func(other barrier.Access) bool {
			commutes := isBlindReduction(other.Op) && other.Op.Kind == op.Kind && other.Op.Result().Type == op.Result().Type
			return access.Conflicts(other) && !commutes
		}
		noticed := slices.ContainsFunc(accesses[i+1:], func(later barrier.Access) bool {
			return mayNotice(later) && !slices.Contains(deferred, later.Op)
		}) || repeats != nil && slices.ContainsFunc(accesses, func(other barrier.Access) bool {
			return mayNotice(other) && repeats.Contains(other.Op)
		})
		if !noticed {
			deferred = append(deferred, op)
		}
	}
	slices.Reverse(deferred)
	return deferred
}

func isBlindReduction(op *parallel.Op) bool {
	return op.Code == parallel.OpAtomic && !op.IsUsed() && parallel.Identity(op.Kind, op.Result().Type) != nil
}

func (s splitting) atomics(loop *parallel.Op, atomics []*parallel.Op) {
	var reductions []reduction
	for _, op := range atomics {
		reductions = append(reductions, reduction{op.Kind, op.Result().Type})
	}
	before, after := parallel.Before(loop), parallel.After(loop)
	p := s.allocate(before, reductions)
	for i, op := range atomics {
		p.reset(before, i)
		after.Pos = op.Pos
		total, bits := p.combine(after, i), parallel.Int(op.Result().Type.Bits)
		// If no thread took part, the address need not be valid.
		changed := after.ICmp(parallel.NE, after.Convert(parallel.OpBitcast, total, bits), parallel.Const(bits, reductions[i].identity().Bits()))
		after.When(changed, func(b *parallel.Builder) { b.Value(parallel.OpAtomic, op.Attrs, total.Type, op.Addr(), total) })

		b := parallel.Before(op)
		op.SetArg(0, p.at(b, i, b.Binary(parallel.OpURem, b.Index(parallel.OpThreadIdx, parallel.X), rewrite.Int32(s.ratio))))
		op.Flags |= parallel.Unshared
	}
}

package cpuify

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// These mirror cudart/runtime/abi.h.
const maxPartialSums = 4

var sumTypes = []parallel.Type{parallel.I32, parallel.I64, parallel.F32, parallel.F64}

// partialSums gives each worker its own copy of an array that the kernel only adds to, such as a histogram:
//
//	atomic add %p, %v    =>    if %p - start < bytes { atomic add unshared sums + (%p - start), %v } else { atomic add %p, %v }
//
// The runtime adds the copies to the array when the workers finish. Where a copy would not pay, or another parameter
// could reach the array, it sets bytes to zero.
func partialSums(u *unit) {
	a := u.analyse()
	var accesses []barrier.Access
	for op := range u.f.Body.Walk() {
		if op.Flags.Has(parallel.Polls) {
			return
		}
		if op.Code != parallel.OpWarp {
			accesses = append(accesses, barrier.Accesses(a, op)...)
		}
	}
	arrays := 0
	for _, parameter := range u.f.Body.Args() {
		if atomics := deferrableSums(a, accesses, parameter); len(atomics) > 0 && arrays < maxPartialSums {
			arrays++
			u.sumApart(parameter, atomics)
		}
	}
}

// deferrableSums returns the frequent atomics that add to a parameter's array, if nothing else in the kernel could
// tell that they are put off.
func deferrableSums(a *parallel.Analysis, accesses []barrier.Access, parameter *parallel.Value) []*parallel.Op {
	first := slices.IndexFunc(accesses, func(x barrier.Access) bool { return parameterOf(x) == parameter })
	if first < 0 {
		return nil
	}
	sum := accesses[first]
	var frequent []*parallel.Op
	for _, other := range accesses {
		op := other.Op
		switch {
		case parameterOf(other) == parameter:
			if !isBlindReduction(op) || op.Kind != parallel.Add && op.Kind != parallel.FAdd ||
				op.AccessType() != sum.Op.AccessType() || !slices.Contains(sumTypes, op.AccessType()) {
				return nil
			}
			if !outsideThreadLoops(op) && (!a.Uniform(op.Addr()) || outermostLoop(op, nil) != nil) {
				frequent = append(frequent, op)
			}
		case sum.Conflicts(other) && (!apartIfUnaliased(sum, other) || op.Flags.Has(parallel.Volatile)):
			return nil
		}
	}
	return frequent
}

func (u *unit) sumApart(parameter *parallel.Value, atomics []*parallel.Op) {
	const tripsOfALoop = 16
	perThread := 0
	for _, op := range atomics {
		if perThread++; outermostLoop(op, nil) != nil {
			perThread += tripsOfALoop
		}
	}
	sumType := slices.Index(sumTypes, atomics[0].AccessType())
	b, answer := u.askRuntime("partial_sums", parallel.Ptr, parameter, rewrite.Int32(sumType), rewrite.Int32(perThread))
	field := func(t parallel.Type, i int64) *parallel.Value {
		return b.Load(t, b.Offset(answer, rewrite.Int64(i), 8))
	}
	start, bytes, sums := field(parallel.I64, 0), field(parallel.I64, 1), field(parallel.Ptr, 2)
	for _, op := range atomics {
		u.remark(op.Pos, diag.Optimised, "each worker adds to its own copy of this array, if it is small enough")
		b := parallel.Before(op)
		at := b.Binary(parallel.OpSub, b.Convert(parallel.OpPtrToInt, op.Addr(), parallel.I64), start)
		b.If(b.ICmp(parallel.ULT, at, bytes), func(b *parallel.Builder) []*parallel.Value {
			b.Value(parallel.OpAtomic, parallel.Attrs{Kind: op.Kind, Flags: parallel.Unshared}, op.AccessType(), b.Offset(sums, at, 1), op.Stored())
			return nil
		}, func(b *parallel.Builder) []*parallel.Value {
			b.Move(op)
			return nil
		})
	}
}

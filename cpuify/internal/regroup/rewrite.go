package regroup

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/cpuify/internal/simd"
	"gpu2cpu/parallel"
)

// turned returns a copy of a version for the launch in which an axis of the blocks, and one of the grid, trade places with x.
func turned(u *pass.Unit, threadAxis, blockAxis int) *pass.Unit {
	f := u.Func.Clone()
	f.Kernel.ThreadAxis, f.Kernel.BlockAxis, f.Kernel.Block = threadAxis, blockAxis, parallel.Turn(f.Kernel.Block, threadAxis)
	if blockAxis != 0 {
		f.Kernel.Ordered, f.Kernel.Pitches = barrier.BlockOrder(u.Analyse(), u.Func)
	}
	threads, blocks := parallel.Turn([3]int{0, 1, 2}, threadAxis), parallel.Turn([3]int{0, 1, 2}, blockAxis)
	for op := range f.Body.Walk() {
		switch op.Code {
		case parallel.OpThreadIdx, parallel.OpBlockDim:
			op.Kind = parallel.Axes[threads[op.Kind.Axis()]]
		case parallel.OpBlockIdx, parallel.OpGridDim:
			op.Kind = parallel.Axes[blocks[op.Kind.Axis()]]
		}
	}
	return u.For(f)
}

// fused returns a copy of a version with one block shape that runs wide blocks. It works out the indices that a thread
// had from its place in the row, g = blockIdx.x * blockDim.x + threadIdx.x, which stays the same:
//
//	p[blockIdx.x * 4 + threadIdx.x] = threadIdx.x    =>    p[g] = g - g / 4 * 4
//
// A sum of the indices is computed as if the row were one block. Only where that is wrong, and is used for more than
// another sum, is it put right.
func fused(u *pass.Unit) *pass.Unit {
	f := u.Func.Clone()
	k, threads, width := f.Kernel, f.ThreadLoops()[0], f.Kernel.Block[0]
	indices := f.Body.Collect(func(op *parallel.Op) bool {
		return isIndex(op, parallel.OpThreadIdx, 0) || isIndex(op, parallel.OpBlockIdx, 0)
	})
	var d drifts
	if width > 1 {
		d = driftsOf(f, 0, 0)
	}
	b := parallel.AtStart(threads.Body(), threads.Pos)
	exact := parallel.Attrs{Flags: parallel.NSW | parallel.NUW} // the runtime fuses no longer rows
	first := b.Value(parallel.OpMul, exact, parallel.I32, b.Index(parallel.OpBlockIdx, parallel.X), b.Index(parallel.OpBlockDim, parallel.X))
	place := b.Value(parallel.OpAdd, exact, parallel.I32, first, b.Index(parallel.OpThreadIdx, parallel.X))
	d.putRight(rewrite.With(b, parallel.OpUDiv, place, int64(width)))
	for _, op := range indices {
		if (op.Code == parallel.OpThreadIdx) == (width > 1) {
			op.ReplaceWith(place)
		} else {
			op.ReplaceWith(rewrite.Int32(0))
		}
	}
	rewrite.Simplify(f)

	k.Parts, k.Block, k.Fuses = k.Block, [3]int{}, parallel.MaxBlockThreads
	k.XMultiple = max(simd.RowMultiple(f, false, u.VectoriserOptions()), width&-width)
	if fewest, _ := k.Fusing(width); k.Parts[1]*k.Parts[2] > 1 && f.Body.Find((*parallel.Op).IsLoop) != nil {
		const strip = 64 // threads, so that what the rows of a block share stays in the cache
		k.Fuses = max(strip, fewest*width)
	}
	return u.For(f)
}

// letFuse lets a version for blocks of many shapes, which cannot tell, run wide ones too.
func letFuse(f *parallel.Func) {
	driftsOf(f, 0, 0).dropPromises()
	f.Kernel.Fuses = parallel.MaxBlockThreads
}

// seesOnlyGlobal reports whether f uses an index of its threads and one of its blocks, and only to count threads along the grid.
func seesOnlyGlobal(f *parallel.Func, threadAxis, blockAxis int) bool {
	d := driftsOf(f, threadAxis, blockAxis)
	return len(d.leaks) == 0 && len(d.sums) > 0
}

func isIndex(op *parallel.Op, code parallel.Opcode, axis int) bool {
	return op.Code == code && op.Kind.Axis() == axis
}

// drifts says what would change if a thread were counted from the block before its own, along one axis.
type drifts struct {
	// by holds how much each value would grow. If the blocks have no known width, the unit is that width.
	by    map[*parallel.Value]int64
	sums  []*parallel.Op // that take a value which drifts
	leaks []parallel.Use // the other uses of one
}

func driftsOf(f *parallel.Func, threadAxis, blockAxis int) drifts {
	d, width := drifts{by: map[*parallel.Value]int64{}}, int64(f.Kernel.Block[threadAxis])
	is := func(v *parallel.Value, code parallel.Opcode, axis int) bool {
		if op := v.Def(); op != nil && isExtension(op) {
			v = op.Arg(0)
		}
		return v.IsIndex(code, parallel.Axes[axis])
	}
	isFactor := func(v *parallel.Value) bool {
		return width == 0 && (is(v, parallel.OpBlockIdx, blockAxis) || is(v, parallel.OpBlockDim, threadAxis))
	}
	short := map[*parallel.Value]bool{} // values that are at most the thread's place in the row, and so do not wrap
	for op := range f.Body.Walk() {
		switch {
		case isIndex(op, parallel.OpThreadIdx, threadAxis):
			d.by[op.Result()], short[op.Result()] = max(width, 1), true
		case width > 0 && isIndex(op, parallel.OpBlockIdx, blockAxis),
			op.Code == parallel.OpMul && isFactor(op.Arg(0)) && isFactor(op.Arg(1)) &&
				is(op.Arg(0), parallel.OpBlockIdx, blockAxis) != is(op.Arg(1), parallel.OpBlockIdx, blockAxis):
			d.by[op.Result()], short[op.Result()] = -1, true
		case isExtension(op) && isFactor(op.Result()):
		case !slices.ContainsFunc(op.Args(), func(arg *parallel.Value) bool { return d.by[arg] != 0 || isFactor(arg) }):
		case isSum(op) && !slices.ContainsFunc(op.Args(), isFactor) && (!isExtension(op) || short[op.Arg(0)]):
			for slot, arg := range op.Args() {
				factor, _ := op.LinearFactor(slot)
				d.by[op.Result()] += factor * d.by[arg]
			}
			scalesBlock := (op.Code == parallel.OpMul || op.Code == parallel.OpShl) && op.Arg(0).IsIndex(parallel.OpBlockIdx, parallel.Axes[blockAxis])
			short[op.Result()] = scalesBlock && -width <= d.by[op.Result()] && d.by[op.Result()] < 0
			d.sums = append(d.sums, op)
		default:
			for slot, arg := range op.Args() {
				if d.by[arg] != 0 || isFactor(arg) {
					d.leaks = append(d.leaks, parallel.Use{Op: op, Slot: slot})
				}
			}
		}
	}
	return d
}

func isExtension(op *parallel.Op) bool {
	return (op.Code == parallel.OpSExt || op.Code == parallel.OpZExt) && op.Result().Type == parallel.I64
}

func isSum(op *parallel.Op) bool {
	_, linear := op.LinearFactor(0)
	return linear && (op.Code != parallel.OpSExt && op.Code != parallel.OpZExt || isExtension(op))
}

// dropPromises takes back that the sums do not wrap, since their parts are no longer the same.
func (d drifts) dropPromises() {
	for _, op := range d.sums {
		op.Flags = 0
	}
}

// putRight undoes the drifts that show, for a thread that is counted from so many blocks before its own.
func (d drifts) putRight(blocks *parallel.Value) {
	d.dropPromises()
	for _, use := range d.leaks {
		b, v := parallel.Before(use.Op), use.Op.Arg(use.Slot)
		if v.Type == parallel.Ptr {
			use.Op.SetArg(use.Slot, b.Offset(v, rewrite.With(b, parallel.OpMul, b.Convert(parallel.OpZExt, blocks, parallel.I64), -d.by[v]), 1))
		} else {
			use.Op.SetArg(use.Slot, b.Binary(parallel.OpAdd, v, rewrite.With(b, parallel.OpMul, b.Convert(parallel.OpZExt, blocks, v.Type), -d.by[v])))
		}
	}
}

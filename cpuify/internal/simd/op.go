package simd

import (
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

func (v *vectoriser) region(b *parallel.Builder, r *parallel.Region, m mask) {
	if row := v.rowVersionOf(r); row != nil {
		v.inOneRowOrNot(b, r, row, m)
	} else {
		v.ops(b, r, m, nil)
	}
}

// ops emits the ops of r, or only some of them.
func (v *vectoriser) ops(b *parallel.Builder, r *parallel.Region, m mask, only opSet) {
	bundles := v.findBundles(r)
	for op := r.First(); !op.IsTerminator(); op = op.Next() {
		b.Pos = op.Pos
		switch {
		case only != nil && !only[op]:
		case op.Code == parallel.OpThreadIdx:
			v.define(op.Result(), func(g int) part { return part{base: v.origins[g].index[op.Kind.Axis()]} })
		case op.Code == parallel.OpThreadID:
			v.define(op.Result(), func(g int) part { return part{base: v.origins[g].id} })
		case op.IsPure():
			v.define(op.Result(), func(g int) part { return v.pure(b, op, g) })
		case op.Code == parallel.OpPrivate:
			v.define(op.Result(), func(int) part { return part{base: v.private(b, op)} })
		case bundles[op] != nil:
			v.bundled(b, op, bundles[op], m)
		case v.isWideAndWhole(op):
			v.laneByLane(b, op, m)
		case op.Code == parallel.OpLoad:
			v.load(b, op, m)
		case op.Code == parallel.OpStore:
			v.store(b, op, m)
		case op.Code == parallel.OpAtomic:
			v.atomic(b, op, m)
		case op == v.tail:
			v.atEdge(func(b *parallel.Builder) []*parallel.Value { return v.divergentBranch(b, op, m) })(b)
		case op.Code == parallel.OpIf:
			v.branch(b, op, m)
		case op.IsLoop() && v.runsAlone(op):
			v.aloneLoop(b, op, m)
		case op.IsLoop():
			v.innerLoop(b, op, m)
		case op.IsAligned():
			v.aligned(b, op)
		case op.Code == parallel.OpWarp:
			v.warp(b, op, m)
		case op.Code == parallel.OpPrefetch:
			v.prefetch(b, op)
		case op.Code == parallel.OpCount:
			v.count(b, op, m)
		case op.Code == parallel.OpFence:
			b.Op(op.Code, op.Attrs, nil)
		default:
			v.laneByLane(b, op, m)
		}
	}
}

// maxStackBytes is the most private memory that a group keeps on the stack, where LLVM can put it in registers.
const maxStackBytes = 2048

func (v *vectoriser) private(b *parallel.Builder, op *parallel.Op) *parallel.Value {
	if bytes := v.privateBytes[op]; bytes > maxStackBytes {
		return rewrite.Scratch(b, bytes, op.Align)
	}
	return b.Private(v.privateBytes[op], max(op.Align, int64(v.opts.Machine.VectorBits()/8)))
}

// pure emits a group's part of a pure op. Lane 0 obeys the op like any other lane, so the base is the op applied to
// the operands' bases.
func (v *vectoriser) pure(b *parallel.Builder, op *parallel.Op, g int) part {
	var p part
	layout, t := v.layout(op.Result()), op.Result().Type
	dividesOnce := v.dividesOnce(op)
	if !layout.IsExact() && !dividesOnce {
		p.vector = v.allLanes(b, op, g)
	}
	if layout.IsDynamic {
		return p
	}
	bases := make([]*parallel.Value, len(op.Args()))
	for slot, arg := range op.Args() {
		operand := v.part(arg, g)
		if bases[slot] = operand.base; operand.base == nil {
			bases[slot] = b.Extract(operand.vector, rewrite.Int32(0))
		}
		if layout.Checked {
			p.holds = rewrite.And(b, p.holds, operand.holds)
		}
		if layout.Swizzled && operand.swizzle != nil {
			p.swizzle = operand.swizzle
		}
	}
	p.base = b.Value(op.Code, op.Attrs, t, bases...)
	if layout.Swizzled && p.swizzle == nil {
		// The xor of an aligned run of lanes: the low bits reorder them and the high bits move the run.
		low := b.Binary(parallel.OpAnd, p.base, parallel.ConstInt(t, int64(v.lanes-1)))
		p.base, p.swizzle = b.Binary(parallel.OpXor, p.base, low), resize(b, low, parallel.I32)
	}
	if layout.Assumed {
		p.holds = rewrite.And(b, p.holds, v.assumption(b, op, p, bases))
	}
	if dividesOnce {
		p.vector = checked(b, p.holds,
			func(b *parallel.Builder) []*parallel.Value {
				return []*parallel.Value{v.spread(b, p.base, layout.Stride)}
			},
			func(b *parallel.Builder) []*parallel.Value { return []*parallel.Value{v.allLanes(b, op, g)} })[0]
	}
	return p
}

// dividesOnce reports whether op is a division whose lanes usually follow from the first, as when a thread's number is
// split into a row and a column.
func (v *vectoriser) dividesOnce(op *parallel.Op) bool {
	return isDivision(op) && v.layout(op.Result()).Checked && !v.edge && !v.crossesRows() && v.opts.enables(oneRow)
}

// allLanes emits a pure op on vectors.
func (v *vectoriser) allLanes(b *parallel.Builder, op *parallel.Op, g int) *parallel.Value {
	args := make([]*parallel.Value, len(op.Args()))
	for slot, arg := range op.Args() {
		staysScalar := slot == 0 && (op.Code == parallel.OpOffset || op.Code == parallel.OpSelect)
		if args[slot] = v.part(arg, g).base; !staysScalar || !v.layout(arg).IsUniform() {
			args[slot] = v.vector(b, arg, g)
		}
	}
	return b.Value(op.Code, op.Attrs, op.Result().Type.Vector(v.lanes), args...)
}

// resize converts an unsigned integer to another width.
func resize(b *parallel.Builder, x *parallel.Value, t parallel.Type) *parallel.Value {
	if t.Bits < x.Type.Bits {
		return b.Convert(parallel.OpTrunc, x, t)
	}
	return b.Convert(parallel.OpZExt, x, t)
}

// assumption tests whether op's lanes have the stride that the analysis hoped for, given that its operands' do.
func (v *vectoriser) assumption(b *parallel.Builder, op *parallel.Op, p part, bases []*parallel.Value) *parallel.Value {
	x := bases[0]
	span := v.layout(op.Arg(0)).Stride * int64(v.lanes-1)
	staysInRange := func(signed bool) *parallel.Value {
		lowest := uint64(0)
		if signed {
			lowest = 1 << (x.Type.Bits - 1)
		}
		predicate, limit := parallel.UGE, lowest+uint64(-span)
		if span > 0 {
			predicate, limit = parallel.ULE, lowest-1-uint64(span)
		}
		if signed {
			predicate = map[parallel.Kind]parallel.Kind{parallel.UGE: parallel.SGE, parallel.ULE: parallel.SLE}[predicate]
		}
		return b.ICmp(predicate, x, parallel.Const(x.Type, limit))
	}
	switch op.Code {
	case parallel.OpSExt, parallel.OpZExt:
		return staysInRange(op.Code == parallel.OpSExt)
	case parallel.OpSDiv, parallel.OpUDiv, parallel.OpSRem, parallel.OpURem:
		// With nothing negative, signed and unsigned agree, and the lanes must end before the next multiple.
		divisor, zero := bases[1], parallel.Const(x.Type, 0)
		last := b.Binary(parallel.OpAdd, b.Binary(parallel.OpURem, x, divisor), parallel.ConstInt(x.Type, span))
		positive := rewrite.And(b, b.ICmp(parallel.SGE, x, zero), staysInRange(true))
		return rewrite.And(b, positive, b.ICmp(parallel.SLT, last, divisor))
	}
	hoped := v.spread(b, p.base, v.layout(op.Result()).Stride)
	return b.Reduce(parallel.And, b.ICmp(parallel.EQ, p.vector, hoped))
}

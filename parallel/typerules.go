package parallel

import (
	"fmt"
	"slices"
)

// checker applies the type rule of one op. The first complaint stands.
type checker struct {
	module    *Module
	f         *Func
	op        *Op
	complaint string
}

func (c *checker) require(ok bool, format string, args ...any) bool {
	if !ok && c.complaint == "" {
		c.complaint = fmt.Sprintf(format, args...)
	}
	return ok
}

func (c *checker) counts(args, results int) bool {
	return c.require(len(c.op.args) == args, "want %d operands, have %d", args, len(c.op.args)) &&
		c.require(len(c.op.results) == results, "want %d results, have %d", results, len(c.op.results))
}

func (c *checker) types(what string, values []*Value, want ...Type) bool {
	have := TypesOf(values)
	return slices.Equal(have, want) || c.require(false, "want %s of types %v, have %v", what, want, have)
}

func (c *checker) signature(result Type, args ...Type) {
	c.types("operands", c.op.args, args...)
	c.types("results", c.op.results, result)
}

func (c *checker) arg(slot int) Type { return c.op.args[slot].Type }
func (c *checker) result() Type      { return c.op.results[0].Type }

func statement(args ...Type) func(*checker) {
	return func(c *checker) {
		c.types("operands", c.op.args, args...)
		c.types("results", c.op.results)
	}
}

func arithmetic(class Class, arity int) func(*checker) {
	return func(c *checker) {
		if c.counts(arity, 1) && c.require(c.result().Class == class, "not defined for %s", c.result()) {
			c.types("operands", c.op.args, slices.Repeat([]Type{c.result()}, arity)...)
		}
	}
}

func narrower(from, to int) bool  { return to < from }
func wider(from, to int) bool     { return to > from }
func sameWidth(from, to int) bool { return to == from }
func anyWidth(int, int) bool      { return true }

func conversion(from, to Class, fits func(from, to int) bool) func(*checker) {
	return func(c *checker) {
		if c.counts(1, 1) {
			a, r := c.arg(0), c.result()
			c.require(a.Class == from && r.Class == to && a.Lanes == r.Lanes && fits(a.Bits, r.Bits),
				"cannot convert %s to %s", a, r)
		}
	}
}

func lanewise(from, to Type) func(*checker) {
	return func(c *checker) {
		if c.counts(1, 1) {
			c.signature(to.Vector(c.arg(0).Lanes), from.Vector(c.arg(0).Lanes))
		}
	}
}

func checkBitcast(c *checker) {
	if c.counts(1, 1) {
		a, r := c.arg(0), c.result()
		c.require(a.Class != Pointer && r.Class != Pointer && a.Bits*max(a.Lanes, 1) == r.Bits*max(r.Lanes, 1),
			"cannot convert %s to %s", a, r)
	}
}

func checkAddr(c *checker) {
	c.signature(Ptr)
	c.require(c.module.Global(c.op.Symbol) != nil || c.module.Func(c.op.Symbol) != nil, "@%s is not defined", c.op.Symbol)
}

func checkIndex(c *checker) { c.signature(I32) }

func checkMath(c *checker) {
	signature := mathSignatures[c.op.Kind]
	if !c.counts(signature.arity, 1) {
		return
	}
	switch lanes := c.result().Lanes; c.op.Kind {
	case HalfToFloat:
		c.signature(F32.Vector(lanes), I16.Vector(lanes))
	case FloatToHalf:
		c.signature(I16.Vector(lanes), F32.Vector(lanes))
	case Dot:
		c.signature(I32.Vector(lanes), slices.Repeat([]Type{I32.Vector(lanes)}, 3)...)
	default:
		arithmetic(signature.class, signature.arity)(c)
	}
}

func checkCompare(c *checker) {
	if c.counts(2, 1) {
		t := c.arg(0)
		c.require((t.Class == Float) == (c.op.Code == OpFCmp), "not defined for %s", t)
		c.signature(I1.Vector(t.Lanes), t, t)
	}
}

func checkSelect(c *checker) {
	if c.counts(3, 1) {
		t, cond := c.result(), I1
		if c.arg(0).IsVector() {
			cond = I1.Vector(t.Lanes)
		}
		c.signature(t, cond, t, t)
	}
}

func checkOffset(c *checker) {
	if c.counts(2, 1) {
		p, i := c.arg(0).Lanes, c.arg(1).Lanes
		c.require(p == 0 || i == 0 || p == i, "the operands have %d and %d lanes", p, i)
		c.signature(Ptr.Vector(max(p, i)), Ptr.Vector(p), I64.Vector(i))
	}
}

func checkField(c *checker) {
	if c.counts(1, 1) {
		t := c.result()
		c.require(t.Storable() && !t.IsVector(), "a field is a scalar that fits in memory")
		c.require(c.f.HasField(c.op.args[0], c.op.Offset, t), "no struct parameter has such a field")
	}
}

func isPowerOfTwo(n int64) bool { return n > 0 && n&(n-1) == 0 }

func checkAllocation(c *checker) {
	c.signature(Ptr)
	c.require(c.op.Size >= 0 && c.op.Offset >= Unplaced, "the size and offset cannot be negative")
	c.require(isPowerOfTwo(c.op.Align), "the alignment must be a power of two")
}

func checkLoad(c *checker) {
	if c.counts(min(max(len(c.op.args), 1), 2), 1) {
		checkAccess(c)
	}
}

func checkStore(c *checker) {
	if c.counts(min(max(len(c.op.args), 2), 3), 0) {
		checkAccess(c)
	}
}

func checkAccess(c *checker) {
	t, addr := c.op.AccessType(), c.op.Addr().Type
	c.require(t.Storable(), "%s does not fit in memory", t)
	c.require(addr == Ptr || addr == Ptr.Vector(t.Lanes), "an address of type %s does not fit %s", addr, t)
	c.require(c.op.Align == 0 || isPowerOfTwo(c.op.Align), "the alignment must be a power of two")
	if mask := c.op.Mask(); mask != nil {
		c.require(t.IsVector() && mask.Type == I1.Vector(t.Lanes), "a mask of type %s does not fit %s", mask.Type, t)
	}
}

func checkTile(c *checker) {
	shape, results := c.op.Lanes, 0
	if c.op.Code == OpReadTile {
		results = 1
	}
	if !c.require(len(shape) > 0, "the tile has no shape") || !c.counts(2*len(shape)+1, results) {
		return
	}
	t, lanes := c.op.AccessType(), 1
	for _, extent := range shape {
		lanes *= extent
		c.require(0 < extent && extent <= maxLanes && lanes <= maxLanes, "a tile cannot have the shape %v", shape)
	}
	c.require(t.Storable() && t.Lanes == lanes, "%s does not fit a tile of shape %v", t, shape)
	if c.op.Code == OpReadTile {
		t = t.Elem()
	}
	bounds, pitches := slices.Repeat([]Type{I32}, len(shape)), slices.Repeat([]Type{I64}, len(shape)-1)
	c.types("operands", c.op.args, slices.Concat([]Type{Ptr, t}, bounds, pitches)...)
}

func (c *checker) combines(t Type) {
	class := Integer
	if slices.Contains(floatCombiners, c.op.Kind) {
		class = Float
	}
	c.require(t.Class == class || c.op.Kind == Exchange, "%s is not defined for %s", c.op.Kind, t)
}

func (c *checker) atomicCell() Type {
	t := c.result()
	c.require(c.arg(0) == Ptr, "an address of type %s does not fit %s", c.arg(0), t)
	c.require(t.Storable() && !t.IsVector() && t.Bits <= 64, "%s cannot be accessed atomically", t)
	c.require(c.op.Align == 0 || c.op.Align >= t.ElemSize(), "an address aligned to %d does not fit %s", c.op.Align, t)
	return t
}

func checkAtomic(c *checker) {
	if c.counts(2, 1) {
		t := c.atomicCell()
		c.combines(t)
		c.signature(t, Ptr, t)
	}
}

func checkCAS(c *checker) {
	if c.counts(3, 1) {
		t := c.atomicCell()
		c.require(t.Class != Float, "not defined for %s", t)
		c.signature(t, Ptr, t, t)
	}
}

func checkBarrier(c *checker) {
	switch c.op.Kind {
	case Count:
		c.signature(I32, I1)
	case All, Any:
		c.signature(I1, I1)
	case Pick:
		if c.counts(2, 1) {
			c.signature(c.arg(1), I1, c.arg(1))
		}
	default:
		statement()(c)
	}
}

func checkWarp(c *checker) {
	if c.op.IsAligned() {
		checkAligned(c)
		return
	}
	switch c.op.Kind {
	case Sync:
		statement(I32)(c)
	case Active:
		c.signature(I32)
	case Shuffle:
		c.signature(I32, I32, I32, I32)
	case Ballot:
		c.signature(I32, I32, I1)
	case Match:
		c.signature(I32, I32, I64)
	default:
		c.signature(I32, I32, I32)
	}
}

func checkCall(c *checker) {
	callee := c.module.Func(c.op.Symbol)
	if c.require(callee != nil && callee.Kernel == nil, "@%s is not a device function", c.op.Symbol) {
		c.types("operands", c.op.args, TypesOf(callee.Body.args)...)
		c.types("results", c.op.results, callee.Results...)
	}
}

func checkCallIndirect(c *checker) {
	c.require(len(c.op.args) > 0 && c.arg(0) == Ptr, "the first operand must point to the callee")
}

func checkRuntime(c *checker) {
	service, known := services[Service(c.op.Symbol)]
	if c.require(known, "the runtime has no function @%s", c.op.Symbol) {
		c.types("operands", c.op.args, service.params...)
		c.types("results", c.op.results, service.results...)
	}
}

// region checks that a region takes args, and ends in the given terminator with the given operands.
func (c *checker) region(index int, args []Type, terminator Opcode, operands []Type) {
	r := c.op.regions[index]
	c.types("region arguments", r.args, args...)
	if c.require(r.last != nil && r.last.Code == terminator, "a region does not end in its terminator") {
		c.types("yielded values", r.last.args, operands...)
	}
}

func (c *checker) regionCount(n int) bool {
	return c.require(len(c.op.regions) == n, "want %d regions, have %d", n, len(c.op.regions))
}

func checkParallel(c *checker) {
	if c.op.Kind == Threads && len(c.op.args) > 0 {
		statement(I32, I32)(c)
	} else {
		statement()(c)
	}
	if c.regionCount(1) {
		c.region(0, nil, OpYield, nil)
	}
}

func checkIf(c *checker) {
	if c.types("operands", c.op.args, I1) && c.regionCount(2) {
		c.region(0, nil, OpYield, TypesOf(c.op.results))
		c.region(1, nil, OpYield, TypesOf(c.op.results))
	}
}

func checkFor(c *checker) {
	if !c.require(len(c.op.args) >= 3, "want bounds and a step") || !c.regionCount(1) {
		return
	}
	t, carried := c.arg(0), TypesOf(c.op.results)
	c.require(t.Class == Integer && !t.IsVector(), "cannot count in %s", t)
	c.types("operands", c.op.args, append([]Type{t, t, t}, carried...)...)
	if step, ok := c.op.Step().Int(); ok {
		c.require(step > 0, "the step must be positive")
	}
	c.region(0, append([]Type{t}, carried...), OpYield, carried)
}

func checkWhile(c *checker) {
	inits, results := TypesOf(c.op.args), TypesOf(c.op.results)
	if len(c.op.regions) == 1 {
		c.types("results", c.op.results, inits...)
	} else if c.regionCount(2) {
		c.region(1, results, OpYield, inits)
	} else {
		return
	}
	c.region(0, inits, OpCondition, append([]Type{I1}, results...))
}

func checkTerminator(c *checker) {
	c.types("results", c.op.results)
	c.require(c.op.next == nil, "a terminator must end its region")
}

func (c *checker) vector(t Type) bool { return c.require(t.IsVector(), "want a vector, have %s", t) }

func checkSplat(c *checker) {
	if c.counts(1, 1) && c.vector(c.result()) {
		c.signature(c.result(), c.result().Elem())
	}
}

func checkIota(c *checker) {
	if c.counts(0, 1) && c.vector(c.result()) {
		c.require(c.result().Class == Integer, "not defined for %s", c.result())
	}
}

func checkExtract(c *checker) {
	if c.counts(2, 1) && c.vector(c.arg(0)) {
		c.signature(c.arg(0).Elem(), c.arg(0), I32)
	}
}

func checkInsert(c *checker) {
	if c.counts(3, 1) && c.vector(c.result()) {
		c.signature(c.result(), c.result(), c.result().Elem(), I32)
	}
}

func checkShuffle(c *checker) {
	if !c.counts(2, 1) || !c.vector(c.arg(0)) || !c.vector(c.result()) {
		return
	}
	t := c.arg(0)
	c.signature(t.Vector(len(c.op.Lanes)), t, t)
	for _, lane := range c.op.Lanes {
		c.require(0 <= lane && lane < 2*t.Lanes, "there is no lane %d", lane)
	}
}

func checkPermute(c *checker) {
	if c.counts(2, 1) && c.vector(c.arg(0)) && c.vector(c.result()) {
		t, lanes := c.arg(0), c.result().Lanes
		c.require(isPowerOfTwo(int64(t.Lanes)), "the length of %s is not a power of two", t)
		c.signature(t.Vector(lanes), t, I32.Vector(lanes))
	}
}

func checkCompress(c *checker) {
	if c.counts(2, 1) && c.vector(c.arg(0)) {
		t := I32.Vector(c.arg(0).Lanes)
		c.signature(t, t, I1.Vector(t.Lanes))
	}
}

func checkReduce(c *checker) {
	if c.counts(1, 1) && c.vector(c.arg(0)) {
		c.combines(c.arg(0))
		c.signature(c.arg(0).Elem(), c.arg(0))
	}
}

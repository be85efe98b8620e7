// Package rewrite holds the small edits that both the barrier passes and the vectoriser make.
package rewrite

import "gpu2cpu/parallel"

// Undefs returns an undef of each value's type.
func Undefs(like []*parallel.Value) []*parallel.Value {
	undefs := make([]*parallel.Value, len(like))
	for i, v := range like {
		undefs[i] = parallel.Undef(v.Type)
	}
	return undefs
}

// Yielding returns an arm for Builder.If that only yields the values.
func Yielding(values ...*parallel.Value) func(*parallel.Builder) []*parallel.Value {
	return func(*parallel.Builder) []*parallel.Value { return values }
}

// Collect returns the ops in r, at any depth, that satisfy match, so that they can be rewritten at leisure.
func Collect(r *parallel.Region, match func(*parallel.Op) bool) []*parallel.Op {
	var ops []*parallel.Op
	for op := range r.Walk() {
		if match(op) {
			ops = append(ops, op)
		}
	}
	return ops
}

// Is returns a test for an opcode.
func Is(code parallel.Opcode) func(*parallel.Op) bool {
	return func(op *parallel.Op) bool { return op.Code == code }
}

// Size counts the ops in r, at any depth.
func Size(r *parallel.Region) int {
	n := 0
	for range r.Walk() {
		n++
	}
	return n
}

// Int32 returns an i32 constant.
func Int32(n int) *parallel.Value { return parallel.ConstInt(parallel.I32, int64(n)) }

// Int64 returns an i64 constant.
func Int64(n int64) *parallel.Value { return parallel.ConstInt(parallel.I64, n) }

// With applies an op to x and a constant.
func With(b *parallel.Builder, code parallel.Opcode, x *parallel.Value, n int64) *parallel.Value {
	return b.Binary(code, x, parallel.ConstInt(x.Type, n))
}

// And returns the conjunction of two conditions, either of which may be nil for true.
func And(b *parallel.Builder, x, y *parallel.Value) *parallel.Value {
	switch {
	case x == nil:
		return y
	case y == nil || x == y:
		return x
	}
	return b.Binary(parallel.OpAnd, x, y)
}

// ThreadID reads the linear thread index.
func ThreadID(b *parallel.Builder) *parallel.Value {
	return b.Value(parallel.OpThreadID, parallel.Attrs{}, parallel.I32)
}

// Element returns the address of an element, by an unsigned index.
func Element(b *parallel.Builder, base, index *parallel.Value, size int64) *parallel.Value {
	return b.Offset(base, b.Convert(parallel.OpZExt, index, parallel.I64.Vector(index.Type.Lanes)), size)
}

// Scratch allocates scratchpad memory. The pack-scratch pass gives it its place.
func Scratch(b *parallel.Builder, size, align int64) *parallel.Value {
	const cacheLine = 64
	return b.Value(parallel.OpScratch, parallel.Attrs{Size: size, Align: max(align, cacheLine)}, parallel.Ptr)
}

// ForToWhile replaces a for with a rotated while under a guard.
func ForToWhile(loop *parallel.Op) {
	b := parallel.Before(loop)
	guard := b.If(b.ICmp(parallel.SLT, loop.Lower(), loop.Upper()), func(b *parallel.Builder) []*parallel.Value {
		inits := append([]*parallel.Value{loop.Lower()}, loop.Inits()...)
		while := b.DoWhile(inits, func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
			carried := b.Inline(loop.Body(), args...)
			next := b.Value(parallel.OpAdd, parallel.Attrs{Flags: parallel.NSW}, args[0].Type, args[0], loop.Step())
			return b.ICmp(parallel.SLT, next, loop.Upper()), append([]*parallel.Value{next}, carried...)
		})
		while.Flags = loop.Flags
		return while.Results()[1:]
	}, Yielding(loop.Inits()...))
	loop.ReplaceWith(guard.Results()...)
}

// Recompute copies the pure ops inside a loop that make v, and adds them to the values that are given.
func Recompute(b *parallel.Builder, v *parallel.Value, loop *parallel.Op, given parallel.Mapping) *parallel.Value {
	if given[v] == nil && loop.Defines(v) {
		for _, arg := range v.Def().Args() {
			Recompute(b, arg, loop, given)
		}
		b.Clone(v.Def(), given)
	}
	return given.Get(v)
}

// StrippedOffset splits an address into a base and a constant number of bytes.
func StrippedOffset(addr *parallel.Value) (base *parallel.Value, bytes int64) {
	for op := addr.DefinedBy(parallel.OpOffset); op != nil; op = addr.DefinedBy(parallel.OpOffset) {
		n, constant := op.Arg(1).Int()
		if !constant {
			break
		}
		addr, bytes = op.Arg(0), bytes+n*op.Number
	}
	return addr, bytes
}

// StepOf returns how much x grows when a counter grows by one, wrapping aside, if that is a constant and x depends
// on nothing else in the loop but pure ops.
func StepOf(x *parallel.Value, isCounter func(*parallel.Value) bool, loop *parallel.Op) (step int64, known bool) {
	budget := 64
	var stepOf func(x *parallel.Value) (int64, bool)
	stepOf = func(x *parallel.Value) (int64, bool) {
		op := x.Def()
		switch budget--; {
		case isCounter(x):
			return 1, true
		case !loop.Defines(x):
			return 0, true
		case op == nil || !op.IsPure() || op.Code == parallel.OpThreadID || budget < 0:
			return 0, false
		}
		total := int64(0)
		for slot, arg := range op.Args() {
			step, known := stepOf(arg)
			factor, linear := op.LinearFactor(slot)
			if !known || step != 0 && !linear {
				return 0, false
			}
			total += step * factor
		}
		return total, true
	}
	return stepOf(x)
}

// PromiseFor returns the flag that lets a sext or zext distribute over an op's operands.
func PromiseFor(extension parallel.Opcode) parallel.Flags {
	if extension == parallel.OpSExt {
		return parallel.NSW
	}
	return parallel.NUW
}

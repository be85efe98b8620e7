package parallel

// Builder creates ops at one place in a region, giving them its Pos.
type Builder struct {
	Pos    Pos
	region *Region
	before *Op
}

// AtEnd returns a builder that appends to r, which has no terminator yet.
func AtEnd(r *Region, pos Pos) *Builder { return &Builder{Pos: pos, region: r} }

// AtStart returns a builder that inserts before the ops now in r.
func AtStart(r *Region, pos Pos) *Builder { return &Builder{Pos: pos, region: r, before: r.first} }

// Before returns a builder that inserts just before op, with its position.
func Before(op *Op) *Builder { return &Builder{Pos: op.Pos, region: op.parent, before: op} }

// After returns a builder that inserts between op and the op that now follows it, with its position.
func After(op *Op) *Builder { return &Builder{Pos: op.Pos, region: op.parent, before: op.next} }

// Region returns the region that b inserts into.
func (b *Builder) Region() *Region { return b.region }

// Op creates any op, without regions.
func (b *Builder) Op(code Opcode, attrs Attrs, results []Type, args ...*Value) *Op {
	op := &Op{Code: code, Attrs: attrs, Pos: b.Pos}
	op.args, op.useAt = make([]*Value, 0, len(args)), make([]int, 0, len(args))
	for _, arg := range args {
		op.AddArg(arg)
	}
	for _, t := range results {
		op.AddResult(t)
	}
	b.region.insert(op, b.before)
	return op
}

// Value creates an op with one result and returns that.
func (b *Builder) Value(code Opcode, attrs Attrs, t Type, args ...*Value) *Value {
	return b.Op(code, attrs, []Type{t}, args...).Result()
}

// Move takes op from where it is and puts it here.
func (b *Builder) Move(op *Op) {
	if op == b.before {
		b.before = op.next
		return
	}
	op.unlink()
	b.region.insert(op, b.before)
}

// Inline moves the ops of r here, with args in place of its arguments, and returns its terminator's operands.
func (b *Builder) Inline(r *Region, args ...*Value) []*Value {
	for i, arg := range r.args {
		arg.ReplaceWith(args[i])
	}
	for r.first != r.last {
		b.Move(r.first)
	}
	return append([]*Value(nil), r.last.args...)
}

// Binary creates an arithmetic op whose result has the type of its operands.
func (b *Builder) Binary(code Opcode, x, y *Value) *Value {
	return b.Value(code, Attrs{}, x.Type, x, y)
}

// NSW is Binary for an op that cannot wrap as a signed one.
func (b *Builder) NSW(code Opcode, x, y *Value) *Value {
	return b.Value(code, Attrs{Flags: NSW}, x.Type, x, y)
}

// Not flips every bit of x.
func (b *Builder) Not(x *Value) *Value { return b.Binary(OpXor, x, ConstInt(x.Type, -1)) }

// ICmp compares integers or pointers.
func (b *Builder) ICmp(predicate Kind, x, y *Value) *Value {
	return b.Value(OpICmp, Attrs{Kind: predicate}, I1.Vector(x.Type.Lanes), x, y)
}

// Select picks x where cond is true, else y.
func (b *Builder) Select(cond, x, y *Value) *Value {
	return b.Value(OpSelect, Attrs{}, x.Type, cond, x, y)
}

// Convert applies a conversion opcode, unless x has the type already.
func (b *Builder) Convert(code Opcode, x *Value, to Type) *Value {
	if x.Type == to {
		return x
	}
	return b.Value(code, Attrs{}, to, x)
}

// Math applies a function whose result has the type of its operands.
func (b *Builder) Math(kind Kind, args ...*Value) *Value {
	return b.Value(OpMath, Attrs{Kind: kind}, args[0].Type, args...)
}

// Index reads a built-in variable along one axis.
func (b *Builder) Index(code Opcode, axis Kind) *Value { return b.Value(code, Attrs{Kind: axis}, I32) }

// Offset adds index times scale bytes to a pointer.
func (b *Builder) Offset(pointer, index *Value, scale int64) *Value {
	return b.Value(OpOffset, Attrs{Scale: scale}, Ptr.Vector(max(pointer.Type.Lanes, index.Type.Lanes)), pointer, index)
}

// Private allocates private memory.
func (b *Builder) Private(size, align int64) *Value {
	return b.Value(OpPrivate, Attrs{Size: size, Align: align}, Ptr)
}

// Load reads a naturally aligned value, with no mask.
func (b *Builder) Load(t Type, addr *Value) *Value { return b.Value(OpLoad, Attrs{}, t, addr) }

// Store writes a naturally aligned value, with no mask.
func (b *Builder) Store(addr, v *Value) *Op { return b.Op(OpStore, Attrs{}, nil, addr, v) }

// Barrier creates a plain barrier.
func (b *Builder) Barrier() *Op { return b.Op(OpBarrier, Attrs{}, nil) }

// Vote creates a barrier of some kind, and returns its result.
func (b *Builder) Vote(kind Kind, t Type, args ...*Value) *Value {
	return b.Value(OpBarrier, Attrs{Kind: kind}, t, args...)
}

// Warp creates a warp op of any kind. It returns nil for a sync.
func (b *Builder) Warp(kind Kind, args ...*Value) *Value {
	if kind == Sync {
		b.Op(OpWarp, Attrs{Kind: kind}, nil, args...)
		return nil
	}
	return b.Value(OpWarp, Attrs{Kind: kind}, I32, args...)
}

// Yield ends the region.
func (b *Builder) Yield(values ...*Value) { b.Op(OpYield, Attrs{}, nil, values...) }

// Condition ends the first region of a while.
func (b *Builder) Condition(cond *Value, values ...*Value) {
	b.Op(OpCondition, Attrs{}, nil, append([]*Value{cond}, values...)...)
}

// If creates an if whose arms the two functions fill; they return what to yield. A nil arm is empty.
func (b *Builder) If(cond *Value, then, otherwise func(*Builder) []*Value) *Op {
	op := b.Op(OpIf, Attrs{}, nil, cond)
	for _, fill := range []func(*Builder) []*Value{then, otherwise} {
		arm := AtEnd(op.AddRegion(), b.Pos)
		var values []*Value
		if fill != nil {
			values = fill(arm)
		}
		arm.Yield(values...)
	}
	for _, v := range op.Then().Yielded() {
		op.AddResult(v.Type)
	}
	return op
}

// When creates an if with no results and no else.
func (b *Builder) When(cond *Value, then func(*Builder)) *Op {
	return b.If(cond, func(arm *Builder) []*Value { then(arm); return nil }, nil)
}

// For creates a counted loop whose body the function fills; it returns the next carried values.
func (b *Builder) For(lower, upper, step *Value, inits []*Value,
	body func(b *Builder, counter *Value, carried []*Value) []*Value) *Op {
	op := b.Op(OpFor, Attrs{}, TypesOf(inits), append([]*Value{lower, upper, step}, inits...)...)
	inner := AtEnd(op.AddRegion(append([]Type{lower.Type}, TypesOf(inits)...)...), b.Pos)
	inner.Yield(body(inner, op.Counter(), op.Carried())...)
	return op
}

// DoWhile creates a rotated while whose body the function fills; it returns whether to go on, and with what.
func (b *Builder) DoWhile(inits []*Value, body func(b *Builder, carried []*Value) (*Value, []*Value)) *Op {
	op := b.Op(OpWhile, Attrs{}, TypesOf(inits), inits...)
	inner := AtEnd(op.AddRegion(TypesOf(inits)...), b.Pos)
	cond, next := body(inner, op.Carried())
	inner.Condition(cond, next...)
	return op
}

// Parallel creates a loop over Blocks or Threads whose body the function fills.
func (b *Builder) Parallel(over Kind, body func(*Builder)) *Op {
	op := b.Op(OpParallel, Attrs{Kind: over}, nil)
	inner := AtEnd(op.AddRegion(), b.Pos)
	body(inner)
	inner.Yield()
	return op
}

// Splat puts a scalar in each of the lanes.
func (b *Builder) Splat(v *Value, lanes int) *Value {
	if literal := retype(v, v.Type.Vector(lanes)); literal != nil {
		return literal
	}
	return b.Value(OpSplat, Attrs{}, v.Type.Vector(lanes), v)
}

// Iota numbers the lanes of an integer vector.
func (b *Builder) Iota(t Type) *Value { return b.Value(OpIota, Attrs{}, t) }

// Extract reads one lane.
func (b *Builder) Extract(v, lane *Value) *Value {
	return b.Value(OpExtract, Attrs{}, v.Type.Elem(), v, lane)
}

// Shuffle picks n lanes from x and y joined: lane i of the result is lane from(i) of those.
func (b *Builder) Shuffle(x, y *Value, n int, from func(lane int) int) *Value {
	lanes := make([]int, n)
	for i := range lanes {
		lanes[i] = from(i)
	}
	return b.Value(OpShuffle, Attrs{Lanes: lanes}, x.Type.Vector(n), x, y)
}

// Permute picks the lanes of v that an i32 vector names.
func (b *Builder) Permute(v, from *Value) *Value {
	return b.Value(OpPermute, Attrs{}, v.Type.Vector(from.Type.Lanes), v, from)
}

// Compress moves the lanes that are on to the front.
func (b *Builder) Compress(v, on *Value) *Value { return b.Value(OpCompress, Attrs{}, v.Type, v, on) }

// Count adds an i32 to a coverage counter.
func (b *Builder) Count(counter int64, n *Value) { b.Op(OpCount, Attrs{Offset: counter}, nil, n) }

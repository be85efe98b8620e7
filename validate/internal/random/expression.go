package random

import "slices"

// level says which threads are meant to agree on a value, or to be at a statement together.
type level uint8

const (
	blockLevel level = iota
	warpLevel
	threadLevel
)

// scope is what the generator knows about a place in the kernel.
type scope struct {
	level            level
	depth            int
	inLoop, inSwitch bool
	uniformCounters  []*variable
	varyingCounters  []*variable
}

func (g *generator) anyLevel() level { return pick(g, blockLevel, threadLevel) }

var comparisons = []string{"<", "<=", ">", ">=", "==", "!="}

// small builds a number from 0 to about 4 that is the same throughout the block. The compiler can prove that of some.
func (g *generator) small(s scope) *expr {
	switch n := g.IntN(12); {
	case n < 3 && len(s.uniformCounters) > 0:
		return pick(g, s.uniformCounters...).read()
	case n < 2:
		return number(g.between(1, 4))
	case n < 5:
		return g.parameters[0].read()
	case n < 7:
		return g.bid.read().plus(number(g.IntN(2)))
	case n < 9:
		return g.sameInBlock.at(g.gid.read()).apply(">>", number(g.IntN(20))).and(3)
	case n < 10:
		return g.gid.read().apply("/", g.blockSize()).as(i32)
	case n < 11 && len(g.uniforms) > 0:
		return pick(g, g.uniforms...).read().and(3).as(i32)
	}
	return g.input.at(g.bid.read().plus(number(g.IntN(9)))).and(3)
}

// uniform builds an integer that is the same throughout the block.
func (g *generator) uniform(s scope, depth int) *expr {
	if depth > 0 && g.chance(60) {
		return g.uniform(s, depth-1).apply(pick(g, "+", "+", "-", "*", "^", "/", "%", "min", ">>"), g.uniform(s, depth-1))
	}
	switch n := g.IntN(10); {
	case n < 2 && len(g.uniforms) > 0:
		return pick(g, g.uniforms...).read()
	case n < 3:
		return g.parameters[1].read()
	case n < 4:
		return builtin(g.between(blockIdx, gridDim+2))
	case n < 6:
		if a := pick(g, g.readable...); a.space != privateSpace && !a.elem.isFloat() {
			return a.at(g.slice(a, g.small(s)))
		}
	}
	return g.small(s)
}

// bound builds a uniform number of about the size of the block.
func (g *generator) bound(s scope) *expr {
	switch g.IntN(6) {
	case 0:
		return g.parameters[1].read()
	case 1:
		return g.blockSize().apply(">>", g.small(s))
	case 2:
		return g.small(s).times(number(g.between(1, 9))).minus(number(g.IntN(3)))
	case 3:
		return g.small(s)
	}
	return number(g.IntN(g.threads() + 2))
}

func (g *generator) condition(s scope, l level) *expr {
	switch {
	case g.chance(15):
		return logical(pick(g, "&&", "||"), g.condition(s, l), g.condition(s, min(l, g.anyLevel())))
	case l == blockLevel && g.chance(50):
		return g.small(s).is(pick(g, comparisons...), number(g.between(1, 2)))
	case l == blockLevel:
		return g.uniform(s, 1).and(pick(g, 1, 2, 3)).is(pick(g, "!=", "!=", "=="), number(0))
	case l == warpLevel && g.chance(50):
		return g.tid.read().is(pick(g, "<", ">="), number(warpSize))
	case l == warpLevel:
		return g.tid.read().apply(">>", number(5)).plus(g.small(s)).and(1).is("==", number(0))
	case g.chance(55):
		return g.guard(s)
	case g.chance(50):
		return g.value(s, u32, 1).and(pick(g, 1, 3, 4, 7)).is(pick(g, "==", "!="), number(0))
	}
	typ := g.anyType()
	return g.value(s, typ, 1).is(pick(g, comparisons...), g.value(s, typ, 1))
}

// guard builds a test of the thread's position, of the sort that can narrow a thread loop.
func (g *generator) guard(s scope) *expr {
	id := pick(g, g.tid.read(), g.tid.read(), builtin(threadIdx), builtin(threadIdx).as(i32))
	switch g.IntN(12) {
	case 0:
		return id.is("==", pick(g, number(0), number(0), g.bound(s), g.blockSize().minus(number(1))))
	case 1:
		return builtin(threadIdx+pick(g, 1, 1, 2)).is(pick(g, "==", "==", "<", ">"), pick(g, number(0), g.small(s)))
	case 2:
		return g.gid.read().is(pick(g, "<", "<", ">="), g.bound(s).plus(number(g.IntN(volume(g.grid))*g.threads())))
	case 3:
		return g.bound(s).minus(id).is(pick(g, ">", ">", "<="), number(0))
	case 4:
		return id.times(number(pick(g, 1, 2, 4, -1))).plus(g.offset(s)).is(pick(g, comparisons...), g.bound(s))
	case 5:
		return id.apply("%", g.small(s).plus(number(2))).is("==", number(0))
	case 6:
		return both(id.is(">=", g.small(s)), id.is("<", g.bound(s)))
	case 7:
		return g.bound(s).is(pick(g, comparisons...), id)
	}
	return id.is(pick(g, "<", "<", "<", ">=", ">=", "<=", ">", "!="), g.bound(s))
}

// offset builds a uniform number to add to an index. It may make the sum wrap.
func (g *generator) offset(s scope) *expr {
	if g.wrapping && g.chance(50) {
		return pick(g, g.parameters[2].read(), g.parameters[2].read().as(u32).plus(number(1<<31)), number(-3))
	}
	return pick(g, number(g.IntN(4)), g.small(s))
}

// value builds an expression of a type, which may differ between threads.
func (g *generator) value(s scope, typ scalar, depth int) *expr {
	if depth == 0 || g.chance(15) {
		return g.leaf(s, typ)
	}
	operand := func() *expr { return g.value(s, typ, depth-1) }
	switch n := g.IntN(20); {
	case n < 4:
		return g.read(s).as(typ)
	case n < 6:
		return choose(g.condition(s, pick(g, blockLevel, threadLevel, threadLevel)), operand(), operand())
	case n < 8:
		return g.value(s, g.anyType(), depth-1).as(typ)
	case typ.isFloat() && n > 14 && g.halves:
		return g.halfCall(operand(), operand()).as(typ)
	case typ.isFloat() && n < 9:
		return operand().apply("/", constant(typ, pick(g, 2, 3, -7)))
	case typ.isFloat() && n < 10:
		return pick(g, call("floor", typ, operand()), call("sqrt", typ, call("fabs", typ, operand())))
	case typ.isFloat():
		return operand().apply(pick(g, "+", "+", "-", "*"), operand())
	case n < 9:
		return g.integerCall(operand()).as(typ)
	case n < 10 && g.calls:
		return call(pick(g, "via_record", "via_pointer", "via_virtual"), u32, operand().as(u32), g.leaf(s, u32)).as(typ)
	case n < 11 && g.calls:
		return call("branch_out", u32, operand().as(u32), g.count(s, g.anyLevel()).and(3).as(u32)).as(typ)
	case n < 12:
		by := pick(g, number(g.between(1, 9)), g.small(s), g.small(s), operand())
		return operand().apply(pick(g, "/", "%", "<<", ">>"), by).as(typ)
	}
	return operand().apply(pick(g, "+", "+", "+", "-", "*", "*", "&", "|", "^", "^", "min", "max"), operand()).as(typ)
}

func (g *generator) integerCall(x *expr) *expr {
	return pick(g,
		call("__popc", i32, x.as(u32)), call("__clz", i32, x.as(u32)), call("__brev", u32, x.as(u32)),
		call("__umulhi", u32, x.as(u32), g.hash.read()), call("__umul64hi", u64, x.as(u64), constant(u64, g.Int())))
}

func (g *generator) leaf(s scope, typ scalar) *expr {
	var x *expr
	switch n := g.IntN(12); {
	case n < 5 && len(g.varyings) > 0:
		x = pick(g, g.varyings...).read()
	case n < 6 && len(s.varyingCounters) > 0:
		x = pick(g, s.varyingCounters...).read()
	case n < 7:
		x = g.hash.read()
	case n < 9:
		x = pick(g, g.tid.read(), g.gid.read(), builtin(threadIdx+g.IntN(3)))
	case n < 11:
		x = g.uniform(s, 0)
	default:
		x = number(pick(g, 0, 1, 2, 7, -1, 100, 255, 32767, -1<<31, g.IntN(1<<20)))
	}
	if typ.isFloat() && !x.typ.isFloat() && g.chance(80) {
		x = x.and(63)
	}
	return x.as(typ)
}

// read builds a load from any array.
func (g *generator) read(s scope) *expr {
	if len(g.pointerVars) > 0 && g.chance(40) {
		return g.throughPointer(s)
	}
	a := pick(g, g.readable...)
	if g.chance(15) {
		index := g.index(s, a)
		return choose(index.as(u32).is("<", number(a.count)), a.at(index), number(1))
	}
	return g.maybePunned(a, g.index(s, a))
}

// destination builds an element that no other thread is likely to write at the same time.
func (g *generator) destination(s scope) *expr {
	if len(g.pointerVars) > 0 && g.chance(40) {
		return g.throughPointer(s)
	}
	a := pick(g, g.writable...)
	switch {
	case a.space == privateSpace:
		return g.maybePunned(a, g.index(s, a))
	case g.chance(55):
		return a.at(g.homes[a])
	}
	return g.maybePunned(a, g.ownIndex(s, a))
}

func (g *generator) maybePunned(a *array, index *expr) *expr {
	typ, bytes := pick(g, u8, g.integerType(), g.integerType()), a.size()
	if !a.punned || g.chance(50) || bytes < typ.size() {
		return a.at(index)
	}
	return element(a.base(), typ, index, bytes/typ.size())
}

func (g *generator) throughPointer(s scope) *expr {
	v := pick(g, g.pointerVars...)
	return element(v.read(), v.target, pick(g, number(0), number(0), number(0), g.small(s).and(1)), 2)
}

// address builds a pointer to an element that is the thread's own, in any space.
func (g *generator) address(elem scalar) *expr {
	a := pick(g, slices.DeleteFunc(slices.Clone(g.writable), func(a *array) bool { return a.elem != elem })...)
	switch a.space {
	case privateSpace:
		return advance(a.base(), elem, number(g.IntN(a.count-1)))
	case globalSpace:
		return advance(a.base(), elem, g.gid.read())
	}
	return advance(a.base(), elem, g.tid.read())
}

// slice moves an index into the block's own part of a global array.
func (g *generator) slice(a *array, index *expr) *expr {
	if a.space != globalSpace {
		return index
	}
	return index.plus(g.bid.read().times(number(g.perThread(a) * g.threads())))
}

func (g *generator) perThread(a *array) int {
	if a.isParameter() {
		return a.count / g.gridThreads()
	}
	return a.count / g.threads()
}

// ownIndex builds an index that differs between all threads.
func (g *generator) ownIndex(s scope, a *array) *expr {
	id, stride := g.tid.read(), g.between(1, max(1, min(4, g.perThread(a))))
	switch g.IntN(12) {
	case 0:
		id = g.blockSize().minus(number(1)).minus(id)
	case 1:
		id = id.plus(g.small(s)).apply("%", g.blockSize())
	case 2:
		if g.threads()%8 == 0 {
			id = id.apply("^", pick(g, number(g.between(1, 7)), g.small(s).and(7)))
		}
	case 3, 4:
		if g.block[2] == 1 {
			id = builtin(threadIdx).times(pick(g, number(g.block[1]), builtin(blockDim+1))).plus(builtin(threadIdx + 1))
		}
	case 5:
		return g.slice(a, id.plus(g.small(s).apply("%", number(stride)).times(g.blockSize())))
	case 6, 7, 8:
		if a.isParameter() && stride == g.perThread(a) {
			return g.gid.read().times(number(stride)).plus(number(g.IntN(stride)))
		}
	}
	if stride > 1 && g.chance(60) {
		id = id.times(number(stride)).plus(number(g.IntN(stride)))
	}
	return g.slice(a, id)
}

// index builds any index. The evaluator keeps it in bounds.
func (g *generator) index(s scope, a *array) *expr {
	id := pick(g, g.tid.read(), g.tid.read(), builtin(threadIdx))
	if a.space == inputSpace && g.chance(50) {
		id = g.gid.read()
	}
	if g.wrapping && g.chance(50) {
		return g.wrappingIndex(s, id)
	}
	switch n := g.IntN(14); {
	case n < 3 && g.homes[a] != nil:
		return g.homes[a]
	case n < 6 && a.space != privateSpace:
		return g.ownIndex(s, a)
	case n < 7:
		id = pick(g, number(g.IntN(a.count)), g.small(s))
	case n < 8:
		id = id.apply(pick(g, "/", "%"), pick(g, number(pick(g, 2, 3, 4, 8, 16, 32)), g.small(s).plus(number(1)), g.blockSize()))
	case n < 9:
		id = pick(g, id.apply("^", g.small(s)), id.apply(">>", number(1)), id.and(pick(g, 3, 7, 15, 31, -2)))
	case n < 10:
		id = g.leaf(s, u32).apply("%", number(min(a.count, g.threads())))
	case n < 11 && len(s.varyingCounters) > 0:
		id = pick(g, s.varyingCounters...).read()
	default:
		id = id.times(number(g.between(1, max(1, min(4, g.perThread(a)))))).plus(g.small(s))
	}
	return g.slice(a, id)
}

// wrappingIndex builds an index that looks consecutive but wraps around within a vector.
func (g *generator) wrappingIndex(s scope, id *expr) *expr {
	sum := id.as(u32).plus(pick(g, g.parameters[2].read(), number(g.between(100, 255)), g.offset(s)))
	switch g.IntN(6) {
	case 0, 1:
		return sum.as(u8)
	case 2:
		return sum.as(i8).plus(number(128))
	case 3:
		return sum.as(pick(g, u16, i16))
	case 4:
		return sum.as(i32).as(i64).plus(number(20))
	}
	return sum
}

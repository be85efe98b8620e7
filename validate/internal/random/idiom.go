package random

import "slices"

// This file holds the patterns in which real kernels make threads work together.

// sharedArray picks an array that all threads of a block can write.
func (g *generator) sharedArray() *array {
	return pick(g, slices.DeleteFunc(slices.Clone(g.writable), func(a *array) bool { return a.space == privateSpace })...)
}

// exchange passes values between threads, in either order of reading and writing.
func (g *generator) exchange(s scope) []*stmt {
	a, v := g.sharedArray(), pick(g, g.varyings...)
	theirs, mine := a.at(g.ownIndex(s, a)), a.at(g.ownIndex(s, a))
	if g.chance(50) {
		return []*stmt{store(mine, g.value(s, a.elem, 1)), barrier(), g.observe(theirs)}
	}
	return []*stmt{v.set(theirs), barrier(), store(mine, g.value(s, a.elem, 1)), g.observe(v.read())}
}

// broadcast has one thread, or all that pass a test, set a cell that then steers the whole block.
func (g *generator) broadcast(s scope) []*stmt {
	a, u := g.sharedArray(), pick(g, g.uniforms...)
	cell := a.at(g.slice(a, number(0)))
	write := when(g.tid.read().is("==", pick(g, number(0), g.small(s))), store(cell, g.value(s, i32, 1).and(255)))
	if g.chance(30) {
		write = when(g.condition(s, threadLevel), store(cell, g.small(s)))
	}
	return []*stmt{write, barrier(), u.set(cell)}
}

// tree is a reduction or a scan.
func (g *generator) tree(s scope) []*stmt {
	a, step, tid := g.sharedArray(), g.addVariable("step", pick(g, i32, u32)), g.tid.read()
	at := func(index *expr) *expr { return a.at(g.slice(a, index)) }
	half, n := g.blockSize().apply("/", number(2)), step.read()
	fold := store(at(tid), at(tid).plus(at(tid.plus(n))))
	switch g.IntN(4) {
	case 0:
		v := g.addVariable("v", a.elem)
		return forLoop(step, number(1), n.is("<", half), n.times(number(pick(g, 2, 4))),
			when(tid.is(">=", n), v.set(at(tid.minus(n)))), barrier(),
			when(tid.is(">=", n), store(at(tid), at(tid).plus(v.read()))), barrier())
	case 1:
		if g.returns {
			leave := when(tid.is(">=", n), store(g.out.at(g.gid.read()), g.hash.read().plus(at(tid))), &stmt{kind: returnStmt})
			return forLoop(step, half, n.is(">", g.small(s)), n.apply(">>", number(1)), leave, fold, barrier())
		}
	}
	return forLoop(step, half, n.is(">", number(0)), n.apply(">>", number(1)), when(tid.is("<", n), fold), barrier())
}

// reduction builds a loop that combines a term for each value of its counter.
func (g *generator) reduction(start, end *expr, term func(i *expr) *expr) []*stmt {
	i := g.addVariable("k", pick(g, i32, i32, u32, i64))
	x := term(i.read())
	sum, operator := g.addVariable("sum", x.typ.promoted()), "+"
	if !x.typ.isFloat() {
		operator = pick(g, "+", "+", "*", "min", "max", "&", "|", "^")
	}
	body := sum.set(sum.read().apply(operator, x))
	if g.chance(20) {
		body = when(i.read().and(3).is("!=", number(1)), body)
	}
	return slices.Concat([]*stmt{sum.set(g.hash.read().and(0xffff))}, countUp(i, start, end, number(1), body), []*stmt{g.observe(sum.read())})
}

// serialReduction has one thread go through an array.
func (g *generator) serialReduction(s scope) []*stmt {
	a, stride := pick(g, g.readable[0], g.readable[1], g.sharedArray()), pick(g, 1, 1, 1, 2)
	end := pick(g, g.parameters[1].read(), g.blockSize(), number(g.between(30, 69))).apply("min", number(min(a.count/stride, maxTrips)))
	loop := g.reduction(pick(g, number(0), number(1), g.small(s)), end, func(i *expr) *expr {
		return a.at(g.slice(a, i.times(number(stride))))
	})
	return []*stmt{when(g.tid.read().is("==", pick(g, number(0), g.small(s))), loop...)}
}

// dotProduct has each thread go along its own row, or down its own column.
func (g *generator) dotProduct(s scope) []*stmt {
	a, b, length := g.readable[g.IntN(2)], pick(g, g.readable...), pick(g, g.parameters[0].read(), number(4), g.count(s, threadLevel))
	return g.reduction(number(0), length, func(i *expr) *expr {
		index := pick(g, g.gid.read().times(length).plus(i), i.times(g.blockSize()).plus(g.tid.read()))
		return a.at(index).times(b.at(g.slice(b, pick(g, i, i.plus(builtin(threadIdx+1))))))
	})
}

// stridedLoop spreads the elements of an array over the block or the grid.
func (g *generator) stridedLoop(s scope) []*stmt {
	a, i := g.sharedArray(), g.addVariable("k", pick(g, i32, i32, u32, i64, u64))
	start, step := g.tid.read(), g.blockSize()
	if a.space == globalSpace {
		start, step = g.gid.read(), step.times(number(volume(g.grid)))
		if g.grid[0] == volume(g.grid) {
			step = g.blockSize().times(builtin(gridDim))
		}
	}
	inner := s.inside(i, threadLevel)
	body := []*stmt{store(a.at(i.read()), a.at(i.read()).plus(g.input.at(i.read()).and(255)))}
	if g.chance(50) {
		body = append(body, g.nested(inner, threadLevel)...)
	}
	return countUp(i, start, number(a.count).minus(pick(g, number(0), g.bound(s).and(7).apply("min", number(a.count)))), step, body...)
}

func vote(name string, cond *expr) *expr {
	return &expr{op: opVote, typ: i32, name: "__syncthreads_" + name, args: []*expr{cond}}
}

func (g *generator) voteStatement(s scope) []*stmt {
	result, u := g.addVariable("vote", i32), pick(g, g.uniforms...)
	ballot := vote(pick(g, "count", "count", "and", "or"), g.condition(s, threadLevel))
	if g.chance(30) && s.depth < maxDepth {
		return []*stmt{when(ballot, g.nested(s, blockLevel)...)}
	}
	return []*stmt{result.set(ballot), u.set(u.read().plus(result.read()))}
}

// votingLoop goes on while any thread has work left.
func (g *generator) votingLoop(s scope) []*stmt {
	i, mine := g.addVariable("k", i32), g.addVariable("mine", i32)
	body := append([]*stmt{i.set(i.read().plus(number(1)))}, g.nested(s.inside(i, blockLevel), blockLevel)...)
	loop := &stmt{kind: doStmt, value: vote(pick(g, "or", "count"), i.read().is("<", mine.read())), arms: [][]*stmt{body}}
	if g.chance(50) {
		loop.kind, loop.arms = loopStmt, append(loop.arms, nil)
	}
	return []*stmt{i.set(number(0)), mine.set(g.count(s, threadLevel)), loop}
}

// raggedLoop runs longer in some threads than in others, with barriers only in the trips that all make.
func (g *generator) raggedLoop(s scope) []*stmt {
	i, all, mine := g.addVariable("k", i32), g.addVariable("all", i32), g.addVariable("mine", i32)
	inner := s.inside(i, blockLevel)
	guarded := when(i.read().is("<", all.read()), append(g.nested(inner, blockLevel), barrier())...)
	body := []*stmt{g.observe(i.read()), guarded}
	if g.chance(50) {
		body = append(body, g.nested(s.inside(i, threadLevel), threadLevel)...)
	}
	return append([]*stmt{all.set(g.count(s, blockLevel)), mine.set(all.read().plus(g.count(s, threadLevel)))},
		countUp(i, number(0), mine.read(), number(1), body...)...)
}

func fullMask() *expr { return constant(u32, -1) }

func warpOp(name string, typ scalar, args ...*expr) *expr {
	return &expr{op: opWarp, typ: typ, name: name, args: args}
}

func (g *generator) warpStatement(s scope, mask *expr) []*stmt {
	var op *expr
	switch g.IntN(10) {
	case 0:
		op = warpOp("__ballot_sync", u32, mask, g.condition(s, threadLevel))
	case 1:
		op = warpOp(pick(g, "__any_sync", "__all_sync"), i32, mask, g.condition(s, threadLevel))
	case 2:
		op = warpOp("__match_any_sync", u32, mask, g.value(s, u32, 1).and(3))
	case 3:
		op = warpOp("__reduce_"+pick(g, "add", "min", "max", "xor")+"_sync", u32, mask, g.value(s, u32, 1))
	default:
		x := g.value(s, g.anyType().promoted(), 1)
		lane := pick(g, number(pick(g, 0, 1, 2, 4, 16, 31)), g.small(s).and(31), g.leaf(s, i32).and(31)).as(i32)
		op = warpOp("__shfl"+pick(g, "", "_up", "_down", "_xor")+"_sync", x.typ, mask, x, lane)
		op.bits = uint64(pick(g, 32, 32, 32, 16, 8, 2))
	}
	v := g.addVariable("w", op.typ)
	return []*stmt{v.set(op), g.observe(v.read())}
}

// partialWarp splits each warp by a condition, and has each part work under its own mask.
func (g *generator) partialWarp(s scope) []*stmt {
	in, mask := g.addVariable("in", i32), g.addVariable("mask", u32)
	isIn := in.read().is("!=", number(0))
	split := when(isIn, g.warpStatement(s, mask.read())...)
	if g.chance(40) {
		split.arms[1] = g.warpStatement(s, mask.read().apply("^", fullMask()))
	}
	return []*stmt{in.set(g.condition(s, threadLevel)), mask.set(warpOp("__ballot_sync", u32, fullMask(), isIn)), split}
}

// warpExchange passes values through memory within each warp.
func (g *generator) warpExchange(s scope) []*stmt {
	a, sync := g.sharedArray(), func() *stmt { return &stmt{kind: syncWarpStmt, value: fullMask()} }
	partner := g.tid.read().apply("^", number(pick(g, 1, 3, 8, 16, 21))).apply("min", number(g.threads()-1))
	return []*stmt{
		store(a.at(g.slice(a, g.tid.read())), g.value(s, a.elem, 1)), sync(),
		g.observe(a.at(g.slice(a, partner))), sync(),
	}
}

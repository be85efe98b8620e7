package random

import "slices"

// This file holds the ways in which threads work together on the arrays and variables that the kernel already has.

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
func (g *generator) reduction(initial, start, end *expr, term func(i *expr) *expr) (total *expr, loop []*stmt) {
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
	return sum.read(), append([]*stmt{sum.set(initial.and(0xfff))}, countUp(i, start, end, number(1), body)...)
}

// serialReduction has one thread go through an array.
func (g *generator) serialReduction(s scope) []*stmt {
	a, stride := pick(g, g.readable[0], g.readable[1], g.sharedArray()), pick(g, 1, 1, 1, 2)
	end := pick(g, g.parameters[1].read(), g.blockSize(), number(g.between(30, 69))).apply("min", number(min(a.count/stride, maxTrips)))
	sum, loop := g.reduction(g.hash.read(), pick(g, number(0), number(1), g.small(s)), end, func(i *expr) *expr {
		return a.at(g.slice(a, i.times(number(stride))))
	})
	return []*stmt{when(g.tid.read().is("==", pick(g, number(0), g.small(s))), append(loop, g.observe(sum))...)}
}

// dotProduct has each thread go along its own row, or down its own column.
func (g *generator) dotProduct(s scope) []*stmt {
	a, b, length := g.readable[g.IntN(2)], pick(g, g.readable...), pick(g, g.parameters[0].read(), number(4), g.count(s, threadLevel))
	sum, loop := g.reduction(g.hash.read(), number(0), length, func(i *expr) *expr {
		index := pick(g, g.gid.read().times(length).plus(i), i.times(g.blockSize()).plus(g.tid.read()))
		return a.at(index).times(b.at(g.slice(b, pick(g, i, i.plus(builtin(threadIdx+1))))))
	})
	return append(loop, g.observe(sum))
}

// stridedLoop spreads the elements of an array over the block or the grid.
func (g *generator) stridedLoop(s scope) []*stmt {
	a, i := g.sharedArray(), g.addVariable("k", pick(g, i32, i32, u32, i64, u64))
	start, step := g.tid.read(), g.blockSize()
	if a.space == globalSpace {
		start, step = g.gid.read(), g.gridSize()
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
	return []*stmt{result.set(ballot), u.add(result.read())}
}

// votingLoop goes on while any thread has work left.
func (g *generator) votingLoop(s scope) []*stmt {
	i, mine := g.addVariable("k", i32), g.addVariable("mine", i32)
	body := append([]*stmt{i.add(number(1))}, g.nested(s.inside(i, blockLevel), blockLevel)...)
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
		repeat(i, mine.read(), body...)...)
}

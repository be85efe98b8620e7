package random

import "slices"

// This file holds the motifs for which memory is laid out anew, or work is dealt anew to the lanes.

// sharedColumns has each thread work along its own row, diagonal or record of a shared array, which is filled and emptied in order.
func (g *generator) sharedColumns(s scope) []*stmt {
	length, rows := pick(g, 3, 4, 9, 12, 16, 17), g.threads()
	pitch, k := length+pick(g, 0, 0, 1, 3), g.addVariable("k", pick(g, i32, i32, u32, i64))
	a := g.addArray("s", sharedSpace, g.anyWidth(), rows*pitch+pick(g, 0, 0, 1, 5))
	src, dst, sum := g.newInput(a.elem, a.count), g.newOutput(a.elem, volume(g.grid)*a.count), g.addVariable("sum", a.elem.promoted())
	inOrder := func(body *stmt) []*stmt { return countUp(k, g.tid.read(), number(a.count), g.blockSize(), body) }
	row := pick(g, g.tid.read(), g.tid.read(), number(rows-1).minus(g.tid.read())).as(i32)
	far := g.size(pick(g, 0, 0, 7, 1<<30)) // which cancels, though the terms may wrap
	cell := func(row, column *expr) *expr {
		return a.at(row.as(u32).plus(far).times(number(pitch)).plus(column).minus(far.as(u32).times(number(pitch))))
	}
	if g.chance(70) {
		cell = func(row, column *expr) *expr { return a.at(row.times(number(pitch)).plus(column)) }
	}
	var work []*stmt
	for range g.between(1, 3) {
		own, diagonal := cell(row, k.read()), k.read().as(i32).minus(builtin(threadIdx).as(i32))
		work = slices.Concat(work, pick(g,
			repeat(k, g.size(length), sum.add(own), store(own, sum.read())),
			repeat(k, g.size(length), sum.add(own.times(cell(pick(g, number(0), g.size(rows-1)), k.read())))),
			repeat(k, g.size(2*length), when(diagonal.as(u32).below(number(length)), store(cell(row, diagonal), g.stirred(s, cell(row, diagonal)))))),
			[]*stmt{barrier()})
	}
	work = repeat(g.addVariable("round", i32), g.addParameter(g.between(1, 2)).read(), work...)
	return slices.Concat(inOrder(store(a.at(k.read()), src.at(k.read()))), []*stmt{barrier()}, work,
		inOrder(store(dst.at(g.bid.read().times(number(a.count)).plus(k.read())), a.at(k.read()))), []*stmt{barrier(), g.answer(sum.read())})
}

// treeWalk goes down a tree of records by comparing with a key that neighbours may share, and may come back by a stack.
func (g *generator) treeWalk(s scope) []*stmt {
	const nodes = 600
	fields := pick(g, 2, 2, 3, 4, 9, 13)
	tree := g.newInput(pick(g, i32, u32, g.anyWidth()), nodes*fields)
	at, k, sum, depth := g.addVariable("at", pick(g, i32, i32, u32, i64)), g.addVariable("k", i32), g.addVariable("sum", tree.elem.promoted()), g.addVariable("depth", i32)
	key := g.input.at(g.gid.read().apply(">>", number(pick(g, 0, 0, 2, 3, 5))))
	field := func(i int) *expr { return tree.at(at.read().times(number(fields)).plus(number(i))) }
	goesRight := key.apply(">>", k.read()).apply("^", field(0).as(u32)).and(pick(g, 1, 1, 7)).is("==", number(0))
	child := pick(g, at.read().times(number(2)), field(fields-1).as(u32).and(255))
	next := at.set(child.plus(choose(goesRight, number(2), number(1))).as(u32).and(511))
	body, before := []*stmt{sum.add(g.fieldsAt(tree, at.read(), fields))}, []*stmt{at.set(g.size(0))}
	if g.chance(40) {
		stack, other := g.addArray("p", privateSpace, i32, 16), field(1).as(u32).and(255)
		before = append(before, depth.set(number(0)))
		next = branch(both(depth.read().is(">", number(0)), key.apply(">>", k.read()).and(6).is("==", number(0))),
			[]*stmt{depth.add(number(-1)), at.set(stack.at(depth.read()))},
			[]*stmt{when(goesRight, store(stack.at(depth.read()), other), depth.add(number(1))), next})
	}
	if g.chance(30) {
		body = []*stmt{when(g.condition(s, threadLevel), body...)}
	}
	trips := pick(g, g.addParameter(g.between(3, 10)).read(), key.as(u32).and(7).plus(number(2)))
	return g.inRange(slices.Concat(before, repeat(k, trips, append(body, next)...), []*stmt{g.answer(sum.read().plus(at.read()))})...)
}

// iterate computes much from a thread's indices, and touches little memory.
func (g *generator) iterate(scope) []*stmt {
	x, i, k := g.addVariable("x", u32), g.addVariable("k", i32), g.addVariable("k", i32)
	var steps []*stmt
	for range g.between(3, 6) {
		steps = append(steps, x.set(x.read().apply("^", x.read().apply(">>", number(g.between(3, 17)))).times(number(33)).plus(builtin(threadIdx+g.IntN(2)))))
	}
	inner := repeat(k, pick(g, g.addParameter(2).read(), x.read().and(3)), steps...)
	return g.inRange(slices.Concat([]*stmt{x.set(g.gid.read())}, repeat(i, g.addParameter(g.between(1, 3)).read(), inner...), []*stmt{g.answer(x.read())})...)
}

// blockStride shares out a long loop over each row of the block, to count in shared bins or to fill shared memory.
func (g *generator) blockStride(s scope) []*stmt {
	oneRow := g.block[1]*g.block[2] == 1
	n, bins := pick(g, g.between(0, 40), g.between(60, 300), g.between(60, 300), 1200/volume(g.grid)), pick(g, 3, 16, 50, 256)
	i, k := g.addVariable("k", pick(g, i32, i32, u32, i64, u64)), g.addVariable("k", i32)
	a, data := g.addArray("s", sharedSpace, pick(g, u32, i32), max(n, 2*bins)), g.newInput(pick(g, u8, u32, i32), n+1)
	x := data.at(i.read())
	bin := anyBelow(pick(g, x, x.apply("&", x.apply(">>", number(3))), x.and(1)), bins)
	if g.block[1] > 1 && g.chance(50) {
		bin = bin.plus(builtin(threadIdx + 1).and(1).times(number(bins)))
	}
	body := atomically("atomicAdd", a.at(bin), number(pick(g, 1, 1, -3)))
	if cell, width := a.at(i.read()), g.block[0]; oneRow && g.chance(40) { // a thread's trips must stay in order
		body = pick(g, store(cell, g.stirred(s, x)), when(i.read().is(">=", number(width)), store(cell, a.at(i.read().minus(number(width))).plus(x))))
	}
	body = pick(g, body, when(x.and(pick(g, 1, 12)).is("==", number(0)), body))
	eachCell := func(body *stmt) []*stmt { return countUp(k, g.tid.read(), number(a.count), g.blockSize(), body) }
	out := g.newOutput(a.elem, volume(g.grid)*a.count).at(g.bid.read().times(number(a.count)).plus(k.read()))
	return slices.Concat(eachCell(store(a.at(k.read()), k.read())), []*stmt{barrier()},
		countUp(i, builtin(threadIdx), g.size(n), pick(g, builtin(blockDim), number(g.block[0])), body), []*stmt{barrier()},
		eachCell(store(out, a.at(k.read()))), []*stmt{barrier()})
}

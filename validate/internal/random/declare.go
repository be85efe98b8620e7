package random

import "slices"

// This file makes the start and the end of a kernel: its variables and arrays, and what writes them out.

func (g *generator) declareScalars() []*stmt {
	named := func(name string, typ scalar) *variable {
		v := g.addVariable("", typ)
		v.name = name
		return v
	}
	g.tid, g.bid = named("tid", pick(g, i32, i32, u32)), named("bid", pick(g, i32, u32))
	g.gid, g.hash = named("gid", pick(g, i32, i32, u32, i64, u64)), named("hash", u32)
	for _, n := range []int{g.between(1, 4), g.between(0, g.threads()+2), -g.between(1, 20)} {
		g.parameters = append(g.parameters, g.addParameter(n))
	}
	total := g.gridThreads()
	g.input = g.addArray("in", inputSpace, u32, max(4*total+40, 260))
	g.sameInBlock = g.addArray("same", inputSpace, u32, total)
	g.sameInBlock.repeat = g.threads()
	g.readable = []*array{g.input, g.addArray("in", inputSpace, g.anyType(), max(4*total+40, 260))}

	body := []*stmt{
		g.tid.set(g.linear(threadIdx, blockDim, g.block)),
		g.bid.set(g.linear(blockIdx, gridDim, g.grid)),
		g.gid.set(g.bid.read().as(g.gid.typ).times(g.blockSize()).plus(g.tid.read())),
		g.hash.set(g.input.at(g.gid.read())),
	}
	for range g.between(1, 2) {
		v := g.addVariable("c", g.integerType())
		body, g.uniforms = append(body, v.set(g.uniform(scope{}, 1))), append(g.uniforms, v)
	}
	for range g.between(1, 4) {
		v := g.addVariable("v", g.anyType())
		body, g.varyings = append(body, v.set(g.value(scope{}, v.typ, 1))), append(g.varyings, v)
	}
	return body
}

func (g *generator) declareArrays() []*stmt {
	var body []*stmt
	total, common := g.gridThreads(), g.anyType()
	add := func(prefix string, where space, perThread, spare int) *array {
		a := g.addArray(prefix, where, pick(g, common, common, g.anyType()), perThread*g.threads()+spare)
		if where == globalSpace {
			a.count = perThread*total + spare
		}
		g.homes[a] = g.ownIndex(scope{}, a)
		g.writable = append(g.writable, a)
		return a
	}
	g.out = g.addArray("out", globalSpace, u32, 2*total)
	global := add("g", globalSpace, pick(g, 1, 2, 4), 8)
	if g.chance(20) {
		alias := g.addArray("alias", globalSpace, global.elem, global.count)
		alias.alias, g.homes[alias] = global, g.homes[global]
		g.writable = append(g.writable, alias)
	}
	for i := 0; g.barriers && i < g.between(1, 2); i++ {
		where := sharedSpace
		if i == 0 && g.chance(20) {
			where = dynamicSpace
		}
		a := add("s", where, pick(g, 1, 1, 1, 2, 2, 3, 4), pick(g, 0, 0, 1, 8))
		a.punned = g.widths && !a.elem.isFloat() && g.chance(20)
		body = append(body, g.fillShared(a)...)
	}
	for i := 0; g.private && i < g.between(1, 2); i++ {
		a := g.addArray("p", privateSpace, pick(g, common, g.anyType()), pick(g, 2, 3, 4, 5, 8, 19, 40))
		a.punned = g.widths && !a.elem.isFloat() && g.chance(60)
		body, g.writable = append(body, g.fillPrivate(a)...), append(g.writable, a)
	}
	if g.atomics {
		body = append(body, g.declareCounters()...)
	}
	g.readable = slices.Concat(g.readable, g.writable, g.writable)
	return body
}

func (g *generator) declareCounters() []*stmt {
	types := []scalar{i32, u32, u32, u64}
	if g.floats {
		types = append(types, f32, f32, f64)
	}
	g.counters = []*array{g.addArray("total", globalSpace, pick(g, types...), pick(g, 1, 4, 16))}
	if !g.barriers {
		return nil
	}
	bins := g.addArray("bins", sharedSpace, pick(g, types...), min(g.threads(), pick(g, 1, 4, 16)))
	g.counters, g.readable = append(g.counters, bins, bins), append(g.readable, bins)
	return []*stmt{when(g.tid.read().is("<", number(bins.count)), store(bins.at(g.tid.read()), g.tid.read()))}
}

func (g *generator) fillPrivate(a *array) []*stmt {
	if g.chance(30) {
		return []*stmt{{kind: clearStmt, target: a.at(number(0)), count: a.count}}
	}
	i := g.addVariable("k", i32)
	return repeat(i, number(a.count), store(a.at(i.read()), g.value(scope{}, i32, 0).plus(i.read())))
}

func (g *generator) fillShared(a *array) []*stmt {
	if a.count == g.threads() {
		return []*stmt{store(a.at(g.tid.read()), g.value(scope{}, a.elem, 1))}
	}
	i := g.addVariable("k", pick(g, i32, u32))
	return countUp(i, g.tid.read(), number(a.count), g.blockSize(),
		store(a.at(i.read()), pick(g, g.input.at(i.read().plus(g.bid.read())).and(1023), i.read(), number(0))))
}

func (g *generator) declarePointers() []*stmt {
	if !g.pointers {
		return nil
	}
	v := g.addVariable("q", pointer)
	v.target = pick(g, g.writable...).elem
	first := v.set(choose(g.condition(scope{}, g.anyLevel()), g.address(v.target), g.address(v.target)))
	g.pointerVars = append(g.pointerVars, v)
	return []*stmt{first}
}

// epilogue writes out what the thread holds.
func (g *generator) epilogue() []*stmt {
	var body []*stmt
	for _, v := range slices.Concat(g.varyings, g.uniforms) {
		body = append(body, g.observe(v.read()))
	}
	for _, a := range slices.Concat(g.writable, g.counters[:min(len(g.counters), 2)]) {
		if !a.isParameter() && g.chance(70) {
			body = append(body, g.observe(a.at(pick(g, g.tid.read(), g.index(scope{}, a)))))
		}
	}
	return append(body, store(g.out.at(g.gid.read()), g.hash.read()))
}

// observe mixes a value into the hash.
func (g *generator) observe(x *expr) *stmt {
	switch {
	case x.typ.isFloat():
		x = x.times(number(4))
	case x.typ.size() == 8:
		x = x.apply("^", x.apply(">>", number(29)))
	}
	return g.hash.set(g.hash.read().times(number(pick(g, 3, 5, 33))).plus(x))
}

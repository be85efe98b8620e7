package random

import "slices"

const maxDepth = 4

// production is one way to make statements. Its weight is 0 where it does not apply.
type production struct {
	weight int
	make   func(scope) []*stmt
}

func weight(n int, conditions ...bool) int {
	if slices.Contains(conditions, false) {
		return 0
	}
	return n
}

func (g *generator) statement(s scope) []*stmt {
	g.budget--
	together, nests := s.level == blockLevel, s.depth < maxDepth && g.budget > 0
	syncs, warps := together && g.barriers, g.warps && s.level <= warpLevel
	nested := 1 + min(s.depth, 2) // barriers matter most deep in loops and branches
	return g.produce(s, []production{
		{12, g.assignment},
		{10, func(s scope) []*stmt { return []*stmt{g.observe(g.read(s))} }},
		{16, func(s scope) []*stmt { return []*stmt{g.write(s)} }},
		{2, g.checkedAccess},
		{weight(4, together), g.uniformAssignment},
		{weight(5, g.pointers), g.pointerAssignment},
		{weight(4, g.private), g.bulkCopy},
		{weight(12, g.atomics), g.atomic},
		{weight(1, g.atomics), func(scope) []*stmt { return []*stmt{{kind: fenceStmt}} }},
		{weight(2, s.depth < 2), g.dotProduct},
		{weight(2, together), g.serialReduction},
		{weight(18, nests), g.branch},
		{weight(16, nests), g.loop},
		{weight(4, nests), g.steppedLoop},
		{weight(3, nests), g.switchStatement},
		{weight(3, nests), g.stridedLoop},
		{weight(10, s.inLoop || s.inSwitch), g.jump},
		{weight(4*nested, g.returns), g.exit},
		{weight(6*nested, syncs), func(scope) []*stmt { return []*stmt{barrier()} }},
		{weight(6*nested, syncs), g.exchange},
		{weight(3, syncs), g.voteStatement},
		{weight(2, syncs), g.broadcast},
		{weight(2, syncs), g.tree},
		{weight(2, syncs, nests), g.votingLoop},
		{weight(3, syncs, nests), g.raggedLoop},
		{weight(18, warps), func(s scope) []*stmt { return g.warpStatement(s, fullMask()) }},
		{weight(4, warps), g.partialWarp},
		{weight(3, warps, g.barriers), g.warpExchange},
		{weight(6, g.calls), g.callWithPointer},
		{weight(20, syncs, g.gridSyncs), func(scope) []*stmt { return []*stmt{{kind: gridSyncStmt}} }},
		{weight(1, syncs, g.calls), g.barrierInCall},
		{weight(6, s.depth < 2), g.motif},
		{weight(25, g.mayWait(s)), g.waitingMotif},
	})
}

// produce makes statements in one of the given ways.
func (g *generator) produce(s scope, productions []production) []*stmt {
	total := 0
	for _, p := range productions {
		total += p.weight
	}
	chosen := 0
	for n := g.IntN(total); n >= productions[chosen].weight; chosen++ {
		n -= productions[chosen].weight
	}
	return productions[chosen].make(s)
}

func (g *generator) assignment(s scope) []*stmt {
	v := pick(g, g.varyings...)
	if g.chance(30) {
		return []*stmt{g.observe(v.read()), v.set(g.value(s, v.typ, g.IntN(3)))}
	}
	return []*stmt{v.set(v.read().apply(pick(g, "+", "-"), g.value(s, v.typ, 2)))}
}

func (g *generator) uniformAssignment(s scope) []*stmt {
	v := pick(g, g.uniforms...)
	return []*stmt{v.set(v.read().apply(pick(g, "+", "^"), g.uniform(s, 1)))}
}

func (g *generator) pointerAssignment(s scope) []*stmt {
	v := pick(g, g.pointerVars...)
	return []*stmt{v.set(pick(g,
		g.address(v.target),
		choose(g.condition(s, g.anyLevel()), v.read(), g.address(v.target)),
		advance(v.read(), v.target, pick(g, number(1), g.blockSize()))))}
}

func (g *generator) write(s scope) *stmt {
	target := g.destination(s)
	if g.chance(30) {
		return store(target, target.plus(g.value(s, target.typ, 1)))
	}
	return store(target, g.value(s, target.typ, g.between(1, 2)))
}

// checkedAccess tests an index that is out of bounds in some lanes before it uses it.
func (g *generator) checkedAccess(s scope) []*stmt {
	a, i := pick(g, g.readable...), g.addVariable("k", pick(g, i32, u32, i64))
	index := pick(g, g.tid.read().minus(g.small(s)), g.tid.read().plus(g.bound(s)), g.wrappingIndex(s, g.tid.read()))
	access := g.observe(a.at(i.read()))
	if a.space > globalSpace && g.chance(40) {
		access = store(a.at(i.read()), g.leaf(s, a.elem))
	}
	return []*stmt{i.set(index), when(both(i.read().is(">=", number(0)), i.read().is("<", number(a.count))), access)}
}

func (g *generator) atomic(s scope) []*stmt {
	a := pick(g, g.counters...)
	index := pick(g, number(0), g.small(s), g.leaf(s, u32), g.tid.read()).as(u32).apply("%", number(a.count))
	names := []string{"atomicAdd", "atomicAdd", "atomicAdd", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor", "add_by_cas"}
	atomic := &stmt{kind: atomicStmt, name: names[(g.Seed+uint64(a.id))%uint64(len(names))], target: a.at(index)}
	switch own := g.destination(s); {
	case g.chance(20) && (own.typ == i32 || own.typ == u32) && own.args[0].op == opArray &&
		own.args[0].array.space != privateSpace && !own.args[0].array.punned:
		atomic.name, atomic.target = pick(g, append(names, "atomicExch", "atomicSub")...), own
		atomic.variable, atomic.value = g.addVariable("old", own.typ), g.value(s, own.typ, 1)
		return []*stmt{atomic, g.observe(atomic.variable.read())}
	case a.elem.isFloat():
		atomic.name, atomic.value = "atomicAdd", g.leaf(s, u32).and(15).as(a.elem)
	case g.chance(15) && a != g.counters[0] && !g.counters[0].elem.isFloat():
		atomic.kind, atomic.value = ticketStmt, g.counters[0].at(number(0))
	default:
		atomic.value = pick(g, number(1), g.uniform(s, 0), g.value(s, a.elem, 1), g.value(s, a.elem, 1)).as(a.elem)
	}
	return []*stmt{atomic}
}

// bulkCopy moves several elements between a private array and another.
func (g *generator) bulkCopy(s scope) []*stmt {
	mine := pick(g, slices.DeleteFunc(slices.Clone(g.writable), func(a *array) bool { return a.space != privateSpace })...)
	count := g.between(2, mine.count)
	bulk := &stmt{kind: clearStmt, target: mine.at(number(g.IntN(mine.count - count + 1))), count: count}
	others := slices.DeleteFunc(slices.Clone(g.readable), func(a *array) bool { return a == mine || a.elem != mine.elem })
	if len(others) == 0 {
		return []*stmt{bulk}
	}
	other := pick(g, others...)
	bulk.kind, bulk.value = copyStmt, other.at(g.slice(other, pick(g, number(0), g.small(s), g.tid.read())))
	if other.space != inputSpace && g.perThread(other) >= count && g.chance(60) {
		bulk.target, bulk.value = other.at(g.slice(other, g.tid.read().times(number(count)))), bulk.target
	}
	return []*stmt{bulk}
}

func (g *generator) barrierInCall(scope) []*stmt {
	return []*stmt{{kind: barrierStmt, text: "sync_in_call(1 + " + unknownZero + ")"}}
}

// callWithPointer lets the address of an element escape to a function that reads and writes through it.
func (g *generator) callWithPointer(s scope) []*stmt {
	a, v := pick(g, g.writable...), g.addVariable("r", u32)
	if a.elem.isFloat() {
		return g.assignment(s)
	}
	drain := &stmt{kind: callStmt, variable: v, target: a.at(number(0)), count: min(a.count, g.between(1, 5))}
	if a.space != privateSpace {
		drain.target, drain.count = a.at(g.homes[a]), 1
	}
	return []*stmt{drain, g.observe(v.read())}
}

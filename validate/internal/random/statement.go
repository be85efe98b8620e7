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
	productions := []production{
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
	}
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

// nested makes the body of a branch or loop whose condition has the given level.
func (g *generator) nested(s scope, l level) []*stmt {
	s.level, s.depth = max(s.level, l), s.depth+1
	body := g.statement(s)
	for range g.IntN(4) {
		if g.budget > 0 {
			body = append(body, g.statement(s)...)
		}
	}
	return body
}

func (g *generator) controlLevel() level {
	if g.warps && g.chance(25) {
		return warpLevel
	}
	return g.anyLevel()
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
	return []*stmt{i.set(index), when(logical("&&", i.read().is(">=", number(0)), i.read().is("<", number(a.count))), access)}
}

func (g *generator) atomic(s scope) []*stmt {
	a := pick(g, g.counters...)
	index := pick(g, number(0), g.small(s), g.leaf(s, u32), g.tid.read()).as(u32).apply("%", number(a.count))
	names := []string{"atomicAdd", "atomicAdd", "atomicAdd", "atomicMin", "atomicMax", "atomicAnd", "atomicOr", "atomicXor"}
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

func (g *generator) branch(s scope) []*stmt {
	l := g.controlLevel()
	b := when(g.condition(s, l), g.nested(s, l)...)
	if g.chance(35) {
		b.arms[1] = g.nested(s, l)
	}
	return []*stmt{b}
}

// count builds a small number with the given level.
func (g *generator) count(s scope, l level) *expr {
	switch l {
	case blockLevel:
		return pick(g, number(g.between(2, 3)), g.small(s), g.small(s).plus(number(1)))
	case warpLevel:
		return g.tid.read().apply(">>", number(5)).plus(g.small(s)).and(3)
	}
	return pick(g, g.tid.read(), g.leaf(s, u32), g.read(s).as(u32)).apply("%", number(g.between(2, 5)))
}

func (s scope) inside(counter *variable, l level) scope {
	s.inLoop, s.inSwitch = true, false
	if max(s.level, l) == blockLevel {
		s.uniformCounters = append(slices.Clip(s.uniformCounters), counter)
	} else {
		s.varyingCounters = append(slices.Clip(s.varyingCounters), counter)
	}
	return s
}

func (g *generator) loop(s scope) []*stmt {
	l := pick(g, blockLevel, g.controlLevel())
	counter := g.addVariable("k", pick(g, i32, i32, u32, g.integerType()))
	i, trips := counter.read(), g.count(s, l)
	body := g.nested(s.inside(counter, l), l)
	counted := append([]*stmt{counter.set(i.plus(number(1)))}, body...)
	switch g.IntN(10) {
	case 0:
		return forLoop(counter, trips, i.is(">", number(0)), i.minus(number(1)), body...)
	case 1:
		return forLoop(counter, number(1), i.is("<=", trips.times(number(2))), i.apply("<<", number(1)), body...)
	case 2:
		return countUp(counter, g.count(s, l), trips.plus(number(3)), pick(g, number(2), g.parameters[0].read()), body...)
	case 3:
		return []*stmt{counter.set(number(0)), {kind: loopStmt, value: i.is("<", trips), arms: [][]*stmt{counted, nil}}}
	case 4, 5:
		return []*stmt{counter.set(number(0)), {kind: doStmt, value: i.is("<", trips), arms: [][]*stmt{counted}}}
	case 6:
		exit := when(i.is(">", trips), &stmt{kind: breakStmt})
		counted = slices.Insert(counted, g.between(1, len(counted)), exit)
		return []*stmt{counter.set(number(0)), {kind: loopStmt, value: constant(boolean, 1), arms: [][]*stmt{counted, nil}}}
	}
	return countUp(counter, number(0), trips, number(1), body...)
}

// steppedLoop counts between bounds whose range the compiler cannot guess.
func (g *generator) steppedLoop(s scope) []*stmt {
	counter, n := g.addVariable("k", pick(g, i32, i32, i64)), g.parameters[0].read()
	start, step := pick(g, g.parameters...).read(), pick(g, number(1), number(3), number(16), n)
	body := append(g.nested(s.inside(counter, blockLevel), blockLevel), g.observe(counter.read()))
	return countUp(counter, start, start.plus(n.times(step)).minus(number(g.IntN(3))), step, body...)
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

func (g *generator) switchStatement(s scope) []*stmt {
	l := g.controlLevel()
	choice := &stmt{kind: switchStmt, value: g.count(s, l).as(i32)}
	s.inSwitch = true
	for range g.between(2, 4) {
		arm := g.nested(s, l)
		if g.chance(70) {
			arm = append(arm, &stmt{kind: breakStmt})
		}
		choice.arms = append(choice.arms, arm)
	}
	return []*stmt{choice}
}

// jump mostly keeps the threads as much together as they are. When it does not, later barriers get repaired away.
func (g *generator) jump(s scope) []*stmt {
	jump, l := &stmt{kind: breakStmt}, s.level
	if s.inLoop && g.chance(45) {
		jump.kind = continueStmt
	}
	if !g.barriers || g.chance(15) {
		l = threadLevel
	}
	if g.chance(40) {
		return []*stmt{when(g.condition(s, l), g.write(s), jump)}
	}
	return []*stmt{when(g.condition(s, l), jump)}
}

// exit makes some threads return, often just after they write what others will read.
func (g *generator) exit(s scope) []*stmt {
	cond := pick(g,
		g.tid.read().is("==", g.small(s)),
		g.tid.read().plus(g.small(s)).is(">=", g.blockSize().minus(number(g.IntN(g.threads()/2+1)))),
		g.hash.read().plus(g.small(s)).and(7).is("==", number(0)),
		logical("&&", g.condition(s, threadLevel), g.condition(s, g.anyLevel())),
		g.condition(s, threadLevel))
	var last []*stmt
	if g.chance(70) {
		last = append(last, store(g.out.at(g.gid.read().plus(number(pick(g, 0, g.out.count/2)))), g.hash.read()))
	}
	if g.chance(50) {
		return []*stmt{when(cond, append(last, &stmt{kind: returnStmt})...)}
	}
	a := g.sharedArray()
	last = append(last, store(a.at(g.homes[a]), g.value(s, a.elem, 1)), &stmt{kind: returnStmt})
	if s.level != blockLevel || !g.barriers {
		return []*stmt{when(cond, last...)}
	}
	return []*stmt{when(cond, last...), barrier(), g.observe(a.at(g.ownIndex(s, a)))}
}

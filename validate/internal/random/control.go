package random

import "slices"

// This file makes branches, loops and jumps.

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
	counted := append([]*stmt{counter.add(number(1))}, body...)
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
		return []*stmt{counter.set(number(0)), forever(counted...)}
	}
	return repeat(counter, trips, body...)
}

// steppedLoop counts between bounds whose range the compiler cannot guess.
func (g *generator) steppedLoop(s scope) []*stmt {
	counter, n := g.addVariable("k", pick(g, i32, i32, i64)), g.parameters[0].read()
	start, step := pick(g, g.parameters...).read(), pick(g, number(1), number(3), number(16), n)
	body := append(g.nested(s.inside(counter, blockLevel), blockLevel), g.observe(counter.read()))
	return countUp(counter, start, start.plus(n.times(step)).minus(number(g.IntN(3))), step, body...)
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
		both(g.condition(s, threadLevel), g.condition(s, g.anyLevel())),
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

package random

import "slices"

// This file holds the motifs that count on how the lanes of a warp come together.

// meetApart has the lanes of two paths meet at different copies of the same warp operations.
func (g *generator) meetApart(s scope) []*stmt {
	side, mask, lane := g.addVariable("side", i32), g.addVariable("mask", u32), g.tid.read().and(warpSize-1)
	cond := pick(g, lane.is("==", number(0)), lane.below(number(16)), lane.and(1).is("==", number(0)), g.condition(s, threadLevel))
	body := []*stmt{side.set(cond)}
	meet := &stmt{kind: meetStmt, value: side.read().is("!=", number(0)), arms: make([][]*stmt, noAfter+1)}
	meet.count = pick(g, asTwoArms, asTwoIfs, asTwoTrips)
	for _, arm := range []int{yesBefore, noBefore, yesAfter, noAfter} {
		if g.chance(60) {
			meet.arms[arm] = []*stmt{g.observe(g.leaf(s, u32))}
		} else if g.chance(50) {
			meet.arms[arm] = g.filler(s)
		}
	}
	if g.chance(30) { // each side also works under a mask of its own
		body = append(body, mask.set(warpOp("__ballot_sync", u32, fullMask(), meet.value)))
		meet.arms[yesBefore] = g.warpStatement(s, mask.read())
		meet.arms[pick(g, noBefore, noAfter)] = g.warpStatement(s, mask.read().apply("^", fullMask()))
	}
	if meet.arms[meeting] = g.warpStatement(s, fullMask()); g.chance(35) {
		meet.arms[meeting] = g.warpExchange(s)
	}
	return append(body, meet, g.answer(g.hash.read()))
}

// inStep lets lanes read what their own warp has just written, with no volatile and no __syncwarp. Distances are
// unknown to the compiler, which could otherwise keep a cell in a register, as nvcc does too.
func (g *generator) inStep(s scope) []*stmt {
	a, body := g.staged(g.anyType())
	a.inStep = true
	tid, d, theirs := g.tid.read().as(i32), g.addVariable("step", i32), g.addVariable("v", a.elem)
	lane, mine := tid.and(warpSize-1), a.at(tid)
	switch g.IntN(4) {
	case 0: // the tail of a reduction
		body = append(body, forLoop(d, g.addParameter(warpSize/2).read(), d.read().is(">", number(0)), d.read().apply(">>", number(1)),
			when(pick(g, tid, lane).below(d.read()), store(mine, mine.plus(a.at(tid.plus(d.read()))))))...)
	case 1: // a scan
		far := lane.is(">=", d.read())
		body = append(body, forLoop(d, g.addParameter(1).read(), d.read().below(number(warpSize)), d.read().times(number(2)),
			when(far, theirs.set(a.at(tid.minus(d.read()))), store(mine, mine.plus(theirs.read()))))...)
	case 2: // a rotation
		next := lane.plus(g.addParameter(g.between(1, warpSize-1)).read()).and(warpSize - 1)
		body = append(body, store(mine, g.stirred(s, mine)), theirs.set(a.at(tid.minus(lane).plus(next))))
	default: // a broadcast
		leader := g.addParameter(g.IntN(warpSize)).read()
		body = append(body, store(mine, g.value(s, a.elem, 2)), theirs.set(a.at(tid.minus(lane).plus(leader))))
	}
	return slices.Concat(body, []*stmt{g.answer(mine.plus(theirs.read()))}, g.endOfStep())
}

// endOfStep keeps waits away from code that counts on a warp's being in step, which a wait may end.
func (g *generator) endOfStep() []*stmt {
	if g.waits || g.meetings {
		return []*stmt{barrier()}
	}
	return nil
}

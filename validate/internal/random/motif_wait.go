package random

import (
	"fmt"
	"slices"
	"strings"
)

// This file holds the motifs in which threads wait for each other, and the ways to spell a wait. In a statement's
// text, TARGET, VALUE and SYNC stand for its operands.

// unknownZero is 0 in every launch, though not to the compiler.
const unknownZero = "(gridDim.x >> 20)"

// spellPeek reads a word that others write.
func (g *generator) spellPeek(word string) string {
	return fmt.Sprintf(pick(g,
		"*(volatile u32*)%s", "*(volatile u32*)%s", "atomicAdd(%s, 0u)", "atomicAdd(%s, "+unknownZero+")", "atomicOr(%s, 0u)",
		"atomicCAS(%s, 1u, 1u)", "atomicMax(%s, 0u)", "load_in_ptx(%s)", "__atomic_load_n(%s, __ATOMIC_ACQUIRE)"), word)
}

// spellSpin goes round until a condition holds, which looks at memory through the named pointer.
func (g *generator) spellSpin(ready, word string) string {
	return strings.NewReplacer("READY", ready, "WORD", word, "ZERO", unknownZero).Replace(pick(g,
		"while (!(READY)) {}", "while (!(READY)) {}", "while (!(READY)) __nanosleep(20);", "for (;;) if (READY) break;",
		"for (u32 pause = 1; !(READY); pause = min(2 * pause, 64u)) __nanosleep(pause);",
		"for (u32 i = 0; !(READY); i++) WORD += i & ZERO;", // as if it probed a table
		"for (bool seen[2] = {}; !seen[ZERO];) seen[blockIdx.x >> 20] = READY;",
		"for (bool seen = false; !seen;) for (u32 i = 0; i <= ZERO; i++) seen = READY;"))
}

func (g *generator) send(flag, payload, value *expr) *stmt {
	raise := pick(g, "*(volatile u32*)flag = 1", "atomicExch(flag, 1u)", "atomicAdd(flag, 1u)", "atomicOr(flag, 1u)",
		"__atomic_store_n(flag, 1u, __ATOMIC_RELEASE)")
	return &stmt{
		kind: sendStmt, sync: flag, target: payload, value: value.as(payload.typ),
		text: "{ u32* flag = &SYNC; TARGET = VALUE; __threadfence(); " + raise + "; }",
	}
}

// receive waits in each thread alone, or goes round until a whole warp or block has seen its flags.
func (g *generator) receive(v *variable, flag, payload *expr, voters level) *stmt {
	ready := g.spellPeek("flag") + " != 0"
	switch voters {
	case blockLevel:
		ready = "__syncthreads_and(" + ready + ")"
	case warpLevel:
		ready = "__all_sync(~0u, " + ready + ")"
	}
	return &stmt{
		kind: receiveStmt, variable: v, sync: flag, target: payload, voters: voters,
		text: "{ u32* flag = &SYNC; " + g.spellSpin(ready, "flag") + " __threadfence(); " + v.name + " = TARGET; }",
	}
}

// addUnderLock adds to a cell with plain accesses.
func (g *generator) addUnderLock(lock, cell, value *expr) *stmt {
	s := &stmt{kind: lockedStmt, sync: lock, target: cell, value: value.as(cell.typ)}
	start, release := "", pick(g, "atomicExch(lock, 0u)", "*(volatile u32*)lock = 0", "atomicAnd(lock, 0u)")
	acquired := pick(g, "atomicCAS(lock, 0u, 1u) == 0", "atomicExch(lock, 1u) == 0", "atomicOr(lock, 1u) == 0",
		g.spellPeek("lock")+" == 0 && atomicCAS(lock, 0u, 1u) == 0")
	switch serving := g.spellPeek("(lock + 1)"); g.IntN(5) {
	case 0:
		start, acquired = "u32 ticket = atomicAdd(lock, 1u); ", serving+" == ticket"
		s.count, release = 1, "atomicAdd(lock + 1, 1u)"
	case 1:
		start, acquired = "u32 now; ", "(now = "+serving+", atomicCAS(lock, now, now + 1) == now)"
		s.count, release = 1, "atomicAdd(lock + 1, 1u)"
	}
	section := "__threadfence(); TARGET += x; __threadfence(); " + release + ";"
	s.text = "{ u32* lock = &SYNC; auto x = VALUE; " + start + pick(g,
		g.spellSpin(acquired, "lock")+" "+section,
		"for (bool done = false; !done;) if ("+acquired+") { "+section+" done = true; }") + " }"
	return s
}

// zeroed returns words that start as zero, in global memory or else in shared, and what clears them.
func (g *generator) zeroed(count int, shared bool) (*array, []*stmt) {
	if !shared {
		a := g.addArray("sync", globalSpace, u32, count)
		a.zero = true
		return a, nil
	}
	a, i := g.addArray("sync", sharedSpace, u32, count), g.addVariable("k", i32)
	return a, append(countUp(i, g.tid.read(), number(count), g.blockSize(), store(a.at(i.read()), number(0))), barrier())
}

// filler makes a little work, or none, for threads that are on their own.
func (g *generator) filler(s scope) []*stmt {
	if s.inLoop, s.inSwitch = false, false; g.chance(50) {
		return nil
	}
	return g.nested(s, threadLevel)
}

// lockedSums has some threads add to cells under one lock, or under a lock for each cell.
func (g *generator) lockedSums(s scope) []*stmt {
	n := pick(g, 1, 1, 3, 8)
	cells, which := g.newOutput(pick(g, u32, u32, u64, u16), n), anyBelow(g.input.at(g.gid.read()), n)
	shared := s.level == blockLevel && g.chance(30)
	locks, body := g.zeroed(2*n, shared)
	if shared {
		cells.count *= volume(g.grid)
	}
	cell, tid := cells.at(which), g.tid.read()
	if shared {
		cell = cells.at(which.plus(g.bid.read().times(number(n))))
	}
	update := []*stmt{g.addUnderLock(locks.at(pick(g, number(0), which.times(number(2)))), cell, g.leaf(s, u32))}
	if g.chance(20) {
		update = repeat(g.addVariable("k", i32), g.count(s, threadLevel), update...)
	}
	contends := pick(g, tid.and(warpSize-1).is("==", number(0)), tid.and(7).is("==", number(0)), tid.below(number(5)), g.guard(s))
	return append(body, when(contends, update...))
}

// mailboxes gives each thread of the grid a flag and a payload.
type mailboxes struct {
	*generator
	flags, payloads *array
	got             *variable
}

func (g *generator) newMailboxes(shared bool) (mailboxes, []*stmt) {
	where, count := globalSpace, g.gridThreads()
	if shared {
		where, count = sharedSpace, g.threads()
	}
	flags, setup := g.zeroed(count, shared)
	payloads := g.addArray("mail", where, g.integerType(), count)
	return mailboxes{g, flags, payloads, g.addVariable("got", payloads.elem)}, setup
}

// of returns the index of the mailbox of a thread in this block.
func (m mailboxes) of(thread *expr) *expr { return m.slice(m.flags, thread) }

func (m mailboxes) post(s scope) *stmt {
	mine := m.of(m.tid.read())
	return m.send(m.flags.at(mine), m.payloads.at(mine), m.got.read().times(number(3)).plus(m.leaf(s, u32)).plus(m.hash.read()))
}

func (m mailboxes) await(index *expr, voters level) *stmt {
	return m.receive(m.got, m.flags.at(index), m.payloads.at(index), voters)
}

// inTurn tells the evaluator to run the threads with a lower turn first. It is not printed.
func inTurn(turn *expr, body ...*stmt) *stmt {
	return &stmt{kind: inTurnStmt, value: turn.as(i32), arms: [][]*stmt{body}}
}

// producers has some warps or lanes wait for what the others of their block make, in either order in the source.
func (g *generator) producers(s scope) []*stmt {
	m, body := g.newMailboxes(g.chance(60))
	bit, side, tid := pick(g, 1, 4, 16, warpSize, warpSize, 2*warpSize), g.IntN(2), g.tid.read()
	for bit >= g.threads() && bit > 1 {
		bit /= 2
	}
	role, partner, voters := tid.and(bit).is("==", number(side*bit)), tid.apply("^", number(bit)), threadLevel
	if bit >= warpSize && g.threads()%(2*bit) == 0 && g.chance(50) {
		voters = warpLevel
	}
	consume := []*stmt{m.await(m.of(partner), voters)}
	if g.threads()%(2*bit) != 0 {
		consume = []*stmt{when(partner.below(number(g.threads())), consume...)}
	}
	produce := append(g.filler(s), m.post(s))
	consume = append(consume, g.filler(s)...)
	other := role.is("==", number(0))
	roles := pick(g,
		[]*stmt{branch(role, produce, consume)}, []*stmt{branch(other, consume, produce)},
		[]*stmt{when(other, consume...), when(role, produce...)})
	return append(body, inTurn(other, roles...), g.answer(m.got.read()))
}

// relay passes a value up or down a block, from lane to lane or from warp to warp.
func (g *generator) relay(s scope) []*stmt {
	m, body := g.newMailboxes(g.chance(60))
	step, direction, tid := pick(g, 1, 8, warpSize, warpSize), pick(g, 1, -1), g.tid.read().as(i32)
	step = max(step, g.threads()/warpSize) // a long chain is slow to interpret
	from, voters := tid.minus(g.size(step*direction)), threadLevel
	if step == warpSize && g.threads()%warpSize == 0 && g.chance(50) {
		voters = warpLevel
	}
	pass := slices.Concat([]*stmt{when(from.as(u32).below(g.blockSize()), m.await(m.of(from), voters))}, g.filler(s), []*stmt{m.post(s)})
	return append(body, inTurn(tid.apply("/", number(step)).times(number(direction)), pass...), g.answer(m.got.read()))
}

// lookBack has each block wait for its neighbour, as a single-pass scan does, or for the next one in a ring.
func (g *generator) lookBack(s scope) []*stmt {
	m, body := g.newMailboxes(false)
	blocks, voters := volume(g.grid), pick(g, blockLevel, warpLevel, threadLevel, threadLevel)
	from, ring := g.bid.read().as(i32).plus(number(pick(g, -1, -1, 1))), g.chance(30)
	if ring {
		from = from.plus(number(blocks)).apply("%", number(blocks))
	}
	wait := m.await(from.times(g.blockSize()).plus(pick(g, number(0), g.tid.read())), voters)
	if voters == threadLevel && g.chance(60) {
		wait = when(g.tid.read().is("==", number(0)), wait)
	}
	steps := []*stmt{when(from.as(u32).below(number(blocks)), wait), m.post(s)}
	if ring {
		slices.Reverse(steps)
	}
	if g.chance(50) {
		steps = slices.Insert(steps, 1, barrier())
	}
	return slices.Concat(body, steps, []*stmt{g.answer(m.got.read())})
}

// gridExchange passes values between blocks across grid-wide barriers.
func (g *generator) gridExchange(s scope) []*stmt {
	n, v := g.gridThreads(), g.addVariable("v", g.integerType())
	cells, sync := g.newOutput(v.typ, n), func() *stmt { return &stmt{kind: gridSyncStmt} }
	theirs := cells.at(g.gid.read().plus(g.size(g.between(1, n))).apply("%", number(n)))
	round := []*stmt{store(cells.at(g.gid.read()), g.stirred(s, v.read()).plus(g.tid.read())), sync(), v.set(theirs)}
	if g.chance(60) {
		round = repeat(g.addVariable("k", i32), g.size(g.between(1, 3)), append(round, sync())...)
	}
	return append(round, g.answer(v.read()))
}

package method

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// A thread's state is running, or the id of the stop that it is returning to, or minus the id of the stop that it is
// at. Ids count from 1 in the order of the text.
const running = 0

// A coroutine runs some of a thread loop in rounds. In each, a thread goes from where it stopped to its next stop: a
// barrier, the end of a trip that polls, or a warp op that lacks some lanes.
//
// No code is copied. A thread that is returning to a stop skips all before it, and what lives across stops is kept in
// slots. While the coroutine is built, a barrier stands for each stop.
type coroutine struct {
	nest   barrier.Nest
	ids    map[*parallel.Region]idRange
	lastID int
	// ballot and tally carry a thread's vote to the single barrier, and the count back.
	ballot, tally slot
	votes         bool
	turns         *turns // nil if threads stop at barriers alone
	exits         bool   // whether the end is the kernel's, beyond barriers; otherwise a thread waits there for the others
	polls         bool
}

type idRange struct{ first, last int }

// makeCoroutine replaces the ops from first up to end. The code before them keeps its shape, and its values stay in
// scope.
func makeCoroutine(u *pass.Unit, first, end *parallel.Op, s barrier.Stops) {
	c := coroutine{ids: map[*parallel.Region]idRange{}}
	rest := enclose(first, end)
	c.exits = rest.Then().Find(parallel.Is(parallel.OpBarrier)) != nil
	c.polls = rest.Then().Find(barrier.IsPolling) != nil
	if own := rest.Then().Collect(s.Is); len(own) > 0 {
		c.turns = newTurns(rest, own, s)
	}
	c.prepare(u, rest)
	c.build(rest)
	raisePrivates(u.Func)
}

// enclose moves the ops from first up to end into an if that is always taken. Pure ops that need nothing from the
// others stay in front, where their values keep what is known of them. Any other that later code uses gets a slot.
func enclose(first, end *parallel.Op) *parallel.Op {
	rest := parallel.Before(first).When(parallel.Bool(true), func(*parallel.Builder) {})
	front, inside := parallel.Before(rest), parallel.Before(rest.Then().Terminator())
	for op := rest.Next(); op != end; op = rest.Next() {
		if op.IsPure() && !slices.ContainsFunc(op.Args(), rest.Defines) {
			front.Move(op)
		} else {
			inside.Move(op)
		}
	}
	for op := range rest.Then().Ops() {
		for _, v := range op.Results() {
			if uses := usesOutside(rest, v); len(uses) > 0 {
				kept := newSlot(rest.Parent(), v.Type, op.Pos)
				kept.store(parallel.After(op), v)
				loaded := kept.load(parallel.After(rest))
				for _, use := range uses {
					use.Op.SetArg(use.Slot, loaded)
				}
			}
		}
	}
	return rest
}

// prepare leaves nothing but memory and conditions passing between the segments of rest.
func (c *coroutine) prepare(u *pass.Unit, rest *parallel.Op) {
	top := rest.Parent()
	c.ballot, c.tally = newSlot(top, parallel.I1, rest.Pos), newSlot(top, parallel.I32, rest.Pos)
	nest := barrier.Find(u.Func)
	for _, op := range rest.Then().Collect(func(op *parallel.Op) bool { return nest[op] }) {
		if op.Code == parallel.OpFor {
			rewrite.ForToWhile(op)
		} else if op.Code == parallel.OpBarrier && op.Kind != "" {
			u.Refuse(c.lowerVote(op), "a pick cannot be flattened")
		}
	}
	c.nest = barrier.Find(u.Func)
	never := func(*parallel.Value) bool { return false }
	raisePrivates(u.Func)
	spillCrossing(u, u.Analyse(), rest, c.nest.Segments(rest), never)
	demoteCarried(u, rest, c.nest.Segments(rest), never)
	raisePrivates(u.Func)
}

// lowerVote turns a vote into a plain barrier between a ballot and a tally. It returns op if it cannot.
func (c *coroutine) lowerVote(op *parallel.Op) *parallel.Op {
	if op.Kind == parallel.Pick {
		return op
	}
	c.votes = true
	b, ballot := parallel.Before(op), op.Arg(0)
	if op.Kind == parallel.All {
		ballot = b.Not(ballot)
	}
	c.ballot.store(b, ballot)
	b.Barrier()
	result := c.tally.load(b)
	switch op.Kind {
	case parallel.All:
		result = b.ICmp(parallel.EQ, result, rewrite.Int32(0))
	case parallel.Any:
		result = b.ICmp(parallel.NE, result, rewrite.Int32(0))
	}
	op.ReplaceWith(result)
	return nil
}

func (c *coroutine) build(rest *parallel.Op) {
	c.number(rest.Then())
	c.lastID = 0
	rounds := parallel.Before(rest).DoWhile([]*parallel.Value{rewrite.Int32(running)},
		func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
			state, _ := c.region(b, rest.Then(), args[0])
			again, next := c.endRound(b, state)
			return again, []*parallel.Value{next}
		})
	if c.polls {
		rounds.Flags = parallel.Polls
	}
	rest.Erase()
}

// endRound waits for the block, and returns whether a thread takes part in another round, and its state then.
func (c *coroutine) endRound(b *parallel.Builder, state *parallel.Value) (again, next *parallel.Value) {
	stopped := b.ICmp(parallel.NE, state, rewrite.Int32(running))
	again, next = stopped, b.Binary(parallel.OpSub, rewrite.Int32(0), state)
	if c.turns != nil {
		finished := rewrite.Int32(-c.lastID - 1)
		state = b.Select(stopped, state, finished)
		goesOn, anyWaits := c.turns.endRound(b, state, b.ICmp(parallel.NE, state, finished))
		if next = b.Select(goesOn, next, state); !c.exits {
			again = anyWaits
		}
	}
	if c.votes {
		c.tally.store(b, b.Vote(parallel.Count, parallel.I32, rewrite.And(b, stopped, c.ballot.load(b))))
	} else if c.turns == nil {
		b.Barrier()
	}
	return again, next
}

func (c *coroutine) number(r *parallel.Region) {
	first := c.lastID + 1
	for op := range r.Ops() {
		if op.Code == parallel.OpBarrier {
			c.lastID++
		}
		for _, inner := range op.Regions() {
			c.number(inner)
		}
	}
	c.ids[r] = idRange{first, c.lastID}
}

// region rebuilds r at b. It returns the state after it and, for a loop's body, whether a running thread repeats.
func (c *coroutine) region(b *parallel.Builder, r *parallel.Region, state *parallel.Value) (after, repeat *parallel.Value) {
	for _, segment := range c.nest.Cut(r) {
		op := segment.End
		b.Pos = op.Pos
		isRunning := b.ICmp(parallel.EQ, state, rewrite.Int32(running))
		cond := b.If(isRunning, func(b *parallel.Builder) []*parallel.Value {
			for _, inner := range segment.Ops {
				b.Move(inner)
			}
			if len(op.Args()) == 0 {
				return []*parallel.Value{parallel.Bool(true)}
			}
			return []*parallel.Value{op.Cond()}
		}, rewrite.Yielding(parallel.Bool(false))).Result()
		switch op.Code {
		case parallel.OpBarrier:
			c.lastID++
			arrived := b.ICmp(parallel.EQ, state, rewrite.Int32(c.lastID))
			state = b.Select(isRunning, rewrite.Int32(-c.lastID), b.Select(arrived, rewrite.Int32(running), state))
		case parallel.OpIf:
			otherwise := rewrite.And(b, isRunning, b.Not(cond))
			state = c.enter(b, op.Then(), state, cond)
			state = c.enter(b, op.Else(), state, otherwise)
		case parallel.OpWhile:
			state = c.enter(b, op.Body(), state, isRunning)
		default:
			repeat = cond
		}
	}
	return state, repeat
}

// enter runs an arm or a loop for the threads that choose it, and for those returning to a barrier in it.
func (c *coroutine) enter(b *parallel.Builder, r *parallel.Region, state, chosen *parallel.Value) *parallel.Value {
	ids := c.ids[r]
	returning := b.ICmp(parallel.ULT, b.Binary(parallel.OpSub, state, rewrite.Int32(ids.first)), rewrite.Int32(ids.last-ids.first+1))
	return b.If(b.Binary(parallel.OpOr, chosen, returning), func(b *parallel.Builder) []*parallel.Value {
		if !r.Owner().IsLoop() {
			after, _ := c.region(b, r, state)
			return []*parallel.Value{after}
		}
		return b.DoWhile([]*parallel.Value{state}, func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
			after, repeat := c.region(b, r, args[0])
			return repeat, []*parallel.Value{after}
		}).Results()
	}, rewrite.Yielding(state)).Result()
}

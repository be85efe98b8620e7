package cpuify

import (
	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// flatten handles the kernels that predicate cannot, such as one whose threads leave a loop of barriers at
// different times and then write what the others read. It makes each thread a coroutine around a single barrier:
//
//	while { run from where this thread stopped to its next barrier, or to the end; barrier; condition stopped }
//
// No code is copied. A thread's state says whether it is running, has stopped at barrier k, or is on its way back to
// k, skipping all before it. What lives across barriers is kept in slots.
func flatten(u *unit) {
	u.requireRotated()
	culprit := barrier.OutOfStep(u.m, u.f)
	if culprit == nil {
		return
	}
	u.remark(culprit.Pos, diag.Method, "threads may part ways here and then do more, so each keeps its own place between barriers")
	// Threads that left before the culprit would run into the new barrier, so start where any first can.
	nest, a := barrier.Find(u.f), u.analyse()
	start := u.f.Body.Find(func(op *parallel.Op) bool {
		return nest[op] && (op.Code == parallel.OpIf || op.IsLoop()) && a.Control(op).Varies != 0
	})
	for !start.Outer().IsThreadLoop() {
		start = start.Outer()
	}
	// The code before that keeps its shape, and its values stay in scope.
	rest := parallel.Before(start).When(parallel.Bool(true), func(*parallel.Builder) {})
	for b := parallel.Before(rest.Then().Terminator()); !rest.Next().IsTerminator(); {
		b.Move(rest.Next())
	}
	c := coroutine{ids: map[*parallel.Region]idRange{}}
	c.prepare(u, rest)
	c.build(rest)
	raisePrivates(u.f)
}

// A thread's state is running, or the id of the barrier that it is returning to, or minus the id of the barrier that
// it has just stopped at. Ids count from 1 in the order of the text.
const running = 0

type coroutine struct {
	nest   barrier.Nest
	ids    map[*parallel.Region]idRange
	lastID int
	// ballot and tally carry a thread's vote to the single barrier, and the count back.
	ballot, tally slot
	votes         bool
}

type idRange struct{ first, last int }

// prepare leaves nothing but memory and conditions passing between the segments of rest.
func (c *coroutine) prepare(u *unit, rest *parallel.Op) {
	top := rest.Parent()
	c.ballot, c.tally = newSlot(top, parallel.I1, rest.Pos), newSlot(top, parallel.I32, rest.Pos)
	nest := barrier.Find(u.f)
	for _, op := range rewrite.Collect(rest.Then(), func(op *parallel.Op) bool { return nest[op] }) {
		if op.Code == parallel.OpFor {
			rewrite.ForToWhile(op)
		} else if op.Code == parallel.OpBarrier && op.Kind != "" {
			u.refuse(c.lowerVote(op), "a pick cannot be flattened")
		}
	}
	c.nest = barrier.Find(u.f)
	never := func(*parallel.Value) bool { return false }
	raisePrivates(u.f)
	spillCrossing(u, u.analyse(), rest, c.nest.Segments(rest), never)
	demoteCarried(u, rest, c.nest.Segments(rest), never)
	raisePrivates(u.f)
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
	parallel.Before(rest).DoWhile([]*parallel.Value{rewrite.Int32(running)},
		func(b *parallel.Builder, args []*parallel.Value) (*parallel.Value, []*parallel.Value) {
			state, _ := c.region(b, rest.Then(), args[0])
			stopped := b.ICmp(parallel.NE, state, rewrite.Int32(running))
			if c.votes {
				c.tally.store(b, vote(b, parallel.Count, parallel.I32, rewrite.And(b, stopped, c.ballot.load(b))))
			} else {
				b.Barrier()
			}
			return stopped, []*parallel.Value{b.Binary(parallel.OpSub, rewrite.Int32(0), state)}
		})
	rest.Erase()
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
	for _, segment := range c.nest.Split(r) {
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

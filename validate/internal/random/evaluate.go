package random

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// Bounds that keep a kernel quick to check.
const (
	maxTrips = 100
	maxWork  = 120_000 // expression nodes evaluated, over all threads
)

// objection says which statement makes a kernel invalid.
type objection struct {
	reason string
	at     *stmt
	// before is the last statement that all threads began together, if a barrier there might settle the objection.
	before *stmt
}

// evaluator runs the threads of a block in lockstep, one statement at a time. That is one of the orders that CUDA
// allows, and if it shows no race then every order gives the same result.
type evaluator struct {
	*gridState
	yield func(*stmt) bool // lets the other blocks run

	stores  []*storage // by array
	blockID int
	values  [][]uint64 // by thread and variable
	exited  []bool
	live    int

	epoch      int   // the barriers passed
	warpEpochs []int // the __syncwarps passed by each warp
	warpSteps  []int // the statements that each whole warp has begun together, which order its volatile accesses
	steps      int   // the statements that any threads have begun, which order the accesses of code that runs in step
	apart      int   // how many statements around the current one keep the threads from being at one place

	current, converged *stmt
	broken, continued  threads
}

// threads is a set of linear thread ids.
type threads []int

func (e *evaluator) startBlock() threads {
	n := volume(e.block)
	all := make(threads, n)
	e.values, e.exited, e.live = make([][]uint64, n), make([]bool, n), n
	e.warpEpochs, e.warpSteps = make([]int, n/warpSize+1), make([]int, n/warpSize+1)
	for t := range all {
		all[t], e.values[t] = t, make([]uint64, len(e.variables))
		for _, v := range e.variables {
			if v.argument != nil {
				e.values[t][v.id] = *v.argument
			}
		}
	}
	e.allocate()
	return all
}

func (e *evaluator) object(format string, args ...any) {
	panic(&objection{reason: fmt.Sprintf(format, args...), at: e.current})
}

// run returns the threads that reach the end of the statements.
func (e *evaluator) run(body []*stmt, active threads) threads {
	for _, s := range body {
		if len(active) == 0 {
			break
		}
		if e.current = s; e.apart == 0 {
			if len(active) == e.live {
				e.converged = s
			}
			e.stepWarps(active)
		}
		active = e.statement(s, active)
	}
	return active
}

func (e *evaluator) statement(s *stmt, active threads) threads {
	switch s.kind {
	case assignStmt:
		for i, x := range e.each(s.value, active) {
			e.values[active[i]][s.variable.id] = x
		}
	case storeStmt:
		for _, t := range active {
			e.store(e.locate(s.target, t), t, e.value(s.value, t))
		}
	case atomicStmt, ticketStmt:
		for _, t := range active {
			e.atomic(s, t)
		}
	case copyStmt, clearStmt:
		for _, t := range active {
			e.copy(s, t)
		}
	case callStmt:
		for _, t := range active {
			e.values[t][s.variable.id] = e.drain(s.target, t, 0, s.count)
		}
	case ifStmt:
		yes, no := e.split(s.value, active)
		return slices.Concat(e.run(s.arms[0], yes), e.run(s.arms[1], no))
	case loopStmt, doStmt:
		return e.runLoop(s, active)
	case switchStmt:
		return e.runSwitch(s, active)
	case breakStmt:
		e.broken = append(e.broken, active...)
		return nil
	case continueStmt:
		e.continued = append(e.continued, active...)
		return nil
	case returnStmt:
		for _, t := range active {
			e.exited[t] = true
		}
		e.live -= len(active)
		return nil
	case barrierStmt:
		e.barrier(active)
	case gridSyncStmt:
		e.syncGrid(s, active)
	case syncWarpStmt:
		e.syncWarp(s.value, active)
	case lockedStmt:
		for _, t := range active {
			e.locked(s, t)
		}
	case sendStmt:
		for _, t := range active {
			e.send(s, t)
		}
	case receiveStmt:
		e.receive(s, active)
	case inTurnStmt:
		return e.runInTurn(s, active)
	case meetStmt:
		return e.runMeeting(s, active)
	}
	return active
}

func (e *evaluator) split(cond *expr, active threads) (yes, no threads) {
	for i, x := range e.each(cond, active) {
		if x != 0 {
			yes = append(yes, active[i])
		} else {
			no = append(no, active[i])
		}
	}
	return yes, no
}

func (e *evaluator) runLoop(s *stmt, active threads) threads {
	outerBroken, outerContinued := e.broken, e.continued
	e.broken = nil
	for trip := 0; len(active) > 0; trip++ {
		if e.current = s; trip > maxTrips || e.work > maxWork {
			e.object("the loop runs too long")
		}
		if trip > 0 || s.kind == loopStmt {
			var done threads
			active, done = e.split(s.value, active)
			e.broken = append(e.broken, done...)
		}
		e.continued = nil
		active = e.run(s.arms[0], active)
		active = slices.Concat(active, e.continued)
		if s.kind == loopStmt {
			converged := e.converged // a barrier cannot go into the loop's header
			e.run(s.arms[1], active)
			e.converged = converged
		}
	}
	active, e.broken, e.continued = e.broken, outerBroken, outerContinued
	return active
}

func (e *evaluator) runSwitch(s *stmt, active threads) threads {
	entering := make([]threads, len(s.arms))
	for i, x := range e.each(s.value, active) {
		arm := min(x, uint64(len(s.arms)-1))
		entering[arm] = append(entering[arm], active[i])
	}
	outerBroken := e.broken
	e.broken, active = nil, nil
	for i, arm := range s.arms {
		active = e.run(arm, slices.Concat(active, entering[i]))
	}
	active, e.broken = slices.Concat(active, e.broken), outerBroken
	return active
}

// each evaluates an expression, which may be a collective, for each of the threads.
func (e *evaluator) each(x *expr, active threads) []uint64 {
	switch x.op {
	case opVote:
		return e.vote(x, active)
	case opWarp:
		return e.warp(x, active)
	}
	results := make([]uint64, len(active))
	for i, t := range active {
		results[i] = e.value(x, t)
	}
	return results
}

func (e *evaluator) value(x *expr, t int) uint64 {
	e.work++
	switch x.op {
	case opConstant:
		return x.bits
	case opVariable:
		return e.values[t][x.variable.id]
	case opBuiltin:
		return uint64(e.builtin(int(x.bits), t))
	case opArray:
		return uint64(cmp.Or(x.array.alias, x.array).id+1)<<32 + uint64(x.array.offset*x.array.elem.size())
	case opElement:
		return e.load(e.locate(x, t), t)
	}
	a := e.value(x.args[0], t)
	switch x.op {
	case opCast:
		x.guarded = x.guarded || x.args[0].typ.isFloat() && !x.typ.isFloat() && !fitsInt(float(a))
		return e.finite(convert(a, x.args[0].typ, x.typ), x.typ)
	case opCall:
		return e.finite(e.call(x, a, t), x.typ)
	case opSelect:
		return e.value(x.args[2-a], t)
	case opLogical:
		if (a != 0) == (x.name == "||") {
			return a
		}
		return e.value(x.args[1], t)
	case opCompare:
		return truth(compare(x.name, a, e.value(x.args[1], t), x.args[0].typ))
	case opAdvance:
		return e.advance(a, e.value(x.args[1], t), x.bits)
	}
	b := e.value(x.args[1], t)
	if x.typ.isFloat() && x.name == "+" && (!isWholeBelow(a, 1<<16) || !isWholeBelow(b, 1<<16)) {
		e.exactSums = false
	}
	e.exactMath = e.exactMath && (!x.typ.isFloat() || x.name != "/")
	result, plain := arithmetic(x.name, a, b, x.typ)
	x.guarded = x.guarded || !plain
	return e.finite(result, x.typ)
}

// finite objects to infinities and NaNs, whose bits are not portable.
func (e *evaluator) finite(x uint64, typ scalar) uint64 {
	if typ.isFloat() && (math.IsNaN(float(x)) || math.IsInf(float(x), 0)) {
		e.object("a float is not finite")
	}
	if typ.isFloat() && float(x) != 0 && math.Abs(float(x)) < 0x1p-126 {
		e.exactMath = false
	}
	return x
}

func (e *evaluator) builtin(which, t int) int {
	axis := which % 3
	coordinate := func(id int, shape [3]int) int {
		return id / [3]int{1, shape[0], shape[0] * shape[1]}[axis] % shape[axis]
	}
	switch which - axis {
	case threadIdx:
		return coordinate(t, e.block)
	case blockIdx:
		return coordinate(e.blockID, e.grid)
	case blockDim:
		return e.block[axis]
	}
	return e.grid[axis]
}

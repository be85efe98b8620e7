package interp

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"gpu2cpu/parallel"
)

// state says what a thread of a thread loop is waiting for.
type state uint8

const (
	ready state = iota
	atBarrier
	atWarpOp
	converging // for the rest of its warp to stop, so that they go in lockstep
	polling    // for every other thread to have had its turn
	busy       // likewise, but in a loop that may be getting somewhere
	exited
)

// member is a thread that can be paused.
type member struct {
	*thread
	state  state
	at     *instruction
	held   int // for how many turns it has been there
	pause  func(struct{}) bool
	resume func() (struct{}, bool)
}

// abandoned unwinds a paused thread when another has failed.
type abandoned struct{}

// runThreads runs a thread loop. Threads take turns, each running until it has to wait.
func (t *thread) runThreads(in *instruction) {
	body := in.regions[0]
	var indices [][3]int
	for id := range volume(t.launch.Block) {
		index := coordinates(id, t.launch.Block)
		if x := int64(index[0]); len(in.args) == 0 || t.signed(in.args[0]) <= x && x < t.signed(in.args[1]) {
			indices = append(indices, index)
		}
	}
	if !body.waits {
		// One thread is done with the registers before the next starts.
		each := &thread{Machine: t.Machine, registers: t.registers}
		for _, i := range t.turns(len(indices)) {
			each.index = indices[i]
			each.run(body)
		}
		return
	}
	team := make([]*member, len(indices))
	for i, index := range indices {
		team[i] = &member{thread: &thread{Machine: t.Machine, registers: slices.Clone(t.registers), index: index}}
		stop := team[i].start(body)
		defer stop()
	}
	for more := true; more; more = t.release(team) {
		for _, i := range t.turns(len(team)) {
			if team[i].state == ready {
				team[i].resume()
			}
		}
	}
}

func (m *member) start(body *region) (stop func()) {
	m.member = m
	m.resume, stop = iter.Pull(func(pause func(struct{}) bool) {
		defer func() {
			if cause := recover(); cause != nil && cause != (abandoned{}) {
				panic(cause)
			}
		}()
		m.pause = pause
		m.run(body)
		m.state = exited
	})
	return stop
}

// wait pauses the thread at an op. Whoever releases it sets the op's result.
func (t *thread) wait(why state, in *instruction) {
	if t.member == nil {
		t.fail(Undefined, "%s is reached outside a thread loop", in.Code)
	}
	t.member.state, t.member.at, t.member.held = why, in, 0
	if !t.member.pause(struct{}{}) {
		panic(abandoned{})
	}
	t.current = in.Op
}

// release lets some threads go on, when none is ready. It returns false if all have exited.
func (m *Machine) release(team []*member) bool {
	released := false
	for rest := team; len(rest) > 0; {
		size := 1
		for size < len(rest) && rest[size].id()/parallel.WarpSize == rest[0].id()/parallel.WarpSize {
			size++
		}
		released = m.releaseWarpOps(rest[:size]) || releaseEarliest(rest[:size]) || released
		rest = rest[size:]
	}
	if released {
		return true
	}
	if pollers := append(those(team, polling), those(team, busy)...); len(pollers) > 0 {
		wake(pollers)
		for _, m := range team {
			m.held++
		}
		return true
	}
	if stuck := those(team, atWarpOp); len(stuck) > 0 {
		m.current = stuck[0].at.Op
		m.fail(Deadlock, "threads wait for each other at %s", waitingPlaces(team))
	}
	arrived := those(team, atBarrier)
	m.vote(arrived)
	wake(arrived)
	return len(arrived) > 0
}

func those(members []*member, s state) []*member {
	var chosen []*member
	for _, m := range members {
		if m.state == s {
			chosen = append(chosen, m)
		}
	}
	return chosen
}

func wake(members []*member) {
	for _, m := range members {
		m.state = ready
	}
}

func waitingPlaces(team []*member) string {
	var places []string
	for _, m := range team {
		if m.state == exited {
			continue
		}
		if place := strings.TrimSpace(fmt.Sprint(m.at.Code, " ", m.at.Pos)); !slices.Contains(places, place) {
			places = append(places, place)
		}
	}
	return strings.Join(places, " and ")
}

package random

import (
	"cmp"
	"slices"
)

// This file gives the meaning of the statements in which threads wait for each other.
//
// A flag is only ever raised and a lock is always released, so a kernel that ends in one order of its threads ends in
// every fair one. The evaluator needs to find just that one order, and the generator points it out.

// identity names a cell, so that accesses can say which flag or lock guards them.
func (e *evaluator) identity(p place) uint64 {
	id := uint64(p.id)<<32 | uint64(p.offset)
	if p.space != globalSpace {
		id |= uint64(e.blockID+1) << 48
	}
	return id
}

// locked adds to a cell under a lock. A lock has two words, which count its holders if it hands out tickets.
func (e *evaluator) locked(s *stmt, t int) {
	e.spins++
	for word := range 2 {
		e.combine(e.locateAfter(s.sync, t, word), t, access{name: "lock", site: s}, "+", uint64(s.count))
	}
	e.combine(e.locate(s.target, t), t, access{name: "locked", value: e.identity(e.locate(s.sync, t))}, "+", e.value(s.value, t))
}

// mailbox returns the flag and the payload of a send or receive, which must always go together.
func (e *evaluator) mailbox(s *stmt, t int) (flag, payload place) {
	flag, payload = e.locate(s.sync, t), e.locate(s.target, t)
	e.record(flag, t, access{name: "flag", value: e.identity(payload)})
	e.record(payload, t, access{name: "payload", value: e.identity(flag)})
	return flag, payload
}

func (e *evaluator) send(s *stmt, t int) {
	x := e.value(s.value, t)
	flag, payload := e.mailbox(s, t)
	if e.contents(flag) != 0 {
		e.object("a flag is raised twice")
	}
	payload.write(x)
	flag.write(1)
	e.senders[e.identity(flag)] = e.blockID
}

func (e *evaluator) receive(s *stmt, active threads) {
	e.spins += len(active)
	switch s.voters {
	case blockLevel:
		e.barrier(active)
	case warpLevel:
		e.meet(fullMask(), active)
	}
	for _, t := range active {
		flag, payload := e.mailbox(s, t)
		for e.contents(flag) == 0 {
			e.letOthersRun()
		}
		e.blocksMeet = e.blocksMeet || e.senders[e.identity(flag)] != e.blockID
		e.values[t][s.variable.id] = e.contents(payload)
	}
}

// runInTurn runs each group of threads through the whole of a statement before the next.
func (e *evaluator) runInTurn(s *stmt, active threads) (done threads) {
	e.apart++
	defer func() { e.apart-- }()
	groups := map[uint64]threads{}
	var turns []uint64
	for i, turn := range e.each(s.value, active) {
		if groups[turn] == nil {
			turns = append(turns, turn)
		}
		groups[turn] = append(groups[turn], active[i])
	}
	slices.SortFunc(turns, func(a, b uint64) int { return cmp.Compare(int64(a), int64(b)) })
	for _, turn := range turns {
		done = append(done, e.run(s.arms[0], groups[turn])...)
	}
	return done
}

// The arms of a meetStmt.
const (
	yesBefore = iota
	noBefore
	meeting
	yesAfter
	noAfter
)

// runMeeting brings the lanes of two paths together for the statements that each path has a copy of.
func (e *evaluator) runMeeting(s *stmt, active threads) threads {
	e.apart++
	defer func() { e.apart-- }()
	yes, no := e.split(s.value, active)
	met := e.run(s.arms[meeting], slices.Concat(e.run(s.arms[yesBefore], yes), e.run(s.arms[noBefore], no)))
	yes, no = e.split(s.value, met)
	return slices.Concat(e.run(s.arms[yesAfter], yes), e.run(s.arms[noAfter], no))
}

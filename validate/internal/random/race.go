package random

// access is a kind of access. Equal ones commute: loads, stores of one value, or atomics with one operator.
type access struct {
	name  string
	typ   scalar
	value uint64
	site  *stmt
}

// history describes the accesses to one cell as runs of equal ones. The cell is free of races if every access is
// ordered after the whole of the run before its own.
type history struct {
	kind             access
	latest, previous stamp
}

// stamp says when and by whom some accesses were made. A field is `several` if they differ in it.
type stamp struct {
	made                    bool
	block, warp, thread     int16
	phase, epoch, warpEpoch int32
}

const several = -1

func (s stamp) precedes(now stamp) bool {
	return !s.made || s.phase < now.phase || s.block == now.block &&
		(s.epoch < now.epoch || s.thread == now.thread || s.warp == now.warp && s.warpEpoch < now.warpEpoch)
}

func (s *stamp) add(now stamp) {
	if !s.precedes(now) {
		now.block, now.warp, now.thread = common(s.block, now.block), common(s.warp, now.warp), several
	}
	*s = now
}

func common(a, b int16) int16 {
	if a != b {
		return several
	}
	return a
}

func (e *evaluator) record(p place, t int, kind access) {
	if p.history == nil {
		return
	}
	now := stamp{true, int16(e.blockID), int16(t / warpSize), int16(t), int32(e.phase), int32(e.epoch), int32(e.warpEpochs[t/warpSize])}
	if p.volatile {
		now.warpEpoch = int32(e.warpSteps[t/warpSize])
	}
	if p.inStep {
		now.warpEpoch = int32(e.steps)
	}
	for i := p.offset / p.grain; i < (p.offset+p.typ.size())/p.grain; i++ {
		h := &p.history[i]
		if h.kind != kind {
			*h = history{kind: kind, previous: h.latest}
		}
		if !h.previous.precedes(now) {
			o := &objection{reason: "a race on " + p.name, at: e.current}
			if h.previous.block == now.block {
				o.before = e.converged
			}
			panic(o)
		}
		h.latest.add(now)
	}
}

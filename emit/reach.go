package emit

import "gpu2cpu/parallel"

// The values of gpu2cpu_kernel_flags.
const (
	flagPolls = 1 << iota
	flagGridSync
	flagCalls
	flagChecked
	flagFTZ
)

// summary is what one function does itself, leaving out its callees.
type summary struct {
	flags        int
	callees      []string
	mentions     []string // the symbols whose address it takes, once each, in order
	privateBytes int64
	scratchBytes int64
}

func summarise(m *parallel.Module) map[string]*summary {
	summaries := map[string]*summary{}
	for _, f := range m.Funcs {
		s, mentioned := &summary{}, map[string]bool{}
		for op := range f.Body.Walk() {
			if symbol := s.add(op); symbol != "" && !mentioned[symbol] {
				mentioned[symbol], s.mentions = true, append(s.mentions, symbol)
			}
		}
		summaries[f.Name] = s
	}
	return summaries
}

// add accounts for one op, and returns the symbol whose address it needs, if any.
func (s *summary) add(op *parallel.Op) string {
	switch {
	case op.Code == parallel.OpAddr:
		return op.Symbol
	case op.Code == parallel.OpBarrier && op.Kind == parallel.Pick:
		return pickSlot.Name
	case op.Code == parallel.OpCall:
		s.callees = append(s.callees, op.Symbol)
	case op.Code == parallel.OpCallIndirect:
		s.flags |= flagCalls
	case op.Code == parallel.OpRuntime && (op.Symbol == "__gpu2cpu_rt_grid_sync" || op.Symbol == "__gpu2cpu_rt_wait_for_blocks"):
		s.flags |= flagGridSync
	case op.Code == parallel.OpRuntime && op.Symbol == "__gpu2cpu_check_enter":
		s.flags |= flagChecked
	case op.Code == parallel.OpPrivate:
		s.privateBytes = alignUp(s.privateBytes, op.Align) + op.Size
	case op.Code == parallel.OpScratch:
		s.scratchBytes = max(s.scratchBytes, op.Number+op.Size)
	case op.IsLoop() && op.Flags.Has(parallel.Polls):
		s.flags |= flagPolls
	}
	return ""
}

// addressTaken returns the device functions that an indirect call may reach.
func (e *emitter) addressTaken() []string {
	taken := map[string]bool{}
	for _, s := range e.summaries {
		for _, symbol := range s.mentions {
			taken[symbol] = true
		}
	}
	for _, g := range e.in.Globals {
		for _, r := range g.Relocs {
			taken[r.Symbol] = true
		}
	}
	var names []string
	for _, f := range e.in.Funcs {
		if f.Kernel == nil && taken[f.Name] {
			names = append(names, f.Name)
		}
	}
	return names
}

// reach is what any version of a kernel may do, with all that it calls.
type reach struct {
	flags      int
	mentions   []string
	stackBytes int64 // along the deepest chain of calls that repeats no function
}

func (e *emitter) reachOf(k *kernel, pointedTo []string) reach {
	var r reach
	const onPath = -1
	depth := map[string]int64{}
	var visit func(name string) int64
	visit = func(name string) int64 {
		if bytes, seen := depth[name]; seen {
			if bytes == onPath {
				r.flags |= flagCalls
			}
			return max(bytes, 0)
		}
		depth[name] = onPath
		s, deepest := e.summaries[name], int64(0)
		r.flags |= s.flags
		r.mentions = append(r.mentions, s.mentions...)
		for _, callee := range s.callees {
			deepest = max(deepest, visit(callee))
		}
		if s.flags&flagCalls != 0 {
			for _, callee := range pointedTo {
				deepest = max(deepest, visit(callee))
			}
		}
		depth[name] = s.privateBytes + deepest
		return depth[name]
	}
	for _, f := range k.versions {
		bytes := visit(f.Name)
		r.stackBytes = max(r.stackBytes, bytes)
	}
	return r
}

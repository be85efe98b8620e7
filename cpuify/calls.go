package cpuify

import "gpu2cpu/parallel"

func isCall(op *parallel.Op) bool {
	return op.Code == parallel.OpCall || op.Code == parallel.OpCallIndirect
}

// reaches returns an op that satisfies match in a function that the call can lead to, or nil.
// An indirect call can lead to any device function.
func reaches(m *parallel.Module, call *parallel.Op, match func(*parallel.Op) bool) *parallel.Op {
	seen := map[*parallel.Func]bool{}
	for calls := []*parallel.Op{call}; len(calls) > 0; calls = calls[1:] {
		for _, f := range m.Funcs {
			if f.Kernel != nil || seen[f] || calls[0].Code == parallel.OpCall && calls[0].Symbol != f.Name {
				continue
			}
			seen[f] = true
			for op := range f.Body.Walk() {
				if match(op) {
					return op
				}
				if isCall(op) {
					calls = append(calls, op)
				}
			}
		}
	}
	return nil
}

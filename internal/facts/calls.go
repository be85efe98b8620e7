package facts

import (
	"slices"

	"gpu2cpu/parallel"
)

// CallGraph says where the calls of a module may lead. It errs by having an indirect call lead to every function whose
// address is taken.
type CallGraph struct {
	functions map[string]*parallel.Func
	pointedTo []*parallel.Func
}

// CallGraphOf stays right while m's device functions stay, and no new address of one is taken.
func CallGraphOf(m *parallel.Module) *CallGraph {
	g, taken := &CallGraph{functions: map[string]*parallel.Func{}}, map[string]bool{}
	for _, variable := range m.Globals {
		for _, r := range variable.Relocs {
			taken[r.Symbol] = true
		}
	}
	for _, f := range m.Funcs {
		g.functions[f.Name] = f
		for _, op := range f.Body.Collect(parallel.Is(parallel.OpAddr)) {
			taken[op.Symbol] = true
		}
	}
	g.pointedTo = slices.DeleteFunc(slices.Clone(m.Funcs), func(f *parallel.Func) bool { return f.Kernel != nil || !taken[f.Name] })
	return g
}

// Callees returns the functions that op may call, which are none unless it is a call.
func (g *CallGraph) Callees(op *parallel.Op) []*parallel.Func {
	switch op.Code {
	case parallel.OpCall:
		return []*parallel.Func{g.functions[op.Symbol]}
	case parallel.OpCallIndirect:
		return g.pointedTo
	}
	return nil
}

// Find returns op if it satisfies match, or else an op that does in a function that it may lead to, or nil.
func (g *CallGraph) Find(op *parallel.Op, match func(*parallel.Op) bool) *parallel.Op {
	if match(op) {
		return op
	}
	seen := map[*parallel.Func]bool{}
	for queue := slices.Clone(g.Callees(op)); len(queue) > 0; queue = queue[1:] {
		if f := queue[0]; !seen[f] {
			seen[f] = true
			for inner := range f.Body.Walk() {
				if match(inner) {
					return inner
				}
				queue = append(queue, g.Callees(inner)...)
			}
		}
	}
	return nil
}

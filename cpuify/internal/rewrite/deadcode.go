package rewrite

import "gpu2cpu/parallel"

// RemoveDeadCode removes the ops, results and carried values that no effect depends on.
// A loop without effects is assumed to end, unless it polls.
func RemoveDeadCode(f *parallel.Func) {
	l := liveness{ops: map[*parallel.Op]bool{}, values: map[*parallel.Value]bool{}}
	for op := range f.Body.Walk() {
		if op.LeavesTrace() || op.Code == parallel.OpPrefetch || op.Code == parallel.OpDebug || op.Flags.Has(parallel.Polls) {
			l.markOp(op)
		}
	}
	l.markOp(f.Body.Terminator())
	if f.Kernel != nil {
		l.markOp(f.BlockLoop())
	}
	for len(l.pending) > 0 {
		v := l.pending[len(l.pending)-1]
		l.pending = l.pending[:len(l.pending)-1]
		l.trace(v)
	}
	l.sweep(f.Body)
}

type liveness struct {
	ops     map[*parallel.Op]bool
	values  map[*parallel.Value]bool
	pending []*parallel.Value
}

// tracksResults reports whether op's results can live and die one by one.
func tracksResults(op *parallel.Op) bool {
	return op.Code == parallel.OpIf || op.IsLoop() && len(op.Regions()) == 1
}

func (l *liveness) markOp(op *parallel.Op) {
	for ; op != nil && !l.ops[op]; op = op.Outer() {
		l.ops[op] = true
		args := op.Args()
		if op.IsLoop() && tracksResults(op) {
			args = args[:len(args)-len(op.Inits())]
		}
		l.mark(args...)
		for _, r := range op.Regions() {
			if end := r.Terminator(); !tracksResults(op) {
				l.mark(end.Args()...)
			} else if end.Code == parallel.OpCondition {
				l.mark(end.Cond())
			}
		}
	}
}

func (l *liveness) mark(values ...*parallel.Value) {
	for _, v := range values {
		if !v.IsLiteral() && !l.values[v] {
			l.values[v] = true
			l.pending = append(l.pending, v)
		}
	}
}

func (l *liveness) trace(v *parallel.Value) {
	op, index := v.Def(), v.Index()
	if op == nil {
		if op = v.Region().Owner(); op == nil {
			return
		}
		if op.Code == parallel.OpFor {
			index--
		}
	}
	l.markOp(op)
	if !tracksResults(op) || index < 0 {
		return
	}
	for _, r := range op.Regions() {
		l.mark(r.Yielded()[index])
	}
	if op.IsLoop() {
		l.mark(op.Results()[index])
		if v.Def() == nil || op.Code == parallel.OpFor {
			l.mark(op.Inits()[index])
		}
	}
}

func (l *liveness) sweep(r *parallel.Region) {
	for op := range r.Ops() {
		if !l.ops[op] && !op.IsTerminator() {
			op.Erase()
			continue
		}
		for i := len(op.Results()) - 1; i >= 0 && tracksResults(op); i-- {
			if !l.values[op.Results()[i]] {
				op.RemoveYielded(i)
			} else if op.IsLoop() && !op.Inits()[i].IsLiteral() && !l.values[op.Inits()[i]] {
				op.SetInit(i, parallel.Undef(op.Inits()[i].Type))
			}
		}
		for _, inner := range op.Regions() {
			l.sweep(inner)
		}
	}
}

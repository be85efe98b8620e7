package method

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// Predicate puts every barrier under control that is the same for the whole block, by taking all threads wherever
// any goes and masking off the code of those that would not:
//
//	if %c { A; barrier; B } else { C }
//
// becomes
//
//	if not %c { C }
//	if (barrier any %c) { if %c { A }; barrier; if %c { B } }
//
// and a loop goes round while any thread is active. No condition is read from one particular thread, since that one
// may have exited. This is right only if barrier.OutOfStep finds nothing, which flatten sees to.
func Predicate(u *pass.Unit) {
	u.RequireRotated()
	u.Refuse(barrier.OutOfStep(u.Module, u.Func), "threads that skip this go on to do more: run flatten first")
	lowerDivergentFors(u)
	raisePrivates(u.Func)
	p := predicator{a: u.Analyse(), nest: barrier.Find(u.Func), uniform: map[*parallel.Value]bool{}}
	for _, loop := range u.Func.ThreadLoops() {
		p.region(loop.Body(), nil)
	}
}

func lowerDivergentFors(u *pass.Unit) {
	nest, a := barrier.Find(u.Func), u.Analyse()
	for _, loop := range u.Func.Body.Collect(func(op *parallel.Op) bool {
		return op.Code == parallel.OpFor && nest[op] && a.Control(op).Varies != 0
	}) {
		rewrite.ForToWhile(loop)
	}
}

// raisePrivates moves each thread's private allocations to the top of its loop, where masks do not apply.
func raisePrivates(f *parallel.Func) {
	for _, loop := range f.ThreadLoops() {
		top := parallel.AtStart(loop.Body(), loop.Pos)
		for _, private := range loop.Body().Collect(parallel.Is(parallel.OpPrivate)) {
			top.Move(private)
		}
	}
}

type predicator struct {
	a    *parallel.Analysis
	nest barrier.Nest
	// uniform holds the new values that stand for ones that were uniform among the threads that computed them.
	uniform map[*parallel.Value]bool
}

func (p *predicator) isUniform(v *parallel.Value) bool { return p.uniform[v] || p.a.Uniform(v) }

func (p *predicator) replace(old, v *parallel.Value) {
	if !v.IsLiteral() {
		p.uniform[v] = p.isUniform(old)
	}
	old.ReplaceWith(v)
}

// region masks r for the threads in which active is false; nil means that there are none.
func (p *predicator) region(r *parallel.Region, active *parallel.Value) {
	for _, segment := range p.nest.Cut(r) {
		if active != nil && len(segment.Ops) > 0 {
			p.guard(segment, active)
		}
		switch op := segment.End; {
		case op.IsTerminator():
		case op.Code == parallel.OpBarrier:
			maskVote(op, active)
		case op.Code == parallel.OpIf && !p.isUniform(op.Cond()):
			p.branch(op, active)
		case op.Code == parallel.OpWhile && !p.isUniform(op.Body().Terminator().Cond()):
			p.loop(op, active)
		default:
			for _, inner := range op.Regions() {
				p.region(inner, active)
			}
		}
	}
}

func maskVote(op *parallel.Op, active *parallel.Value) {
	switch b := parallel.Before(op); {
	case active == nil || op.Kind == "":
	case op.Kind == parallel.All:
		op.SetArg(0, b.Binary(parallel.OpOr, op.Arg(0), b.Not(active)))
	default:
		op.SetArg(0, rewrite.And(b, op.Arg(0), active))
	}
}

func (p *predicator) branch(op *parallel.Op, active *parallel.Value) {
	b := parallel.Before(op)
	arms := []*parallel.Region{op.Then(), op.Else()}
	if p.nest.In(op.Then()) {
		slices.Reverse(arms) // threads that leave must be done before the others pass a barrier
	}
	yielded := map[*parallel.Region][]*parallel.Value{}
	agreed := slices.Clone(op.Then().Yielded())
	for _, arm := range arms {
		cond := op.Cond()
		if arm == op.Else() {
			cond = b.Not(cond)
		}
		cond = rewrite.And(b, active, cond)
		if p.nest.In(arm) {
			p.region(arm, cond)
			cond = b.Vote(parallel.Any, parallel.I1, cond)
		}
		masked := b.If(cond, func(b *parallel.Builder) []*parallel.Value { return b.Inline(arm) },
			rewrite.Yielding(rewrite.Undefs(op.Results())...))
		for i, v := range masked.Then().Yielded() {
			if masked.Defines(v) {
				v = masked.Results()[i]
			}
			yielded[arm] = append(yielded[arm], v)
		}
	}
	for i, result := range op.Results() {
		if p.isUniform(result) {
			p.replace(result, agreed[i])
		} else {
			result.ReplaceWith(b.Select(op.Cond(), yielded[op.Then()][i], yielded[op.Else()][i]))
		}
	}
	op.Erase()
}

func (p *predicator) loop(loop *parallel.Op, active *parallel.Value) {
	if active == nil {
		active = parallel.Bool(true)
	}
	body, results := loop.Body(), loop.Results()
	running := loop.AddCarried(active)
	p.region(body, running)
	end := body.Terminator()
	b := parallel.Before(end)
	for i, result := range results {
		if len(result.Uses()) > 0 {
			// Each thread's result is what it had on its own last trip.
			kept := loop.AddCarried(parallel.Undef(result.Type))
			body.SetYielded(kept.Index(), b.Select(running, body.Yielded()[i], kept))
			result.ReplaceWith(loop.Results()[kept.Index()])
		}
	}
	again := rewrite.And(b, running, end.Cond())
	body.SetYielded(running.Index(), again)
	end.SetArg(0, b.Vote(parallel.Any, parallel.I1, again))
}

// guard puts a segment under a mask. Values that it computes for later code come out through the if, except that
// what is uniform is picked from any active thread, and what can be recomputed from that is.
func (p *predicator) guard(segment *barrier.Segment, active *parallel.Value) {
	after := parallel.Before(segment.End)
	masked := after.When(active, func(b *parallel.Builder) {
		for _, op := range segment.Ops {
			b.Move(op)
		}
	})
	movable := map[*parallel.Value]bool{}
	for _, op := range segment.Ops {
		if op.IsPure() && !slices.ContainsFunc(op.Args(), func(arg *parallel.Value) bool {
			return masked.Defines(arg) && !movable[arg] && !p.isUniform(arg)
		}) {
			movable[op.Result()] = rewrite.IsCheap(op) || p.isUniform(op.Result()) || !p.a.Of(op.Result()).Layout.IsDynamic
		}
	}
	outside := parallel.Mapping{}
	throughIf := func(v *parallel.Value) *parallel.Value {
		if !masked.Defines(v) {
			return v
		} else if movable[v] {
			return nil
		}
		masked.Then().Terminator().AddArg(v)
		masked.Else().Terminator().AddArg(parallel.Undef(v.Type))
		result := masked.AddResult(v.Type)
		if p.isUniform(v) {
			return after.Vote(parallel.Pick, v.Type, active, result)
		}
		return result
	}
	for _, op := range segment.Ops {
		for _, v := range op.Results() {
			for _, use := range usesOutside(masked, v) {
				use.Op.SetArg(use.Slot, after.Recompute(v, outside, throughIf))
			}
		}
	}
	for v, exported := range outside {
		p.uniform[exported] = p.isUniform(v)
	}
}

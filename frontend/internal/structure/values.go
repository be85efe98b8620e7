package structure

import (
	"slices"

	"gpu2cpu/parallel"
)

// prune removes the flags that turned out not to be needed, with any other pure op, if result or if that is unused.
func prune(r *parallel.Region) {
	for op := r.Terminator(); op != nil; {
		previous := op.Prev()
		if op.Code == parallel.OpIf {
			for i, result := range slices.Backward(op.Results()) {
				if len(result.Uses()) == 0 {
					op.RemoveYielded(i)
				}
			}
		}
		for _, nested := range slices.Backward(op.Regions()) {
			prune(nested)
		}
		if !op.IsUsed() && (op.IsPure() || op.Code == parallel.OpIf && op.Then().IsEmpty() && op.Else().IsEmpty()) {
			op.Erase()
		}
		op = previous
	}
}

// passOutward makes each value visible to its users, by yielding it from the regions that are in the way. Paths that
// do not define it yield undef: a thread only reaches a user after the definition, and in the same trip of any loop
// that holds the definition, or after the last one.
func passOutward(body *parallel.Region) {
	p := outwardPasser{open: map[*parallel.Region]bool{}, results: map[*parallel.Value]*parallel.Value{}}
	for outer := body.Owner(); outer != nil; outer = outer.Outer() {
		p.open[outer.Parent()] = true
	}
	p.visit(body)
}

type outwardPasser struct {
	open    map[*parallel.Region]bool           // the regions around the op in hand
	results map[*parallel.Value]*parallel.Value // what a value is known as outside its region
}

func (p *outwardPasser) visit(r *parallel.Region) {
	p.open[r] = true
	for op := range r.Ops() {
		for slot, arg := range op.Args() {
			if visible := p.visible(arg); visible != arg {
				op.SetArg(slot, visible)
			}
		}
		for _, nested := range op.Regions() {
			p.visit(nested)
		}
	}
	delete(p.open, r)
}

// visible returns what v is known as in the open regions.
func (p *outwardPasser) visible(v *parallel.Value) *parallel.Value {
	for !v.IsLiteral() && !p.open[v.Region()] {
		if p.results[v] == nil {
			p.results[v] = yieldFromRegion(v)
		}
		owner := v.Region().Owner()
		v = p.results[v]
		if regions := owner.Regions(); owner.Code == parallel.OpWhile && len(regions) == 2 && p.open[regions[1]] {
			return regions[1].Args()[v.Index()]
		}
	}
	return v
}

// yieldFromRegion returns a result of the op around v that is v if its region ran.
func yieldFromRegion(v *parallel.Value) *parallel.Value {
	r := v.Region()
	owner := r.Owner()
	if at := slices.Index(r.Yielded(), v); at >= 0 && owner.Code == parallel.OpWhile {
		return owner.Results()[at]
	}
	r.Terminator().AddArg(v)
	switch {
	case owner.Code == parallel.OpIf && r == owner.Then():
		owner.Else().Terminator().AddArg(parallel.Undef(v.Type))
	case owner.Code == parallel.OpIf:
		owner.Then().Terminator().AddArg(parallel.Undef(v.Type))
	case len(owner.Regions()) == 2:
		owner.Regions()[1].AddArg(v.Type)
	default:
		owner.AddArg(parallel.Undef(v.Type))
		r.AddArg(v.Type)
	}
	return owner.AddResult(v.Type)
}

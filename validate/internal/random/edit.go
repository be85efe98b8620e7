package random

import "slices"

// edit replaces a statement or an expression, or changes the launch.
type edit struct {
	stmt        *stmt
	stmts       []*stmt
	expr, with  *expr
	grid, block [3]int
}

type editor struct {
	stmts map[*stmt][]*stmt
	exprs map[*expr]*expr
}

// edited returns a copy of k with the edits made and no guards.
func (k *Kernel) edited(edits ...edit) *Kernel {
	clone, e := *k, editor{map[*stmt][]*stmt{}, map[*expr]*expr{}}
	for _, change := range slices.Backward(edits) {
		switch {
		case change.stmt != nil:
			e.stmts[change.stmt] = change.stmts
		case change.expr != nil:
			e.exprs[change.expr] = change.with
		case change.grid[0] > 0:
			clone.grid = change.grid
		default:
			clone.block = change.block
		}
	}
	clone.body = e.block(k.body)
	return &clone
}

func (e editor) block(body []*stmt) []*stmt {
	var result []*stmt
	for _, s := range body {
		if replacement, ok := e.stmts[s]; ok {
			result = append(result, e.block(replacement)...)
			continue
		}
		clone := *s
		clone.target, clone.value, clone.sync, clone.arms = e.expr(s.target), e.expr(s.value), e.expr(s.sync), nil
		for _, arm := range s.arms {
			clone.arms = append(clone.arms, e.block(arm))
		}
		result = append(result, &clone)
	}
	return result
}

func (e editor) expr(x *expr) *expr {
	if x == nil {
		return nil
	}
	if replacement, ok := e.exprs[x]; ok {
		return e.expr(replacement)
	}
	clone := *x
	clone.guarded, clone.args = false, make([]*expr, len(x.args))
	for i, arg := range x.args {
		clone.args[i] = e.expr(arg)
	}
	return &clone
}

// repaired settles each objection with a barrier or, failing that, by dropping the statement. The barriers that it
// adds are just those that are needed, which is the hardest test of removing barriers.
func (k *Kernel) repaired() *Kernel {
	for k = k.edited(); ; {
		switch o := k.evaluate(); {
		case o == nil:
			return k
		case o.before != nil && !o.before.fenced:
			fenced := *o.before
			fenced.fenced = true
			k = k.edited(edit{stmt: o.before, stmts: []*stmt{barrier(), &fenced}})
		default:
			k = k.edited(edit{stmt: o.at})
		}
	}
}

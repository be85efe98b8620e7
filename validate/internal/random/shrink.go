package random

import "slices"

// Shrink returns the smallest variant of k that it can find which still fails. The function says which of several
// valid variants fail; they come in batches since compiling many costs little more than compiling one.
// It may answer for only the first few, or for none to end the search.
func (k *Kernel) Shrink(fails func([]*Kernel) []bool) *Kernel {
	for {
		smaller := k.tryEdits(k.statementEdits(), fails)
		if smaller == nil {
			smaller = k.tryEdits(k.expressionEdits(), fails)
		}
		if smaller == nil {
			return k
		}
		k = smaller
	}
}

// tryEdits finds the edits that keep the failure one at a time, and then as many as keep it together.
func (k *Kernel) tryEdits(edits []edit, fails func([]*Kernel) []bool) *Kernel {
	var singles, combinations [][]edit
	for _, e := range edits {
		singles = append(singles, []edit{e})
	}
	var together []edit
	harmless := k.failing(singles, fails)
	for _, single := range harmless {
		if more := slices.Concat(together, single); k.variant(more) != nil {
			together, combinations = more, append(combinations, more)
		}
	}
	var best *Kernel
	for _, set := range append(harmless, k.failing(combinations, fails)...) {
		if variant := k.variant(set); best == nil || variant.size() < best.size() {
			best = variant
		}
	}
	return best
}

func (k *Kernel) failing(sets [][]edit, fails func([]*Kernel) []bool) [][]edit {
	var variants []*Kernel
	var valid, failing [][]edit
	for _, set := range sets {
		if variant := k.variant(set); variant != nil {
			variants, valid = append(variants, variant), append(valid, set)
		}
	}
	if len(variants) > 0 {
		for i, failed := range fails(variants) {
			if failed {
				failing = append(failing, valid[i])
			}
		}
	}
	return failing
}

// variant returns the edited kernel if it is valid and smaller, else nil.
func (k *Kernel) variant(edits []edit) *Kernel {
	if v := k.edited(edits...); v.size() < k.size() && jumpsHaveTargets(v.body, false, false) && v.evaluate() == nil {
		return v
	}
	return nil
}

func jumpsHaveTargets(body []*stmt, inLoop, inSwitch bool) bool {
	for _, s := range body {
		if s.kind == continueStmt && !inLoop || s.kind == breakStmt && !inLoop && !inSwitch {
			return false
		}
		for _, arm := range s.arms {
			if !jumpsHaveTargets(arm, inLoop || s.isLoop(), inSwitch || s.kind == switchStmt) {
				return false
			}
		}
	}
	return true
}

// size is what shrinking reduces.
func (k *Kernel) size() int {
	size := volume(k.grid) + volume(k.block)/8
	count := func(e *expr) { size += 2 - int(truth(e.op == opConstant)) }
	walk(k.body, func(s *stmt) {
		size += 4
		s.walkOperands(count)
	})
	return size
}

func (k *Kernel) statementEdits() []edit {
	edits := []edit{{grid: [3]int{1, 1, 1}}, {block: [3]int{k.block[0], 1, 1}}}
	edits = append(edits, edit{block: [3]int{(k.block[0] + 1) / 2, k.block[1], k.block[2]}})
	walk(k.body, func(s *stmt) {
		edits = append(edits, edit{stmt: s})
		for _, arm := range s.arms {
			if len(arm) > 0 {
				edits = append(edits, edit{stmt: s, stmts: arm})
			}
		}
	})
	return edits
}

func (k *Kernel) expressionEdits() []edit {
	var edits []edit
	simplify := func(e *expr) {
		if e.typ != pointer && e.op != opConstant {
			edits = append(edits, edit{expr: e, with: constant(e.typ, 1)})
		}
		for _, arg := range e.args {
			if arg.typ == e.typ {
				edits = append(edits, edit{expr: e, with: arg})
			}
		}
	}
	walk(k.body, func(s *stmt) {
		if s.target != nil {
			s.target.args[1].walk(simplify)
		}
		if s.kind != ticketStmt && s.kind != copyStmt { // their values are places
			s.value.walk(simplify)
		}
	})
	return edits
}

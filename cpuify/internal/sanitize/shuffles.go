package sanitize

import (
	"cmp"
	"slices"

	"gpu2cpu/parallel"
)

// trackShuffles reports the use of a value that a shuffle took from an inactive lane. Reading one and throwing it away
// is valid, and common in a reduction over part of a warp. So each result gets a shadow, the shuffle's place or null,
// which follows it through pure ops, branches, loops and further shuffles, and is checked where it meets any other op.
func (in *instrumenter) trackShuffles(ops []*parallel.Op) {
	t := shadower{in, shuffledValues(ops), map[*parallel.Value]*parallel.Value{}}
	for _, op := range ops {
		t.visit(op)
	}
}

func isShuffle(op *parallel.Op) bool {
	return op.Code == parallel.OpWarp && op.Kind == parallel.Shuffle
}

// shuffledSlot is that of the value among a shuffle's operands.
const shuffledSlot = 1

// passedOn returns the position of the result that an operand becomes, if a loop starts with it or a region yields it.
func passedOn(op *parallel.Op, slot int) (owner *parallel.Op, index int, ok bool) {
	switch {
	case op.IsLoop():
		owner, index = op, slot-len(op.Args())+len(op.Inits())
	case op.IsTerminator() && op.Outer() != nil:
		owner, index = op.Outer(), slot-len(op.Args())+len(op.Parent().Yielded())
	}
	return owner, index, owner != nil && index >= 0
}

// shuffledValues returns the values that need a shadow.
func shuffledValues(ops []*parallel.Op) map[*parallel.Value]bool {
	var work []*parallel.Value
	for _, op := range ops {
		if isShuffle(op) {
			work = append(work, op.Result())
		}
	}
	found := map[*parallel.Value]bool{}
	for ; len(work) > 0; work = work[1:] {
		if found[work[0]] {
			continue
		}
		found[work[0]] = true
		for _, use := range work[0].Uses() {
			switch owner, index, passed := passedOn(use.Op, use.Slot); {
			case use.Op.IsPure():
				work = append(work, use.Op.Result())
			case passed && owner.IsLoop():
				work = append(work, owner.Results()[index], owner.Carried()[index])
			case passed:
				work = append(work, owner.Results()[index])
			}
		}
	}
	return found
}

type shadower struct {
	*instrumenter
	shuffled map[*parallel.Value]bool
	shadows  map[*parallel.Value]*parallel.Value
}

func noShadow() *parallel.Value { return parallel.ConstInt(parallel.Ptr, 0) }

func (t shadower) of(v *parallel.Value) *parallel.Value { return cmp.Or(t.shadows[v], noShadow()) }

func (t shadower) visit(op *parallel.Op) {
	b := parallel.Before(op)
	var used *parallel.Value // the first shadow that is not null, of the operands that op looks at
	add := func(shadow *parallel.Value) {
		if used != nil {
			shadow = b.Select(b.ICmp(parallel.NE, used, noShadow()), used, shadow)
		}
		used = shadow
	}
	for slot, arg := range slices.Clone(op.Args()) {
		switch owner, index, passed := passedOn(op, slot); {
		case t.shadows[arg] == nil, passed && owner == op, op.Code == parallel.OpSelect && slot > 0:
		case passed:
			op.Parent().SetYielded(t.shadows[owner.Results()[index]].Index(), t.shadows[arg])
		case isShuffle(op) && slot == shuffledSlot:
			b.Runtime(parallel.CheckOffer, t.shadows[arg])
		default:
			add(t.shadows[arg])
		}
	}
	if op.Code == parallel.OpSelect && (t.shadows[op.Arg(1)] != nil || t.shadows[op.Arg(2)] != nil) {
		add(b.Select(op.Cond(), t.of(op.Arg(1)), t.of(op.Arg(2))))
	}
	if used != nil && op.IsPure() {
		t.shadows[op.Result()] = used
	} else if used != nil {
		b.Runtime(parallel.CheckUse, used)
	}
	if isShuffle(op) {
		after := parallel.After(op)
		t.shadows[op.Result()] = after.Runtime(parallel.CheckShuffle, t.at(after, t.place(op.Pos))).Result()
	}
	if len(op.Regions()) > 0 {
		t.shadowResults(op)
	}
}

// shadowResults has an if or loop yield shadows too. They are null until its terminators are visited.
func (t shadower) shadowResults(op *parallel.Op) {
	for i, result := range slices.Clone(op.Results()) {
		if !t.shuffled[result] {
			continue
		}
		added := len(op.Results())
		if op.IsLoop() {
			carried := op.Carried()[i]
			t.shadows[carried] = op.AddCarried(t.of(op.Inits()[i]))
			op.Body().SetYielded(added, noShadow())
		} else {
			op.AddResult(parallel.Ptr)
			op.Then().Terminator().AddArg(noShadow())
			op.Else().Terminator().AddArg(noShadow())
		}
		t.shadows[result] = op.Results()[added]
	}
}

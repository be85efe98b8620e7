package opt

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// maxHoistedBytes bounds what a block keeps on its worker's stack. It is CUDA's old limit for a kernel's parameters.
const maxHoistedBytes = 4096

// HoistPrivates gives the block one copy of a private variable that every thread fills in the same way, and then only
// reads:
//
//	parallel threads { %p = private; store %p + %i, %n; A(load %p) }
//
// becomes
//
//	%p = private; store %p + %i, %n; parallel threads { A(load %p) }
//
// What is loaded from it is then uniform. A kernel that updates a struct which it takes by value has such a variable.
func HoistPrivates(u *pass.Unit) {
	u.RequireRotated()
	a := u.Analyse()
	for _, loop := range u.Func.ThreadLoops() {
		for _, private := range slices.Collect(loop.Body().Ops()) {
			if private.Code != parallel.OpPrivate || private.Size > maxHoistedBytes {
				continue
			}
			b := parallel.Before(loop)
			for _, op := range initialisation(a, loop, private) {
				b.Move(op)
			}
		}
	}
}

// initialisation returns the ops at the top of a thread loop that make a private variable and do all its writes, with
// the others before them that do not depend on the thread. It returns nil if some write does.
func initialisation(a *parallel.Analysis, loop, private *parallel.Op) []*parallel.Op {
	uses := facts.UsesOf(private.Result())
	accesses, writesLeft := map[*parallel.Op]bool{}, 0
	isWrite := func(op *parallel.Op) bool {
		return op.Effects().Has(parallel.Writes) && facts.RootOf(op.Addr()) == private.Result()
	}
	for _, op := range uses.Accesses {
		if !accesses[op] && isWrite(op) {
			writesLeft++
		}
		accesses[op] = true
	}
	if uses.Escapes {
		return nil
	}
	var ops []*parallel.Op
	moved := map[*parallel.Op]bool{}
	for top := loop.Body().First(); writesLeft > 0; top = top.Next() {
		movable, needed, writes := true, false, 0
		for op := range top.Walk() {
			if op.Code == parallel.OpTrap || op.IsCall() { // it may be what keeps an index in bounds
				return nil
			}
			movable = movable && (op == private || isBlockWide(a, op, private)) && !slices.ContainsFunc(op.Args(), func(v *parallel.Value) bool {
				return loop.Defines(v) && !top.Defines(v) && !moved[v.Def()]
			})
			if needed = needed || accesses[op]; accesses[op] && isWrite(op) {
				writes++
			}
		}
		if movable {
			ops, moved[top], writesLeft = append(ops, top), true, writesLeft-writes
		} else if needed {
			return nil
		}
	}
	return ops
}

// isBlockWide reports whether op, given the same operands, does the same in every thread and touches no memory that
// changes but one private variable.
func isBlockWide(a *parallel.Analysis, op, private *parallel.Op) bool {
	isOwn := func(addr *parallel.Value) bool { return facts.RootOf(addr) == private.Result() }
	isReadable := func(addr *parallel.Value) bool { return isOwn(addr) || a.Of(addr).Space == parallel.ConstantSpace }
	switch op.Code {
	case parallel.OpThreadIdx, parallel.OpThreadID:
		return false
	case parallel.OpLoad:
		return op.Flags == 0 && isReadable(op.Addr())
	case parallel.OpStore, parallel.OpFill:
		return op.Flags == 0 && isOwn(op.Addr())
	case parallel.OpCopy:
		return op.Flags == 0 && isOwn(op.Addr()) && isReadable(op.Arg(1))
	case parallel.OpIf, parallel.OpFor, parallel.OpWhile:
		return !op.Flags.Has(parallel.Polls)
	}
	return op.IsPure() || op.IsTerminator()
}

package method

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/parallel"
)

// Distribute splits each thread loop at the barriers directly in it (Moses et al., PPoPP 2023):
//
//	parallel threads { A; barrier; B }    =>    parallel threads { A }; parallel threads { B }
//
// The end of the first loop is the barrier. Only uniform values may cross, and each becomes one scalar.
func Distribute(u *pass.Unit) {
	u.RequireRotated()
	d, nest := distributor{u, u.Analyse()}, barrier.Find(u.Func)
	for _, loop := range u.Func.ThreadLoops() {
		if nest[loop] {
			d.fission(loop)
		}
	}
}

type distributor struct {
	*pass.Unit
	a *parallel.Analysis
}

func (d *distributor) fission(loop *parallel.Op) {
	var parts []*parallel.Op
	b := parallel.Before(loop)
	for next := loop.Body().First(); next != nil; {
		b.Pos = next.Pos
		part := b.Parallel(parallel.Threads, func(inner *parallel.Builder) {
			for ; next.Code != parallel.OpBarrier && !next.IsTerminator(); next = loop.Body().First() {
				inner.Move(next)
			}
		})
		// Recomputed values keep their old positions, so the first effect says best where this loop is.
		if effect := part.Body().Find(func(op *parallel.Op) bool { return !op.IsPure() && op.Pos.Line > 0 }); effect != nil {
			part.Pos = effect.Pos
		}
		parts = append(parts, part)
		if next.IsTerminator() {
			break
		}
		d.tally(part, next)
		next = loop.Body().First()
	}
	loop.Erase()
	for _, part := range parts {
		d.requireUniformExports(part)
	}
	for _, part := range parts {
		rewrite.HoistInvariants(d.a, part)
		exportUniform(part, d.Func)
		if part.Body().IsEmpty() {
			part.Erase()
		}
	}
}

func (d *distributor) requireUniformExports(part *parallel.Op) {
	for op := range part.Body().Ops() {
		for _, v := range op.Results() {
			if !d.a.Uniform(v) && len(usesOutside(part, v)) > 0 {
				d.Refuse(op, "this differs between threads and crosses a barrier: run spill, carried-to-memory and expand-private first")
			}
		}
	}
}

// tally erases the barrier that ends a thread loop. Its vote is collected in a cell of the block's.
func (d *distributor) tally(part, op *parallel.Op) {
	if !op.IsUsed() {
		op.Erase()
		return
	}
	cell := newSlot(d.Func.BlockLoop().Body(), op.Result().Type, op.Pos)
	before, inside := parallel.Before(part), parallel.Before(part.Body().Terminator())
	inside.Pos = op.Pos
	set := func(when, v *parallel.Value) { inside.When(when, func(b *parallel.Builder) { cell.store(b, v) }) }
	switch ballot := op.Arg(0); op.Kind {
	case parallel.Count:
		cell.store(before, rewrite.Int32(0))
		inside.Value(parallel.OpAtomic, parallel.Attrs{Kind: parallel.Add, Flags: parallel.Unshared}, parallel.I32,
			cell.addr, inside.Convert(parallel.OpZExt, ballot, parallel.I32))
	case parallel.Any:
		cell.store(before, parallel.Bool(false))
		set(ballot, parallel.Bool(true))
	case parallel.All:
		cell.store(before, parallel.Bool(true))
		set(inside.Not(ballot), parallel.Bool(false))
	case parallel.Pick:
		cell.store(before, parallel.Const(cell.typ, 0))
		set(ballot, op.Arg(1))
	}
	op.ReplaceWith(cell.load(parallel.After(part)))
}

func usesOutside(loop *parallel.Op, v *parallel.Value) []parallel.Use {
	return slices.DeleteFunc(slices.Clone(v.Uses()), func(use parallel.Use) bool { return loop.Contains(use.Op) })
}

// exportUniform makes the values of a thread loop that are used after it, which must be uniform, available there.
// A pure op is repeated, and anything else goes through a cell of the block's.
func exportUniform(loop *parallel.Op, f *parallel.Func) {
	after := parallel.After(loop)
	outside := parallel.Mapping{}
	throughCell := func(v *parallel.Value) *parallel.Value {
		if !loop.Defines(v) {
			return v
		} else if v.Def().IsPure() {
			return nil
		}
		cell := newSlot(f.BlockLoop().Body(), v.Type, loop.Pos)
		cell.store(parallel.Before(loop.Body().Terminator()), v)
		return cell.load(after)
	}
	for op := range loop.Body().Ops() {
		for _, v := range op.Results() {
			for _, use := range usesOutside(loop, v) {
				use.Op.SetArg(use.Slot, after.Recompute(v, outside, throughCell))
			}
		}
	}
}

package opt

import (
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// TestFlags looks before it writes where any thread of the grid may raise one flag, as in `*changed = true`:
//
//	store %flag, %v    =>    if (load %flag) != %v { store %flag, %v }
//
// The cores can then share the flag's cache line, which they would otherwise take from each other at every store.
func TestFlags(u *pass.Unit) {
	a := u.Analyse()
	for _, loop := range u.Func.ThreadLoops() {
		for _, op := range loop.Body().Collect(parallel.Is(parallel.OpStore)) {
			addr := a.Of(op.Addr())
			base, _ := facts.BaseOf(op.Addr())
			if addr.Space != parallel.GlobalSpace || base != addr.Origin || op.Flags != 0 ||
				op.Stored().Type.Class != parallel.Integer || op.Stored().IsUndef() || loop.Defines(op.Stored()) {
				continue
			}
			b := parallel.Before(op)
			seen := b.Value(parallel.OpLoad, op.Attrs, op.Stored().Type, op.Addr())
			b.When(b.ICmp(parallel.NE, seen, op.Stored()), func(b *parallel.Builder) { b.Move(op) })
			u.Remark(op.Pos, diag.Optimised, "this flag is written only if that changes it")
		}
	}
}

package method

import (
	"fmt"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// Spill leaves no per-thread value that is computed on one side of a barrier and used on the other:
//
//	%i = add %base, %t; %v = load %p; barrier; use %i, %v
//
// becomes
//
//	%v = load %p; store %slot, %v; barrier; %i = add %base, %t; %w = load %slot; use %i, %w
//
// Uniform values are left alone, since distribute keeps one scalar for each.
func Spill(u *pass.Unit) {
	u.RequireRotated()
	raisePrivates(u.Func)
	nest, a := barrier.Find(u.Func), u.Analyse()
	for _, loop := range u.Func.ThreadLoops() {
		if nest[loop] {
			spillCrossing(u, a, loop, nest.Segments(loop), a.Uniform)
		}
	}
	rewrite.RemoveDeadCode(u.Func)
}

// spillCrossing does the work for the values that are not exempt.
func spillCrossing(u *pass.Unit, a *parallel.Analysis, loop *parallel.Op, segments barrier.Segments, exempt func(*parallel.Value) bool) {
	var written barrier.Written
	written.Add(a, loop)
	crossing := barrier.Crossing{
		Segments:  segments,
		Available: func(v *parallel.Value) bool { return exempt(v) || v.DefinedBy(parallel.OpPrivate) != nil },
		Reloadable: func(load *parallel.Op) bool {
			addr := a.Of(load.Addr())
			contiguous := addr.Layout.IsExact() && (addr.Layout.Stride == 0 || addr.Layout.Stride == load.AccessType().ElemSize())
			return contiguous && addr.Space != parallel.PrivateSpace && !load.Flags.Has(parallel.Volatile) &&
				!written.Reaches(addr.Pointer())
		},
	}
	stored := crossing.Stored()
	slots := map[*parallel.Value]slot{}
	for _, v := range stored {
		slots[v] = newSlot(loop.Body(), v.Type, v.Def().Pos)
	}
	// Uses change only at the end, since an op that is recomputed later needs its original operands.
	var changed []parallel.Use
	var replacements []*parallel.Value
	for _, segment := range segments.All {
		local := parallel.Mapping{}
		isForeign := func(v *parallel.Value) bool {
			return segments.Home(v) != nil && segments.Home(v) != segment && !crossing.Available(v)
		}
		segment.Visit(func(top *parallel.Op, use parallel.Use) {
			v := use.Op.Arg(use.Slot)
			if !isForeign(v) {
				return
			}
			b := parallel.Before(top)
			changed, replacements = append(changed, use), append(replacements, b.Recompute(v, local, func(v *parallel.Value) *parallel.Value {
				if !isForeign(v) {
					return v
				} else if s, ok := slots[v]; ok {
					return s.load(b)
				}
				return nil
			}))
		})
	}
	for i, use := range changed {
		use.Op.SetArg(use.Slot, replacements[i])
	}
	for _, v := range stored {
		slots[v].store(parallel.After(v.Def()), v)
		reportSpill(u, v.Def().Pos, storedAs(v.Type).ElemSize(), "a value")
	}
}

func reportSpill(u *pass.Unit, pos parallel.Pos, bytes int64, what string) {
	u.Report(diag.Diagnostic{Pos: pos, Topic: diag.Spill, Amount: bytes,
		Message: fmt.Sprintf("%s is kept across a barrier, in %d bytes a thread", what, bytes)})
}

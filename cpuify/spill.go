package cpuify

import (
	"fmt"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// spill leaves no per-thread value that is computed on one side of a barrier and used on the other:
//
//	%i = add %base, %t; %v = load %p; barrier; use %i, %v
//
// becomes
//
//	%v = load %p; store %slot, %v; barrier; %i = add %base, %t; %w = load %slot; use %i, %w
//
// Uniform values are left alone, since distribute keeps one scalar for each.
func spill(u *unit) {
	u.requireRotated()
	raisePrivates(u.f)
	nest, a := barrier.Find(u.f), u.analyse()
	for _, loop := range u.f.ThreadLoops() {
		if nest[loop] {
			spillCrossing(u, a, loop, nest.Segments(loop), a.Uniform)
		}
	}
	rewrite.RemoveDeadCode(u.f)
}

// spillCrossing does the work for the values that are not exempt.
func spillCrossing(u *unit, a *parallel.Analysis, loop *parallel.Op, segments barrier.Segments, exempt func(*parallel.Value) bool) {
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
		var fetch func(b *parallel.Builder, v *parallel.Value)
		fetch = func(b *parallel.Builder, v *parallel.Value) {
			if _, done := local[v]; done || segments.Home(v) == nil || segments.Home(v) == segment || crossing.Available(v) {
				return
			}
			if s, ok := slots[v]; ok {
				local[v] = s.load(b)
				return
			}
			for _, arg := range v.Def().Args() {
				fetch(b, arg)
			}
			b.Clone(v.Def(), local)
		}
		segment.Visit(func(top *parallel.Op, use parallel.Use) {
			v := use.Op.Arg(use.Slot)
			if fetch(parallel.Before(top), v); local[v] != nil {
				changed, replacements = append(changed, use), append(replacements, local[v])
			}
		})
	}
	for i, use := range changed {
		use.Op.SetArg(use.Slot, replacements[i])
	}
	for _, v := range stored {
		slots[v].store(parallel.After(v.Def()), v)
		u.reportSpill(v.Def().Pos, storedAs(v.Type).ElemSize(), "a value")
	}
}

func (u *unit) reportSpill(pos parallel.Pos, bytes int64, what string) {
	u.report(diag.Remark{Pos: pos, Topic: diag.Spill, Amount: bytes,
		Message: fmt.Sprintf("%s is kept across a barrier, in %d bytes a thread", what, bytes)})
}

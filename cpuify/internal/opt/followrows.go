package opt

import (
	"slices"

	"gpu2cpu/barrier"
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// longRow is the least number of trips for which vectors along a row are nearly full.
const longRow = 48

// FollowRows runs threads one at a time where each maps long rows of its own, so that vectorise-loops can follow those:
//
//	parallel threads { for 0, %n (%i) { q[row * %n + %i] = f(p[row * %n + %i]) } }
//
// becomes
//
//	if %n is long { parallel threads serial { the same } } else { the same loop as before }
//
// Vectors across the threads would transpose all that they move, and rows a power of two apart evict each other.
func FollowRows(u *pass.Unit) {
	var a *parallel.Analysis
	var chosen [][]*rowWalk
	loops := slices.DeleteFunc(u.Func.ThreadLoops(), func(threads *parallel.Op) bool {
		walks := soleWalks(threads)
		if walks == nil || u.Options.Disables("vectorise-loops") {
			return true
		}
		if a == nil {
			a = u.AnalyseVectors()
		}
		if slices.ContainsFunc(walks, func(w *rowWalk) bool { return !w.mapsOwnRows(a) }) ||
			threads.Flags.Has(parallel.InStep) && !keepsToOwnRows(u, walks) {
			return true
		}
		chosen = append(chosen, walks)
		return false
	})
	for i, threads := range loops {
		u.Remark(chosen[i][0].loop.Pos, diag.Optimised, "threads run one at a time where this loop makes %d trips or more", longRow)
		b := parallel.Before(threads)
		var long *parallel.Value
		for _, w := range chosen[i] {
			long = rewrite.And(b, long, b.ICmp(parallel.SGE, w.length(b), parallel.ConstInt(w.counter.Type, longRow)))
		}
		b.If(long, func(b *parallel.Builder) []*parallel.Value {
			b.Clone(threads, parallel.Mapping{}).Flags = parallel.Serial
			return nil
		}, func(b *parallel.Builder) []*parallel.Value {
			b.Move(threads)
			return nil
		})
	}
}

// keepsToOwnRows reports whether no lanes meet once the walks are long, since their lengths are all the pitches that matter.
func keepsToOwnRows(u *pass.Unit, walks []*rowWalk) bool {
	pitches, ok := barrier.NeedsNoWarps(u.Analyse(), u.Func)
	return ok && !slices.ContainsFunc(pitches, func(p parallel.Pitch) bool {
		return p.Per != 0 || p.Least > longRow || !slices.ContainsFunc(walks, func(w *rowWalk) bool { return w.countsTo(u.Func, p) })
	})
}

// countsTo reports whether a walk goes from zero up to the argument that is a pitch.
func (w *rowWalk) countsTo(f *parallel.Func, p parallel.Pitch) bool {
	bound := w.bound
	for op := bound.Def(); op != nil && (op.Code == parallel.OpSExt || op.Code == parallel.OpSMax && op.Arg(1).IsInt(1)); op = bound.Def() {
		bound = op.Arg(0)
	}
	if field := bound.DefinedBy(parallel.OpField); field != nil && field.Offset == p.Offset {
		bound = field.Arg(0)
	}
	return w.first.IsInt(0) && bound == f.Body.Args()[p.Param]
}

// soleWalks returns the innermost loops of a thread loop, if all are walks that carry nothing and are as long in each thread.
func soleWalks(threads *parallel.Op) (walks []*rowWalk) {
	const mostOtherOps = 100 // which become scalar code
	others := threads.Body().Size()
	for op := range threads.Body().Walk() {
		if op.Effects().Has(parallel.Synchronises) {
			return nil
		}
		if !op.IsLoop() || op.Body().Find((*parallel.Op).IsLoop) != nil {
			continue
		}
		w := rowWalkOf(op)
		if w == nil || len(w.carried) > 0 || !w.pays() || threads.Defines(w.first) || threads.Defines(w.bound) {
			return nil
		}
		walks, others = append(walks, w), others-op.Body().Size()
	}
	if others > mostOtherOps || threads.Body().Size() > maxGuardedLoop {
		return nil
	}
	return walks
}

// mapsOwnRows reports whether a walk stores only to rows that are far from the next thread's, and can be tested for overlap.
func (w *rowWalk) mapsOwnRows(a *parallel.Analysis) bool {
	return w.findConflicts(a) && !slices.ContainsFunc(w.accesses, func(op *parallel.Op) bool {
		addr := a.Of(op.Addr())
		isFar := addr.Layout.IsDynamic || addr.Layout.Stride >= longRow*op.AccessType().ElemSize()
		return addr.Space == parallel.PrivateSpace || op.Code == parallel.OpStore && !isFar
	})
}

package cpuify

import (
	"errors"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// checkSpaces applies the strict policy for pointers that meet, if it was asked for.
func checkSpaces(u *unit) {
	if !u.opts.StrictSpaces {
		return
	}
	var refusal *parallel.ReconcileError
	if !errors.As(parallel.Analyse(u.m, u.f, parallel.View{Reconcile: parallel.StrictSpaces}).Err(), &refusal) {
		return
	}
	err := diag.Errorf(u.place(refusal.At.Pos), "%v", refusal)
	for _, t := range refusal.Types {
		pos, source := u.origin(t.Origin)
		err = err.WithNote(u.place(pos), "the %s pointer comes from %s", t.Space, source)
	}
	panic(err)
}

func (u *unit) origin(v *parallel.Value) (parallel.Pos, string) {
	switch {
	case v == nil:
		return u.f.Pos, "one of several places"
	case v.Def() == nil:
		return u.f.Pos, "the parameter " + u.f.Params[v.Index()].Name
	case v.Def().Code == parallel.OpAddr:
		g := u.m.Global(v.Def().Symbol)
		return g.Pos, "the variable " + demangle.Filter(g.Name, demangle.NoParams)
	}
	return v.Def().Pos, "a local variable"
}

// place returns pos, or the function's position if pos is unknown.
func (u *unit) place(pos parallel.Pos) parallel.Pos {
	if pos.Line == 0 {
		return u.f.Pos
	}
	return pos
}

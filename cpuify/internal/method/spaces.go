package method

import (
	"errors"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// CheckSpaces applies the strict policy for pointers that meet, if it was asked for.
func CheckSpaces(u *pass.Unit) {
	if !u.Options.StrictSpaces {
		return
	}
	var refusal *parallel.ReconcileError
	if !errors.As(parallel.Analyse(u.Module, u.Func, parallel.View{Reconcile: parallel.StrictSpaces}).Err(), &refusal) {
		return
	}
	err := diag.Errorf(u.Func.Place(refusal.At.Pos), "%v", refusal)
	for _, t := range refusal.Types {
		pos, source := origin(u, t.Origin)
		err = err.WithNote(u.Func.Place(pos), "the %s pointer comes from %s", t.Space, source)
	}
	panic(err)
}

func origin(u *pass.Unit, v *parallel.Value) (parallel.Pos, string) {
	switch {
	case v == nil:
		return u.Func.Pos, "one of several places"
	case v.Def() == nil:
		return u.Func.Pos, "the parameter " + u.Func.Params[v.Index()].Name
	case v.Def().Code == parallel.OpAddr:
		g := u.Module.Global(v.Def().Symbol)
		return g.Pos, "the variable " + demangle.Filter(g.Name, demangle.NoParams)
	}
	return v.Def().Pos, "a local variable"
}

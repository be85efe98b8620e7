package pass

import (
	"errors"
	"strings"
	"testing"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

func TestAFaultNamesThePassAndKeepsItsInput(t *testing.T) {
	isStore := parallel.Is(parallel.OpStore)
	simplify := Pass{Name: "simplify", Run: func(u *Unit) { rewrite.Simplify(u.Func) }}
	for cause, broken := range map[string]func(*Unit){
		"index out of range": func(u *Unit) { u.Func.Body.Find(isStore).Arg(7) },
		"does not fit":       func(u *Unit) { u.Func.Body.Find(isStore).SetArg(1, parallel.Bool(true)) },
	} {
		m, err := parallel.Parse("in.pir", "kernel @k(%p: ptr) { parallel blocks { %x = add i32 1, i32 2 : i32\nstore %p, %x } }")
		if err != nil {
			t.Fatal(err)
		}
		u := &Unit{Module: m, Func: m.Funcs[0], Options: &Options{Verify: true}}
		fault, ok := errors.AsType[*diag.Internal](u.Run([]Pass{simplify, {Name: "broken", Run: broken}}))
		if !ok || fault.Stage != "broken" || fault.Kernel != "k" || !strings.Contains(fault.Cause, cause) ||
			!strings.Contains(fault.Input, "store %p, i32 3") {
			t.Fatalf("got %#v", fault)
		}
		if _, err := parallel.Parse("input.pir", fault.Input); err != nil {
			t.Error(err)
		}
	}
}

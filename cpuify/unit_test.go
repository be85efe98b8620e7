package cpuify

import (
	"errors"
	"strings"
	"testing"

	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

func TestAFaultNamesThePassAndKeepsItsInput(t *testing.T) {
	isStore := func(op *parallel.Op) bool { return op.Code == parallel.OpStore }
	for cause, broken := range map[string]func(*unit){
		"index out of range": func(u *unit) { u.f.Body.Find(isStore).Arg(7) },
		"does not fit":       func(u *unit) { u.f.Body.Find(isStore).SetArg(1, parallel.Bool(true)) },
	} {
		m := mustParse(t, "kernel @k(%p: ptr) { parallel blocks { %x = add i32 1, i32 2 : i32\nstore %p, %x } }")
		u := &unit{m, m.Funcs[0], &Options{Verify: true}}
		fault, ok := errors.AsType[*diag.Internal](u.run([]pass{simplifyPass, {name: "broken", run: broken}}))
		if !ok || fault.Stage != "broken" || fault.Kernel != "k" || !strings.Contains(fault.Cause, cause) ||
			!strings.Contains(mustParse(t, fault.Input).String(), "store %p, i32 3") {
			t.Errorf("got %#v", fault)
		}
	}
}

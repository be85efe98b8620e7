package rewrite

import (
	"testing"

	"gpu2cpu/parallel"
)

func TestWhichLoadsAreHoisted(t *testing.T) {
	const load = "%x = load %p : i32\n"
	for name, c := range map[string]struct {
		before string
		hoists bool
	}{
		"the first access":               {"", true},
		"after a store to private bytes": {"%own = private size=4 align=4 : ptr\nstore %own, %t\n", true},
		"after a store that may alias":   {"store %q, %t\n", false},
		"after a barrier":                {"barrier\n", false},
		"after a check that may trap":    {"%bad = icmp slt %n, i32 0 : i1\nif %bad {\ntrap error=719\n}\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			m, err := parallel.Parse("in.pir", "kernel @k(%p: ptr, %q: ptr, %n: i32) { parallel blocks { parallel threads {\n"+
				"%t = thread_idx x : i32\n"+c.before+load+"store %q, %x\n} } }")
			if err != nil {
				t.Fatal(err)
			}
			f := m.Funcs[0]
			loop := f.ThreadLoops()[0]
			HoistInvariants(parallel.Analyse(m, f, parallel.View{}), loop)
			if err := parallel.Verify(m); err != nil {
				t.Fatal(err)
			}
			if hoisted := loop.Body().Find(parallel.Is(parallel.OpLoad)) == nil; hoisted != c.hoists {
				t.Errorf("hoisted is %v in\n%s", hoisted, m)
			}
		})
	}
}

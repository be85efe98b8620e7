package cpuify

import (
	"fmt"
	"strings"
	"testing"

	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

func TestAKernelWithTooManyStopsRunsOnFibersUnlessAsked(t *testing.T) {
	for _, c := range []struct {
		stops       int
		asked, want parallel.Method
	}{
		{maxStops, "", parallel.Distribute},
		{maxStops + 1, "", parallel.Fiber},
		{maxStops + 1, parallel.Distribute, parallel.Distribute},
	} {
		var waits strings.Builder
		for i := range c.stops {
			fmt.Fprintf(&waits, "while {\n%%v%[1]d = load volatile %%p : i32\n%%c%[1]d = icmp eq %%v%[1]d, i32 %[1]d : i1\ncondition %%c%[1]d\n}\n", i)
		}
		m := mustParse(t, "kernel @k(%p: ptr) { parallel blocks { parallel threads {\n"+waits.String()+"} } }")
		if err := Run(m, Options{Method: c.asked, Machine: target.Machine{Arch: target.X86, Level: 4}}); err != nil {
			t.Fatal(err)
		}
		for _, version := range m.Funcs {
			if version.Kernel.Method != c.want {
				t.Errorf("with %d stops and method %q, @%s runs with %s", c.stops, c.asked, version.Name, version.Kernel.Method)
			}
		}
	}
}

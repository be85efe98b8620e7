package barrier

import (
	"testing"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// kernel wraps a body, in which %mine is s[threadIdx.x], and %some holds in some of the threads.
func kernel(t *testing.T, attrs, body string) (*parallel.Module, *parallel.Func) {
	t.Helper()
	m, err := parallel.Parse("in.pir", `shared @s size=4096 align=4
		kernel @k(%p: ptr, %n: i32) `+attrs+` { parallel blocks { parallel threads {
		%t = thread_idx x : i32
		%w = zext %t : i64
		%s = addr @s : ptr
		%mine = offset %s, %w scale=4 : ptr
		%some = icmp slt %t, %n : i1
		%all = icmp slt %n, i32 3 : i1
		`+body+"\n} } }")
	if err == nil {
		err = parallel.Verify(m)
	}
	if err != nil {
		t.Fatalf("%s: %v", body, err)
	}
	return m, m.Funcs[0]
}

func TestNeeded(t *testing.T) {
	const row, exchange = "block=[64 1 1]", "\nstore %q, %t\nbarrier\n%v = load %q : i32"
	for _, c := range []struct {
		name, attrs, body string
		want              bool
	}{
		{"own slot", row, "%q = offset %mine, i64 3 scale=4 : ptr" + exchange, false},
		{"own slot, moved by an argument", row, "%i = sext %n : i64\n%q = offset %mine, %i scale=4 : ptr" + exchange, false},
		{"rows share slots", "block=[32 2 1]", "%q = offset %s, %w scale=4 : ptr" + exchange, true},
		{"unknown shape", "", "%q = offset %s, %w scale=4 : ptr" + exchange, true},
		{"slots overlap", row, "%q = offset %s, %w scale=2 : ptr" + exchange, true},
		{"indices cancel", row, "%q = offset %mine, %w scale=-4 : ptr" + exchange, true},
		{"moved by data", row, "%i = load %mine : i64\n%q = offset %mine, %i scale=4 : ptr" + exchange, true},
		{"index wraps", row, "%i = shl %t, i32 28 : i32\n%j = zext %i : i64\n%q = offset %s, %j scale=4 : ptr" + exchange, true},
		{"another's slot", row, "store %mine, %t\nbarrier\n%v = load %s : i32", true},
		{"other memory", row, "store %mine, %t\nbarrier\n%v = load %p : i32", false},
		{"next trip", row, "for i32 0, %n, i32 1 (%i: i32) { %v = load %p : i32\nbarrier\nstore %mine, %v\n%x = load %s : i32 }", true},
	} {
		m, f := kernel(t, c.attrs, c.body)
		why := Needed(parallel.Analyse(m, f, parallel.View{}), f.Kernel, f.Body.Find(parallel.Is(parallel.OpBarrier)))
		if (why != "") != c.want {
			t.Errorf("%s: got %q, want needed = %v", c.name, why, c.want)
		}
	}
}

func TestOutOfStep(t *testing.T) {
	const loop = "%r = while i32 0 : i32 (%i: i32) { barrier\n%j = add %i, i32 1 : i32\n%more = icmp slt %j, %t : i1\ncondition %more, %j }\n"
	for body, want := range map[string]bool{
		"if %all { barrier }\nstore %p, %t":                                                     false,
		"if %some { barrier\nstore %p, %t }":                                                    false,
		"if %some { barrier }\nstore %p, %t":                                                    true,
		"if %some { barrier }\nif %some { store %p, %t }":                                       false,
		"if %some { barrier }\nif %all { store %p, %t }":                                        true,
		"if %some { barrier } else { barrier }":                                                 true,
		"for i32 0, %n, i32 1 (%i: i32) { if %some { barrier } }":                               false,
		"for i32 0, %n, i32 1 (%i: i32) { %late = icmp slt %t, %i : i1\nif %late { barrier } }": true,
		loop:                  false,
		loop + "store %p, %r": true,
	} {
		if got := OutOfStep(kernel(t, "", body)) != nil; got != want {
			t.Errorf("%s\ngot %v, want %v", body, got, want)
		}
	}
}

func TestPollingLoops(t *testing.T) {
	while := func(body string) string {
		return "%r = while i32 0 : i32 (%i: i32) { %j = add %i, i32 1 : i32\n%few = icmp slt %j, %n : i1\n" + body + " }"
	}
	const untilSet = "\n%unset = icmp eq %v, i32 0 : i1\n%more = and %unset, %few : i1\ncondition %more, %j"
	for _, c := range []struct {
		name, body string
		want       bool
	}{
		{"a wait with a time limit", while("%v = load volatile %p : i32" + untilSet), true},
		{"a plain load", while("%v = load %p : i32" + untilSet), false},
		{"a plain load and a fence", while("fence system\n%v = load %p : i32" + untilSet), true},
		{"a search", while("%k = sext %i : i64\n%q = offset %p, %k scale=4 : ptr\n%v = load volatile %q : i32" + untilSet), false},
		{"a lock", while("%v = cas %p, i32 0, i32 1 : i32\n%held = icmp ne %v, i32 0 : i1\ncondition %held, %j"), true},
		{"a retried update", while("%v = cas %p, %i, %j : i32\n%failed = icmp ne %v, %i : i1\ncondition %failed, %v"), false},
	} {
		m, f := kernel(t, "", c.body)
		if got := len(PollingLoops(m, facts.CallGraphOf(m), f)) > 0; got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, got, c.want)
		}
	}
}

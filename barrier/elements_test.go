package barrier

import (
	"slices"
	"testing"

	"gpu2cpu/parallel"
)

const (
	element = "\n%j = sext %i : i64\n%q = offset %p, %j scale=4 : ptr\n"
	update  = "%v = load %q : i32\nstore %q, %v\n"
)

func TestNeedsNoWarps(t *testing.T) {
	const indices = "%y = thread_idx y : i32\n%less = add %n, i32 -2 : i32\n%blocks = grid_dim x : i32\n%square = mul %n, %n : i32\n"
	rows := func(pitch string) string {
		return "%row = mul %t, " + pitch + " : i32\n%i = add %row, %y : i32" + element
	}
	n := func(least int64, per parallel.Kind) parallel.Pitch {
		return parallel.Pitch{Param: 1, Bits: 32, Least: least, Per: per}
	}
	for _, c := range []struct {
		shape, address string
		want           []parallel.Pitch // nil if it needs its warps
	}{
		{"block=[32 8 1]", rows("i32 8"), []parallel.Pitch{}},
		{"block=[16 16 1]", rows("i32 1"), nil},
		{"block=[32 8 1]", rows("%n"), []parallel.Pitch{n(1, "")}},
		{"block=[16 16 1]", rows("%n"), []parallel.Pitch{n(16, "")}},
		{"block=[16 16 1]", rows("%less"), []parallel.Pitch{n(18, "")}},
		{"block=[16 16 1]", rows("%square"), []parallel.Pitch{n(16, ""), n(1, "")}},
		{"x_multiple=16", rows("%n"), []parallel.Pitch{n(1, parallel.Y)}},
		{"block=[32 8 1]", rows("%blocks"), []parallel.Pitch{}},
		{"block=[16 16 1]", rows("%blocks"), nil},
		{"block=[32 1 1]", "%entry = offset %p, %w scale=8 : ptr\n%q = load %entry : ptr\n", nil},
	} {
		m, f := kernel(t, c.shape, indices+c.address+update)
		if got, ok := NeedsNoWarps(parallel.Analyse(m, f, parallel.View{}), f); ok != (c.want != nil) || !slices.Equal(got, c.want) {
			t.Errorf("got %v, %v for %s and\n%s", got, ok, c.shape, c.address)
		}
	}
}

func TestNeedsNoBlockOrder(t *testing.T) {
	for body, want := range map[string]bool{"store %q, %i": true, update: false} {
		m, f := kernel(t, "block=[1 1 1]", "%i = block_idx y : i32"+element+body)
		if got := NeedsNoBlockOrder(parallel.Analyse(m, f, parallel.View{}), f); got != want {
			t.Errorf("got %v for\n%s", got, body)
		}
	}
}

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
	const indices = "%y = thread_idx y : i32\n%less = add %n, i32 -2 : i32\n%blocks = grid_dim x : i32\n%square = mul %n, %n : i32\n" +
		"%twice = shl %n, i32 1 : i32\n%sum = add %twice, %n : i32\n%width = shl %blocks, i32 4 : i32\n"
	rows := func(pitch string) string {
		return "%row = mul %t, " + pitch + " : i32\n%i = add %row, %y : i32" + element
	}
	n := func(least int64, per parallel.Dims) parallel.Pitch {
		return parallel.Pitch{Param: 1, Bits: 32, Least: least, Per: per}
	}
	for _, c := range []struct {
		shape, address string
		want           []parallel.Pitch // nil if it needs its warps
	}{
		{"block=[32 8 1]", rows("i32 8"), []parallel.Pitch{}},
		{"block=[16 16 1]", rows("i32 1"), nil},
		{"block=[32 8 1]", rows("%n"), []parallel.Pitch{n(1, 0)}},
		{"block=[16 16 1]", rows("%n"), []parallel.Pitch{n(16, 0)}},
		{"block=[16 16 1]", rows("%less"), []parallel.Pitch{n(18, 0)}},
		{"block=[16 16 1]", rows("%square"), []parallel.Pitch{n(16, 0), n(1, 0)}},
		{"block=[16 16 1]", rows("%sum"), []parallel.Pitch{n(16, 0), n(0, 0)}},
		{"block=[16 16 1]", rows("%width"), []parallel.Pitch{}},
		{"x_multiple=16", rows("%n"), []parallel.Pitch{n(1, parallel.BlockDim(parallel.Y))}},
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

func TestBlockOrder(t *testing.T) {
	const indices = `%bx = block_idx x : i32
		%by = block_idx y : i32
		%ty = thread_idx y : i32
		%first = shl %by, i32 3 : i32
		%y = add %first, %ty : i32
		%row = mul %bx, %n : i32
		%inside = icmp slt %y, %n : i1
		%short = add %y, i32 -1 : i32
		%nearly = icmp slt %short, %n : i1
		`
	const either, own = parallel.AlongY | parallel.AlongZ, "%i = add %row, %y : i32" + element
	allRows := parallel.Pitch{Param: 1, Bits: 32, Least: 8, Per: parallel.GridDim(parallel.Y), ForOrder: true}
	for _, c := range []struct {
		body    string
		axes    parallel.AxisSet
		pitches []parallel.Pitch
	}{
		{own + "store %q, %i", 0, nil},
		{own + update, parallel.AlongZ, []parallel.Pitch{allRows}},
		{own + "if %inside {" + update + "}", parallel.AlongZ, []parallel.Pitch{{Param: 1, Bits: 32, Least: 1, ForOrder: true}}},
		{own + "if %nearly {" + update + "}", parallel.AlongZ, []parallel.Pitch{allRows}},
		{"%i = add %bx, %by : i32" + element + update, either, nil},
		{"%i = lshr %by, i32 1 : i32" + element + update, either, nil},
	} {
		m, f := kernel(t, "block=[1 8 1]", indices+c.body)
		if axes, pitches := BlockOrder(parallel.Analyse(m, f, parallel.View{}), f); axes != c.axes || !slices.Equal(pitches, c.pitches) {
			t.Errorf("got %v, %v for\n%s", axes, pitches, c.body)
		}
	}
}

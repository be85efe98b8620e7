package parallel

import (
	"fmt"
	"math/rand/v2"
	"testing"
)

func describe(f Fact) string {
	text := fmt.Sprintf("varies=%03b stride=%d", f.Varies, f.Layout.Stride)
	if f.Layout.IsDynamic {
		text = fmt.Sprintf("varies=%03b dynamic", f.Varies)
	}
	if f.Layout.Checked {
		text += " checked"
	}
	if f.Layout.Swizzled {
		text += " swizzled"
	}
	if f.Space != "" {
		text += " " + string(f.Space)
	}
	return text
}

func TestAnalysis(t *testing.T) {
	const prelude = "%t = thread_idx x : i32\n%y = thread_idx y : i32\n%w = sext %t : i64\n%s = addr @s : ptr\n" +
		"%some = icmp slt %t, %n : i1\n%all = icmp slt %n, i32 3 : i1\n"
	for body, want := range map[string]string{
		"%r = load %p : i32":                                 "varies=000 stride=0",
		"%r = load volatile %p : i32":                        "varies=111 stride=0",
		"%r = atomic add %p, %n : i32":                       "varies=111 dynamic",
		"%r = barrier any %some : i1":                        "varies=000 stride=0",
		"%r = mul %y, %n : i32":                              "varies=010 stride=0",
		"%r = mul %t, %n : i32":                              "varies=001 dynamic",
		"%r = offset %s, %w scale=12 : ptr":                  "varies=001 stride=12 shared",
		"%r = sub %n, %t : i32":                              "varies=001 stride=-1",
		"%i = add %t, %n : i32\n%r = zext %i : i64":          "varies=001 stride=1 checked",
		"%i = add %t, i32 64 : i32\n%r = zext %i : i64":      "varies=001 stride=1",
		"%r = lshr %t, i32 3 : i32":                          "varies=001 stride=0",
		"%r = lshr %t, i32 2 : i32":                          "varies=001 dynamic",
		"%r = and %t, i32 31 : i32":                          "varies=001 stride=1",
		"%r = xor %t, %n : i32":                              "varies=001 stride=1 swizzled",
		"%r = udiv %t, %n : i32":                             "varies=001 stride=0 checked",
		"%r = icmp ult %t, i32 16 : i1":                      "varies=001 stride=0",
		"%r = icmp ult %t, i32 17 : i1":                      "varies=001 dynamic",
		"%r = select %all, %p, %s : ptr":                     "varies=000 stride=0 generic",
		"%r = select %all, ptr 0, %s : ptr":                  "varies=000 stride=0 shared",
		"%r = if %some : i32 { yield %n } else { yield %y }": "varies=011 dynamic",

		"%q = offset %p, %w scale=4 : ptr\n%r = if %all : ptr { yield %q } else { yield %p }":                   "varies=001 dynamic global",
		"%r = while %t : i32 (%i: i32) { %j = add %i, %n : i32\ncondition %all, %j }":                           "varies=001 stride=1",
		"%r = while %t : i32 (%i: i32) { %j = add %i, %t : i32\ncondition %all, %j }":                           "varies=001 dynamic",
		"%r = while %n : i32 (%i: i32) { %j = add %i, %n : i32\ncondition %some, %j }":                          "varies=001 dynamic",
		"%r = for i32 0, %n, i32 1, %p : ptr (%i: i32, %q: ptr) { yield %s }":                                   "varies=000 stride=0 generic",
		"%a, %b = while %n, %n : i32, i32 (%i: i32, %j: i32) { condition %all, %j, %y }\n%r = add %a, %a : i32": "varies=010 stride=0",
	} {
		m, err := load("shared @s size=4 align=4\n" + inThreadLoop("", prelude+body))
		if err != nil {
			t.Fatalf("%s: %v", body, err)
		}
		last := m.Funcs[0].ThreadLoops()[0].Body().Terminator().Prev()
		if got := describe(Analyse(m, m.Funcs[0], View{Lanes: 8}).Of(last.Result())); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", body, got, want)
		}
	}
}

// TestExactLayoutsHold evaluates random 8-bit arithmetic, which wraps often, in every lane.
func TestExactLayoutsHold(t *testing.T) {
	const lanes = 4
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		m, err := load(inThreadLoop("", "%t = thread_idx x : i32\n%a = trunc %t : i8\n%b = trunc %n : i8"))
		if err != nil {
			t.Fatal(err)
		}
		f := m.Funcs[0]
		body := f.ThreadLoops()[0].Body()
		b, values := Before(body.Terminator()), []*Value{body.First().Next().Result(), body.Terminator().Prev().Result()}
		for range 5 {
			x, y := values[random.IntN(len(values))], values[random.IntN(len(values))]
			if random.IntN(2) == 0 {
				y = ConstInt(I8, []int64{1, 2, 3, 4, 7, 8, 16, -1, -4, 127, -128}[random.IntN(11)])
			}
			values = append(values, b.Binary(OpAdd+Opcode(random.IntN(int(OpUMax-OpAdd)+1)), x, y))
		}
		a, n, first := Analyse(m, f, View{Lanes: lanes}), random.Uint64(), uint64(random.IntN(64)*lanes)
		var results [lanes]Mapping
		for lane := range results {
			results[lane] = Mapping{f.Body.Args()[1]: Const(I32, n), body.First().Result(): Const(I32, first+uint64(lane))}
			for op := body.First().Next(); !op.IsTerminator(); op = op.Next() {
				results[lane][op.Result()] = Fold(op, results[lane].GetAll(op.Args()))
			}
		}
		for _, v := range values {
			layout, base := a.Of(v).Layout, results[0][v].Bits()
			for lane := range results {
				want := Const(I8, base+uint64(int64(lane)*layout.Stride))
				if layout.IsExact() && (!results[lane][v].Same(want) || base&(1<<min(layout.Align, 8)-1) != 0) {
					t.Fatalf("%s has %+v, but lane %d is %d and the base %d in\n%s", v.Def().Code, layout, lane, results[lane][v].Bits(), base, f)
				}
			}
		}
	}
}

package facts

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"testing"

	"gpu2cpu/parallel"
)

// kernel parses the body of a thread loop, and returns the last operand of each of its prefetches and stores.
func kernel(t *testing.T, body string) (*parallel.Func, []*parallel.Value) {
	t.Helper()
	m, err := parallel.Parse("in.pir", "kernel @k(%p: ptr, %n: i32) { parallel blocks { parallel threads {\n%t = thread_idx x : i32\n"+body+"\n} } }")
	if err == nil {
		err = parallel.Verify(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	var values []*parallel.Value
	for op := range m.Funcs[0].Body.Walk() {
		if op.Code == parallel.OpPrefetch || op.Code == parallel.OpStore {
			values = append(values, op.Arg(len(op.Args())-1))
		}
	}
	return m.Funcs[0], values
}

func TestAffineOf(t *testing.T) {
	f, values := kernel(t, `%a = shl %t, i32 2 : i32
		%b = sub %a, %n : i32
		%c = add %b, i32 3 : i32
		%w = sext %c : i64
		%q = offset %p, %w scale=8 : ptr
		prefetch %q`)
	p, n := f.Body.Args()[0], f.Body.Args()[1]
	if got := AffineOf(values[0]); got.Constant != 24 || got.Thread != [3]int64{32} || !maps.Equal(got.Terms, map[*parallel.Value]int64{p: 1, n: -8}) {
		t.Errorf("got %+v", got)
	}
}

func TestStepOf(t *testing.T) {
	for name, c := range map[string]struct {
		lower, index string
		want         Step
		unknown      bool
	}{
		"promised":         {"%n", "%j = add nsw %i, %t : i32\n%w = sext %j : i64", Step{4, true}, false},
		"may wrap":         {"%n", "%j = add %i, %t : i32\n%w = sext %j : i64", Step{4, false}, false},
		"wrong promise":    {"i32 0", "%j = add nsw %i, %t : i32\n%w = zext %j : i64", Step{4, false}, false},
		"from zero":        {"i32 0", "%w = zext %i : i64", Step{4, true}, false},
		"perhaps negative": {"%n", "%w = zext %i : i64", Step{4, false}, false},
		"fixed product":    {"%n", "%r = mul %t, %n : i32\n%j = sub nsw %r, %i : i32\n%w = sext %j : i64", Step{-4, true}, false},
		"moving product":   {"%n", "%j = mul nsw %i, %n : i32\n%w = sext %j : i64", Step{}, true},
		"loaded":           {"%n", "%w = load %p : i64", Step{}, true},
	} {
		f, values := kernel(t, "for "+c.lower+", i32 100, i32 1 (%i: i32) {\n"+c.index+"\n%q = offset %p, %w scale=4 : ptr\nprefetch %q\n}")
		loop := f.Body.Find((*parallel.Op).IsLoop)
		if got, known := CounterStepOf(values[0], loop, loop.Counter()); got != c.want || known == c.unknown {
			t.Errorf("%s: got %+v, %v", name, got, known)
		}
	}
}

// TestRangeOfHoldsEveryValue folds random expressions for each thread.
func TestRangeOfHoldsEveryValue(t *testing.T) {
	const threads = 40
	codes := []parallel.Opcode{parallel.OpAdd, parallel.OpSub, parallel.OpMul, parallel.OpAnd, parallel.OpOr, parallel.OpXor,
		parallel.OpShl, parallel.OpLShr, parallel.OpURem, parallel.OpUMin}
	random, bounded := rand.New(rand.NewPCG(1, 2)), 0
	for range 5000 {
		b := parallel.AtEnd(parallel.NewFunc("f").Body, parallel.Pos{})
		values := []*parallel.Value{b.Index(parallel.OpThreadIdx, parallel.X)}
		operand := func() *parallel.Value {
			if random.IntN(2) == 0 {
				return parallel.Const(parallel.I32, random.Uint64()>>(32+random.IntN(33)))
			}
			return values[random.IntN(len(values))]
		}
		for range 1 + random.IntN(4) {
			values = append(values, b.Binary(codes[random.IntN(len(codes))], operand(), operand()))
		}
		last := b.Convert([]parallel.Opcode{parallel.OpSExt, parallel.OpZExt}[random.IntN(2)], values[len(values)-1], parallel.I64)
		r := RangeOf(last, [3]int{threads, 1, 1})
		if r.Most < 1<<31 {
			bounded++
		}
		for thread := range uint64(threads) {
			known := parallel.Mapping{values[0]: parallel.Const(parallel.I32, thread)}
			if Propagate(b.Region(), known); known[last].Bits() < r.Least || known[last].Bits() > r.Most {
				t.Fatalf("thread %d has %d, outside %v", thread, known[last].Bits(), r)
			}
		}
	}
	if bounded < 2500 {
		t.Errorf("only %d ranges say anything", bounded)
	}
}

func TestCountsOf(t *testing.T) {
	for cond, want := range map[string]string{
		"%c = icmp slt %next, %n : i1":                                                 "slt after=true alone=true",
		"%c = icmp ugt %n, %i : i1":                                                    "ult after=false alone=true",
		"%d = icmp sge %next, %n : i1\n%c = xor %d, i1 1 : i1":                         "slt after=true alone=true",
		"%d = icmp slt %next, %n : i1\n%e = icmp ne %t, %n : i1\n%c = and %d, %e : i1": "slt after=true alone=false",
		"%d = icmp slt %next, %n : i1\n%e = icmp ne %t, %n : i1\n%c = or %d, %e : i1":  "",
		"%bound = load %p : i32\n%c = icmp slt %next, %bound : i1":                     "",
	} {
		f, _ := kernel(t, "%r = while %t : i32 (%i: i32) {\n%next = add i32 4, %i : i32\n"+cond+"\ncondition %c, %next\n}")
		got := ""
		for _, c := range CountsOf(f.Body.Find((*parallel.Op).IsLoop)) {
			got += fmt.Sprintf("%s after=%v alone=%v", c.Predicate, c.AfterStep, c.Alone)
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", cond, got, want)
		}
	}
}

func TestAnIndirectCallReachesOnlyWhatIsPointedTo(t *testing.T) {
	m, err := parallel.Parse("in.pir", `
		func @fences() { fence block }
		func @traps() { trap error=1 }
		func @relays() { call @fences }
		func @caller() {
			%f = addr @relays : ptr
			call_indirect %f
		}`)
	if err != nil {
		t.Fatal(err)
	}
	calls, call := CallGraphOf(m), m.Func("caller").Body.Find((*parallel.Op).IsCall)
	if calls.Find(call, parallel.Is(parallel.OpFence)) == nil || calls.Find(call, parallel.Is(parallel.OpTrap)) != nil {
		t.Error("it should reach the fence, and not the trap")
	}
}

package random

import (
	"reflect"
	"strings"
	"testing"
)

func TestSameSeedSameKernel(t *testing.T) {
	for seed := range uint64(20) {
		if a, b := Generate(seed).Case("k"), Generate(seed).Case("k"); !reflect.DeepEqual(a, b) {
			t.Fatalf("seed %d gave two kernels:\n%s\n%s", seed, a.Source, b.Source)
		}
	}
}

func TestRepairLeavesEveryConstruct(t *testing.T) {
	var all strings.Builder
	for seed := range uint64(600) {
		all.WriteString(Generate(seed).Case("k").Source)
	}
	for _, construct := range []string{
		"\n      __syncthreads();", "__syncthreads_count", "while (__syncthreads_or", "__syncwarp", "__shfl_xor_sync(mask",
		"__ballot_sync", "atomicMax", "= atomic", "switch", "continue;", "break;", "\n      return;", "do {",
		"dynamic_shared", "((u8*)p", "alias", "unfused_product", "quotient<", "threadIdx.z", "__builtin_memcpy", " sum",
		"__constant__", "volatile", "branch_out(", "drain(&p", "add_by_cas", "this_grid", "__restrict__", "sqrt(",
		"u32* lock", "ticket", "load_in_ptx", "__all_sync(~0u", "= mail", "trip ==", "_box.pointer", "_by;", "_list[", "scalars.at",
		"assign_struct", "via_record", "via_pointer", "via_virtual", "sync_in_call", "half_fma", "bfloat_add",
	} {
		if !strings.Contains(all.String(), construct) {
			t.Errorf("no kernel has %q", construct)
		}
	}
}

func TestEvaluatorObjects(t *testing.T) {
	k := &Kernel{grid: [3]int{1, 1, 1}, block: [3]int{64, 1, 1}}
	s, out, tid := k.addArray("s", sharedSpace, u32, 64), k.addArray("out", globalSpace, u32, 64), builtin(threadIdx)
	write, sync := store(s.at(tid), tid), &stmt{kind: syncWarpStmt, value: fullMask()}
	read := func(flip int) *stmt { return store(out.at(tid), s.at(tid.apply("^", number(flip)))) }
	v, old := k.addArray("v", sharedSpace, u32, 64), k.addVariable("old", u32)
	v.volatile = true
	swap := func(flip int) []*stmt {
		return []*stmt{store(v.at(tid), tid), old.set(v.at(tid.apply("^", number(flip)))), store(v.at(tid), old.read())}
	}
	raised, mail := k.addArray("raised", globalSpace, u32, 64), k.addArray("mail", globalSpace, u32, 64)
	raised.zero = true
	send := &stmt{kind: sendStmt, sync: raised.at(tid), target: mail.at(tid), value: tid}
	await := &stmt{kind: receiveStmt, variable: old, sync: raised.at(number(63)), target: mail.at(number(63)), voters: threadLevel}
	add := func(lock *expr) *stmt {
		return &stmt{kind: lockedStmt, sync: raised.at(lock), target: out.at(number(0)), value: tid}
	}
	meet := func(body ...*stmt) *stmt {
		return &stmt{kind: meetStmt, value: tid.and(1).is("==", number(0)), arms: [][]*stmt{meeting: body, noAfter: nil}}
	}
	low, flag := tid.is("<", number(5)), s.at(number(0))
	for _, c := range []struct {
		want string
		body []*stmt
	}{
		{"", []*stmt{write, barrier(), read(32)}},
		{"race", []*stmt{write, read(32)}},
		{"race", []*stmt{write, barrier(), read(32), write}},
		{"", []*stmt{write, sync, read(1)}},
		{"race", []*stmt{write, sync, read(32)}},
		{"", swap(1)},
		{"race", swap(32)},
		{"race", []*stmt{store(v.at(tid), tid), when(low, swap(1)...)}},
		{"before it is written", []*stmt{read(0)}},
		{"", []*stmt{store(flag, number(1))}},
		{"race", []*stmt{store(flag, tid)}},
		{"race", []*stmt{when(tid.is("==", number(0)), store(flag, number(2)), store(flag, number(1))), store(flag, number(1))}},
		{"reach a barrier", []*stmt{when(low, barrier())}},
		{"", []*stmt{when(low, &stmt{kind: returnStmt}), barrier()}},
		{"does not arrive", []*stmt{when(low, sync)}},
		{"", []*stmt{send, await}},
		{"never ends", []*stmt{await, send}},
		{"", []*stmt{inTurn(low, when(low, await), send)}},
		{"raised twice", []*stmt{send, send}},
		{"race", []*stmt{send, store(out.at(tid), mail.at(number(63)))}},
		{"", []*stmt{add(number(0))}},
		{"race", []*stmt{add(tid.and(2))}},
		{"", []*stmt{meet(write, sync, read(1))}},
		{"reach a barrier", []*stmt{meet(barrier())}},
	} {
		k.body = c.body
		if o := k.evaluate(); (o == nil) != (c.want == "") || o != nil && !strings.Contains(o.reason, c.want) {
			t.Errorf("%s\nwant the objection %q, got %v", k.source("k", nil, nil), c.want, o)
		}
	}
}

func TestShrinkKeepsOnlyWhatMatters(t *testing.T) {
	votes := func(k *Kernel) bool { return strings.Contains(k.Case("k").Source, "__syncthreads_count") }
	k := Generate(0)
	for !votes(k) {
		k = Generate(k.Seed + 1)
	}
	small := k.Shrink(func(variants []*Kernel) []bool {
		fails := make([]bool, len(variants))
		for i, v := range variants {
			fails[i] = votes(v)
		}
		return fails
	})
	if source := small.Case("k").Source; !votes(small) || strings.Count(source, "\n") > 5 {
		t.Errorf("shrank to\n%s", source)
	}
}

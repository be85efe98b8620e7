package emit_test

import (
	"fmt"
	"strings"
	"testing"

	"gpu2cpu/emit"
)

func kernels(signatures ...string) string {
	var text strings.Builder
	for _, signature := range signatures {
		fmt.Fprintf(&text, "kernel @%s method=fiber { parallel blocks { parallel threads { } } }\n", signature)
	}
	return text.String()
}

func TestEntryNames(t *testing.T) {
	cases := [][2]string{
		{"saxpy", "saxpy"},
		{"_Z4blurPf", "blur"},
		{"_ZL5localv", "local"},
		{"_ZN4blas2l13dotEPf", "blas_l1_dot"},
		{"_ZN12_GLOBAL__N_16hiddenEv", "hidden"},
		{"_Z6reduceIfLi256EEvPT_", "reduce_float_256"},
		{"_Z6reduceIjLj64EEvPT_", "reduce_unsigned_int_64"},
		{"_Z5shiftILin3ELb1EPKcEvv", "shift_neg3_true_char_const_ptr"},
		{"_Z4fillPfi", "fill_float_ptr_int"},
		{"_Z4fillv", "fill_void"},
		{"fill", "fill"},
		{"_Z7größev", "gru00f6u00dfe"},
		{"_ZN1a1bEv", "a_b_void_207727e6"},
		{"_Z3a_bv", "a_b_void_f6370d7e"},
	}
	var signatures []string
	for _, c := range cases {
		signatures = append(signatures, fmt.Sprintf("%q()", c[0]))
	}
	for i, entry := range emit.DefaultEntries(parse(t, kernels(signatures...))) {
		if want := (emit.Entry{Kernel: cases[i][0], Name: cases[i][1]}); entry != want {
			t.Errorf("got %v, want %v", entry, want)
		}
	}
}

func TestBadEntries(t *testing.T) {
	m := parse(t, kernels("k()"))
	for want, entries := range map[string][]emit.Entry{
		"error: there is no kernel j for the entry j_launch": {{Kernel: "j", Name: "j"}},
		`error: the entry name "a b" is not a C identifier`:  {{Kernel: "k", Name: "a b"}},
		"error: the entry name a_launch is taken":            {{Kernel: "k", Name: "a"}, {Kernel: "k", Name: "a"}},
	} {
		if _, err := emit.Module(m, emit.Options{Machine: avx2, Entries: entries}); fmt.Sprint(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestHeader(t *testing.T) {
	m := parse(t, kernels(
		"plain(%grid: ptr, %n: i32, %on: i1, %x: f64)",
		"_Z5saxpyjfPKfPf(%n: i32, %a: f32, %x: ptr, %restrict: ptr)",
		"_Z4step6ParamsPK6float44ModePPVi(%params: ptr size=24 align=8, %in: ptr, %mode: i32, %flags: ptr)",
		"_Z3mapIdJlPcEEvPT_DpT0_(%out: ptr, %rest: i64, %0: ptr name=\"rest\")",
		"typed(%x: ptr, %n: i64, %h: ptr)",
	)+`
		signature @_Z5saxpyjfPKfPf {
			"unsigned int"
			"float"
			"const float *" const
			"float *"
		}
		signature @_Z4step6ParamsPK6float44ModePPVi {
			"Params" size=24 ["n" i32 0 1] ["*/" f64 8 2]
			"const float4 *" const size=16 ["x" f32 0 1] ["y" f32 4 1] ["z" f32 8 1] ["w" f32 12 1]
			"Mode" size=4 ["" u32 0 1]
			"volatile int **"
		}
		signature @_Z3mapIdJlPcEEvPT_DpT0_ {
			"double *"
			"long"
			"char *"
		}
		signature @typed {
			"const float *const *" const
			"unsigned long"
			"const volatile __half *" const volatile
		}`)
	header := emit.Header(m, emit.DefaultEntries(m), "KERNELS_H")
	compareWithFile(t, "testdata/header.h", header)
	for _, language := range []string{"-xc", "-xc++"} {
		run(t, header, "clang-19", language, "-Wall", "-Werror", "-pedantic", "-fsyntax-only", "-")
	}
}

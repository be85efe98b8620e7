package emit_test

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpu2cpu/emit"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

var update = flag.Bool("update", false, "rewrite the expected files in testdata")

var (
	avx2     = target.Machine{Arch: target.X86, Level: 3, SLEEF: true}
	machines = []target.Machine{
		{Arch: target.X86, Level: 1}, {Arch: target.X86, Level: 2, SLEEF: true}, avx2,
		{Arch: target.X86, Level: 4, SLEEF: true}, {Arch: target.ARM64},
	}
)

func nameOf(machine target.Machine) string { return fmt.Sprint(machine.Arch, "-", machine.Level) }

func parse(t *testing.T, text string) *parallel.Module {
	t.Helper()
	m, err := parallel.Parse("test.pir", text)
	if err == nil {
		err = parallel.Verify(m)
	}
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t *testing.T, path string, text []byte) {
	t.Helper()
	if err := os.WriteFile(path, text, 0o644); err != nil {
		t.Fatal(err)
	}
}

func lower(t *testing.T, m *parallel.Module, opts emit.Options) []byte {
	t.Helper()
	text, err := emit.Module(m, opts)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func run(t *testing.T, stdin []byte, command ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Stdin = bytes.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s", strings.Join(command, " "), err, output)
	}
	return string(output)
}

// verify runs LLVM's verifier, in the oldest and the newest version that we support.
func verify(t *testing.T, text []byte) {
	t.Helper()
	for _, opt := range []string{"opt-19", "opt-22"} {
		if complaints := run(t, text, opt, "-passes=verify", "-disable-output"); complaints != "" {
			t.Errorf("%s: %s", opt, complaints)
		}
	}
}

func compareWithFile(t *testing.T, path string, got []byte) {
	t.Helper()
	if *update {
		write(t, path, got)
	}
	if read(t, path) != string(got) {
		t.Errorf("%s differs; -update rewrites it. Got:\n%s", path, got)
	}
}

func TestGoldenModules(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.ll")
	inputs, _ := filepath.Glob("testdata/*.pir")
	if len(inputs) == 0 || len(paths) > len(inputs) {
		t.Fatalf("%d inputs for %d expectations", len(inputs), len(paths))
	}
	for _, path := range inputs {
		t.Run(filepath.Base(path), func(t *testing.T) {
			m := parse(t, read(t, path))
			opts := emit.Options{Machine: avx2, ID: "test", Entries: emit.DefaultEntries(m)}
			compareWithFile(t, strings.TrimSuffix(path, ".pir")+".ll", lower(t, m, opts))
			for i, machine := range machines {
				opts.Machine, opts.DebugInfo = machine, i%2 == 0
				text := lower(t, m, opts)
				verify(t, text)
				if !bytes.Equal(text, lower(t, parse(t, read(t, path)), opts)) {
					t.Errorf("%s: a second run gives other bytes", nameOf(machine))
				}
			}
		})
	}
}

func TestErrors(t *testing.T) {
	kernel := func(body string) string {
		return `kernel @_Z1kv() method=fiber at "k.cu" 2:1 { parallel blocks { parallel threads {` + "\n" + body + "\n} } }"
	}
	for text, want := range map[string]string{
		"shared @a size=49150 align=1\nshared @b size=4 align=4\n" + kernel("%a = addr @a : ptr\n%b = addr @b : ptr"): "" +
			"k.cu:2:1: error: kernel k uses 49156 bytes of static shared memory, and the limit is 49152",
		`shared @a size=8 align=2048 at "k.cu" 1:1`: "k.cu:1:1: error: shared memory aligned to more than 1024 bytes is not supported",
		kernel("%k = addr @_Z1kv : ptr at 3:5"):     "k.cu:3:5: error: taking the address of a kernel in device code is not supported",
		"global @m managed size=4 align=4\n" + `global @p size=8 align=8 reloc=[0 @m 0] at "k.cu" 2:1`: "" +
			"k.cu:2:1: error: initialising p with the address of m is not supported: " +
			"that of a kernel, or of a shared or managed variable, is not a constant",
		"kernel @k() method=distribute { parallel blocks { %s = scratch size=4 align=4 offset=-1 : ptr } }": "internal error in emit, on k: a scratchpad allocation has no place",
		"kernel @k() { parallel blocks { parallel threads { } } }":                                          "internal error in emit, on k: the kernel has no method",
		"kernel @k() method=distribute { parallel blocks { parallel threads { } } }": "" +
			"internal error in emit, on k: a thread loop is left in distributed code",
		"kernel @k(%p: ptr) method=omp { parallel blocks {\nstore %p, i32 0\nparallel threads { } } }": "" +
			"internal error in emit, on k: the omp method cannot run store outside the thread loop",
	} {
		if _, err := emit.Module(parse(t, text), emit.Options{Machine: avx2}); fmt.Sprint(err) != want {
			t.Errorf("got  %v\nwant %s", err, want)
		}
	}
}

func TestUsersTextStaysText(t *testing.T) {
	m := parse(t, `global @"memcpy" size=1 align=1
		kernel @"a\"*/ \\\n%0"() method=fiber at "\"\n!.cu" 1:1 { parallel blocks { parallel threads { barrier at 2:2 } } }`)
	entries := emit.DefaultEntries(m)
	verify(t, lower(t, m, emit.Options{Machine: avx2, ID: "\"\\00", DebugInfo: true, Entries: entries}))
	run(t, emit.Header(m, entries, "1 odd/name.h"), "clang-19", "-xc", "-std=c99", "-Wall", "-Werror", "-fsyntax-only", "-")
}

package driver

import (
	"errors"
	"os"
	"regexp"
	"strings"
	"testing"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

func TestWarningsOfBothPassesAreShownOnce(t *testing.T) {
	const (
		common = "In file included from a.cu:1:\nb.h:2:3: warning: unused\n    2 | int x;\nb.h:1:1: note: here\n"
		device = "a.cu:9:1: warning: only on the device\n"
	)
	got := mergeWarnings(common+"1 warning generated when compiling for host.\n", common+device+"2 warnings generated.\n")
	if got != common+device {
		t.Errorf("got\n%s", got)
	}
}

func TestInternalFaultsAreSaved(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	tools, err := Open(t.Output())
	if err != nil {
		t.Fatal(err)
	}
	defer tools.Close()
	b := &Build{Toolchain: tools, Options: Options{Machine: target.Host(), Kernels: KernelOptions{Lanes: 4, Disabled: []string{"a", "b"}}}}
	m, err := parallel.Parse("k.pir", "kernel @k() {\n  parallel blocks {\n    parallel threads {\n    }\n  }\n}\n")
	if err != nil {
		t.Fatal(err)
	}
	_, unfinished := b.Emit(m, "id", nil)

	for _, test := range []struct {
		err            error
		message, saved string
	}{
		{b.Guard("the frontend", "k.cu", func() error { panic("oops") }), `in the frontend, on k.cu: oops\n.*repeats it, and the stack is in (\S+)$`, "driver_test.go"},
		{b.Guard("cpuify", "k.cu", func() error { return &diag.Internal{Stage: "wrap", Kernel: "k", Input: "text"} }),
			`in wrap, on k: \n.*gpu2cpu opt (\S+) --passes=wrap --target.* --lanes=4 --disable=a,b$`, "text"},
		{unfinished, `in emit, on k: .*\n.*gpu2cpu opt (\S+) --emit-llvm`, "kernel @k"},
		{b.Assemble(t.Context(), []byte("nonsense"), os.DevNull), `(?s)in LLVM.*clang -c (\S+) .*-O2`, "nonsense"},
	} {
		match := regexp.MustCompile(test.message).FindStringSubmatch(Describe(test.err))
		if _, internal := errors.AsType[*diag.Internal](test.err); !internal || match == nil {
			t.Errorf("got %v, want %s", test.err, test.message)
			continue
		}
		if saved, _ := os.ReadFile(match[1]); !strings.Contains(string(saved), test.saved) {
			t.Errorf("%s holds %q", match[1], saved)
		}
	}
}

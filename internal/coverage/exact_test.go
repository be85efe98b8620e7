package coverage_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gpu2cpu/driver"
	"gpu2cpu/internal/coverage"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

const known = "testdata/known.cu"

func TestCountsAreExact(t *testing.T) {
	other := target.ARM64
	if target.Host().Arch == other {
		other = target.X86
	}
	plain := run(t, build(t, "", driver.KernelOptions{}), "1", "")
	for _, c := range []struct {
		name, clang, triple string
		kernels             driver.KernelOptions
	}{
		{name: "distribute", kernels: driver.KernelOptions{Method: parallel.Distribute}},
		{name: "fiber", kernels: driver.KernelOptions{Method: parallel.Fiber}},
		{name: "omp", kernels: driver.KernelOptions{Method: parallel.OMP}},
		{name: "sanitize", kernels: driver.KernelOptions{Sanitize: true}},
		{name: "debug", kernels: driver.KernelOptions{Debug: true}},
		{name: "clang-19", clang: "clang-19"},
		{name: "clang-22", clang: "clang-22"},
		{name: "emulated", triple: target.Machine{Arch: other}.Triple()},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.clang != "" {
				t.Setenv("GPU2CPU_CLANG", c.clang)
			}
			c.kernels.Coverage = coverage.DefaultName
			program := build(t, c.triple, c.kernels)
			for _, workers := range []string{"1", "4"} {
				path := filepath.Join(t.TempDir(), "known.info")
				if output := run(t, program, workers, path); output != plain {
					t.Errorf("counting changes the results:\n%s", output)
				}
				checkCounts(t, path)
			}
		})
	}
}

func build(t *testing.T, triple string, kernels driver.KernelOptions) []string {
	t.Helper()
	tools, err := driver.Open(nil)
	check(t, err)
	t.Cleanup(tools.Close)
	options := driver.Options{Kernels: kernels}
	check(t, options.SetTarget(triple, ""))
	b, err := tools.NewBuild(options)
	check(t, err)
	program, err := b.Program(t.Context(), known)
	check(t, err)
	t.Cleanup(program.Release)
	line, err := b.Machine.CommandLine(program.Path)
	check(t, err)
	return line
}

func run(t *testing.T, line []string, workers, tracefile string) string {
	t.Helper()
	command := exec.Command(line[0], line[1:]...)
	command.Env = append(os.Environ(), "GPU2CPU_THREADS="+workers, coverage.Variable+"="+tracefile)
	command.Stderr = t.Output()
	output, err := command.Output()
	check(t, err)
	return string(output)
}

var annotation = regexp.MustCompile(`/[/*] (\d+(: [\d ]*\d)?)( \*/.*)?$`)

func checkCounts(t *testing.T, path string) {
	t.Helper()
	trace, err := coverage.Read(path)
	check(t, err)
	if len(trace.Files) != 2 {
		t.Errorf("the files are %v", slices.Sorted(maps.Keys(trace.Files)))
	}
	for source, f := range trace.Files {
		text, err := os.ReadFile(source)
		check(t, err)
		for i, line := range strings.Split(string(text), "\n") {
			want := ""
			if match := annotation.FindStringSubmatch(line); match != nil {
				want = match[1]
			}
			if got := countsOn(f, i+1); got != want {
				t.Errorf("%s:%d: the counts are %q, want %q", filepath.Base(source), i+1, got, want)
			}
		}
	}
	entered := map[string]int64{}
	for f, n := range trace.Files[coverage.Canonical(known)].Functions {
		entered[f.Symbol] = n
	}
	for symbol, want := range map[string]int64{"_Z6reduceIiEvPi": 128, "_Z6reduceIfEvPi": 64, "_Z5depthi": 300, "_Z14never_launchedPi": 0} {
		if got, found := entered[symbol]; !found || got != want {
			t.Errorf("%s was not entered %d times: %v", symbol, want, entered)
		}
	}

	// The runtime and this package add up hits apart.
	written, err := os.ReadFile(path)
	check(t, err)
	afterHeading := func(text []byte) string { return strings.SplitN(string(text), "\n", 3)[2] }
	if afterHeading(written) != afterHeading(trace.Bytes()) {
		t.Errorf("the runtime wrote\n%s\nwhich reads as\n%s", written, trace.Bytes())
	}
}

func countsOn(f *coverage.File, line int) (text string) {
	if n, counted := f.Lines[line]; counted {
		text = fmt.Sprint(n, ":")
	}
	for _, b := range slices.SortedFunc(maps.Keys(f.Branches), func(a, b coverage.Branch) int { return cmp.Or(a.Column-b.Column, a.Arm-b.Arm) }) {
		if b.Line == line {
			text += fmt.Sprint(" ", f.Branches[b])
		}
	}
	return strings.TrimSuffix(text, ":")
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

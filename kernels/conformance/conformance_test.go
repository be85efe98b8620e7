// Package conformance_test builds and runs the self-checking programs in the folders beside it.
package conformance_test

import (
	"context"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

var (
	full   = flag.Bool("full", false, "run every program in every configuration")
	rotate = flag.Int("rotate", 0, "give each program the configuration that is this many further on")
)

type configuration struct {
	name        string
	clang       string
	triple, cpu string
	method      parallel.Method
	workers     []string
	sanitize    bool
}

// Every program runs in the first configuration. The others take turns from one program to the next.
func configurations() []configuration {
	all := []configuration{
		{name: "auto", clang: "clang-19", workers: []string{"1", "8"}},
		{name: "fiber", clang: "clang-19", method: parallel.Fiber},
		{name: "omp", clang: "clang-19", method: parallel.OMP},
		{name: "sanitize", clang: "clang-19", sanitize: true},
		{name: "clang-22", clang: "clang-22"},
		{name: "x86-64-v2", clang: "clang-19", triple: "x86_64", cpu: "x86-64-v2"},
		{name: "aarch64", clang: "clang-19", triple: "aarch64"},
	}
	if host := target.Host(); host.Level > 3 || host.Arch != target.X86 {
		all = append(all, configuration{name: "x86-64-v3", clang: "clang-19", triple: "x86_64", cpu: "x86-64-v3"})
	}
	return all
}

func TestConformance(t *testing.T) {
	sources, err := filepath.Glob("*/*.cu")
	if err != nil || len(sources) == 0 {
		t.Fatalf("found no programs: %v", err)
	}
	all := configurations()
	for i, c := range all {
		build := c.open(t)
		for position, source := range sources {
			if *full || i == 0 || i == 1+(position+*rotate)%(len(all)-1) {
				t.Run(c.name+"/"+strings.TrimSuffix(source, ".cu"), func(t *testing.T) {
					t.Parallel()
					c.check(t, *build, source)
				})
			}
		}
	}
}

func TestMain(m *testing.M) {
	if err := os.Setenv("GPU2CPU_VERIFY", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

func (c configuration) open(t *testing.T) *driver.Build {
	tools, err := driver.Open(t.Output())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tools.Close)
	if tools.Clang, err = clang.Open(c.clang); err != nil {
		t.Fatal(err)
	}
	build := &driver.Build{Toolchain: tools}
	build.Kernels.Method, build.Kernels.Sanitize, build.Host.Optimise = c.method, c.sanitize, "1"
	if build.Machine, err = target.Select(c.triple, c.cpu); err != nil {
		t.Fatal(err)
	}
	return build
}

func (c configuration) check(t *testing.T, build driver.Build, source string) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	// Opening the source here tells go test that its cached result depends on it.
	if err := driver.CheckSource(source); err != nil {
		t.Fatal(err)
	}
	build.Log = t.Output()
	program := filepath.Join(t.TempDir(), "program")
	if err := build.Link(ctx, driver.Link{Output: program, Inputs: []string{source}}); err != nil {
		t.Fatal(driver.Describe(err))
	}
	line, err := build.Machine.CommandLine(program)
	if err != nil {
		t.Fatal(err)
	}
	if c.workers == nil {
		c.workers = []string{"3"}
	}
	for _, workers := range c.workers {
		var stderr strings.Builder
		cmd := exec.CommandContext(ctx, line[0], line[1:]...)
		cmd.Env, cmd.Stderr = append(os.Environ(), "GPU2CPU_THREADS="+workers), &stderr
		if stdout, err := cmd.Output(); err != nil || !strings.HasSuffix("\n"+string(stdout), "\nPASS\n") {
			t.Fatalf("with %s workers: %v\n%s%s", workers, err, stdout, stderr.String())
		}
	}
}

// Package conformance_test builds and runs the self-checking programs in the folders beside it.
//
// A program passes if the last line that it prints is PASS. It may have these comments, each on a line of its own:
//
//	// flags: -arch=sm_89 -ftz=true    nvcc's flags, for every configuration
//	// always: clang-22 fiber          configurations that it runs in whether or not it is their turn
//	// never: sanitize                 configurations that it is not meant for
package conformance_test

import (
	"context"
	"flag"
	"hash/crc32"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/spf13/pflag"

	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/driver/nvcc"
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

// Every program runs in the first configuration, and in one of the others that its name picks.
var configurations = []configuration{
	{name: "auto", clang: "clang-19", workers: []string{"1", "8"}},
	{name: "fiber", clang: "clang-19", method: parallel.Fiber},
	{name: "omp", clang: "clang-19", method: parallel.OMP},
	{name: "sanitize", clang: "clang-19", sanitize: true},
	{name: "clang-22", clang: "clang-22"},
	{name: "x86-64-v2", clang: "clang-19", triple: "x86_64", cpu: "x86-64-v2"},
	{name: "x86-64-v3", clang: "clang-19", triple: "x86_64", cpu: "x86-64-v3"},
	{name: "x86-64-v3-clang-22", clang: "clang-22", triple: "x86_64", cpu: "x86-64-v3"},
	{name: "aarch64", clang: "clang-19", triple: "aarch64"},
}

type program struct {
	source  string
	options driver.Options
	runsIn  []string
	never   []string
}

func readProgram(t *testing.T, source string) program {
	text, err := os.ReadFile(source)
	if err != nil {
		t.Fatal(err)
	}
	command, err := nvcc.Parse(append(directive(text, "flags"), "-O1", source), &pflag.FlagSet{})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	always, never := directive(text, "always"), directive(text, "never")
	for _, name := range slices.Concat(always, never) {
		if !slices.ContainsFunc(configurations, func(c configuration) bool { return c.name == name }) {
			t.Fatalf("%s: there is no configuration %s", source, name)
		}
	}
	others := configurations[1:]
	turn := (int(crc32.ChecksumIEEE([]byte(source))) + *rotate) % len(others)
	return program{source, command.Options, append(always, configurations[0].name, others[turn].name), never}
}

// directive returns the words of the lines that start with "// name:".
func directive(text []byte, name string) []string {
	var words []string
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, "// "+name+":"); ok {
			words = append(words, strings.Fields(rest)...)
		}
	}
	return words
}

func TestConformance(t *testing.T) {
	sources, err := filepath.Glob("*/*.cu")
	if err != nil || len(sources) == 0 {
		t.Fatalf("found no programs: %v", err)
	}
	var programs []program
	for _, source := range sources {
		programs = append(programs, readProgram(t, source))
	}
	for _, c := range configurations {
		tools := c.open(t)
		for _, p := range programs {
			if (*full || slices.Contains(p.runsIn, c.name)) && !slices.Contains(p.never, c.name) {
				t.Run(c.name+"/"+strings.TrimSuffix(p.source, ".cu"), func(t *testing.T) {
					t.Parallel()
					c.check(t, tools, p)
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

func (c configuration) open(t *testing.T) *driver.Toolchain {
	tools, err := driver.Open(t.Output())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(tools.Close)
	if tools.Clang, err = clang.Open(c.clang); err != nil {
		t.Fatal(err)
	}
	return tools
}

func (c configuration) check(t *testing.T, tools *driver.Toolchain, p program) {
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	defer cancel()
	build := &driver.Build{Toolchain: tools, Options: p.options, Log: t.Output()}
	build.Kernels.Method, build.Kernels.Sanitize = c.method, c.sanitize
	var err error
	if build.Machine, err = target.Select(c.triple, c.cpu); err != nil {
		t.Fatal(err)
	}
	executable := filepath.Join(t.TempDir(), "program")
	if err := build.Link(ctx, driver.Link{Output: executable, Inputs: []string{p.source}}); err != nil {
		t.Fatal(driver.Describe(err))
	}
	line, err := build.Machine.CommandLine(executable)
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

package validate

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

// Debug runs the one case that the options select. It returns a command that runs it again, and gdb's arguments for
// going as far as the thread that is most likely at fault. They are for a gdb that takes this process's place.
func Debug(ctx context.Context, paths []string, o Options) (opening, command []string, err error) {
	const patience = 10 * time.Second // the case may be one that hangs
	o.Timeout, o.Coverage, o.MinCoverage = cmp.Or(o.Timeout, patience), false, 0
	_, running, err := o.find(ctx, paths)
	if err != nil {
		return nil, nil, err
	}
	s, c, err := onlyCase(running)
	if err != nil {
		return nil, nil, err
	}
	v := o.variants()[0]
	if len(o.variants()) > 1 || v.machine.Arch != target.Host().Arch {
		return nil, nil, fmt.Errorf("--gdb takes one method, and a CPU of this machine's kind")
	}
	b := newSuiteRun(&o, s, &recorder{}, nil).builderOf(c)
	result := b.runCase(ctx, c)[0]
	if o.Progress != nil {
		o.Progress(result)
	}
	v.debug, v.method = true, cmp.Or(v.method, parallel.Fiber)
	if c.IsProgram() {
		program, err := b.program(ctx, v)
		sources, _ := os.Getwd()
		return []string{"--directory", sources, "--cd", filepath.Dir(s.path)}, append([]string{program.Path}, c.CommandLine...), err
	}
	bound, err := b.bind(ctx, c)
	if err != nil {
		return nil, nil, err
	}
	harness, err := b.harness(ctx, v)
	if err != nil {
		return nil, nil, err
	}
	if os.Getenv("GPU2CPU_THREADS") == "" { // or another block is the first to reach the user's next breakpoint
		opening = []string{"-ex", "set environment GPU2CPU_THREADS=1"}
	}
	for _, line := range openingCommands(&result, bound, v.method) {
		opening = append(opening, "-ex", line)
	}
	command, err = harness.CommandLine(&bound.job)
	return opening, command, err
}

func onlyCase(running []*suite) (*suite, *casefile.Case, error) {
	const shown = 8
	var names []string
	for _, s := range running {
		if s.err != nil {
			return nil, nil, s.err
		}
		for _, c := range s.cases {
			names = append(names, s.path+":"+c.Name)
		}
	}
	if len(names) != 1 {
		return nil, nil, fmt.Errorf("--gdb takes one case, and there are %d; choose with --filter\n%s",
			len(names), strings.Join(names[:min(len(names), shown)], "\n"))
	}
	return running[0], running[0].cases[0], nil
}

// openingCommands stop at the line of a finding, or else at the start of the thread that writes the first wrong value,
// or else at the start of the first kernel.
func openingCommands(r *Result, c *binding, method parallel.Method) []string {
	stopAt := func(pos parallel.Pos) string { return fmt.Sprintf("tbreak -source %q -line %d", pos.File, pos.Line) }
	if len(r.Findings) > 0 && r.Findings[0].Pos.Line > 0 {
		return []string{stopAt(r.Findings[0].Pos), "run"}
	}
	w := r.firstWriter()
	if w == nil {
		return []string{stopAt(launch.Find(c.module, c.job.Launches[0].Kernel).Pos), "run"}
	}
	var tests []string
	for axis, name := range "xyz" {
		if tests = append(tests, fmt.Sprintf("blockIdx.%c == %d", name, w.Block[axis])); method != parallel.Distribute {
			tests = append(tests, fmt.Sprintf("threadIdx.%c == %d", name, w.Thread[axis]))
		}
	}
	stop := stopAt(w.entry) + " if " + strings.Join(tests, " && ")
	if w.Launch == 1 {
		return []string{stop, "run"}
	}
	return []string{"tbreak " + launch.LaunchFunction, fmt.Sprint("ignore $bpnum ", w.Launch-1), "run", stop, "continue"}
}

// Package difftest checks the compiler against random kernels whose results are known.
//
// It interprets each kernel as imported and after every pass, or compiles it to machine code and runs that. A failure
// is shrunk and saved as a pair of files, which the tests replay once they are copied to testdata.
package difftest

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/random"
)

// Trial is a kernel and a way to run it.
type Trial struct {
	*random.Case
	Config Config
}

// Failure says where a trial went wrong.
type Failure struct {
	Stage string // import, the first bad pass, or what follows the passes
	Cause string
	// Before and After are the IR on each side of the stage, where there is any.
	Before, After string
}

// The stages that are not passes.
const (
	importStage   = "import"
	pipelineStage = "the whole pipeline"
	codegenStage  = "code generation"
	nativeStage   = "native code"
)

// Tester runs trials.
type Tester struct {
	Tools *driver.Toolchain
	// Sabotage, if set, may change a function after each pass, to show that the tester notices.
	Sabotage func(pass string, f *parallel.Func)
	// Fallbacks, if set, counts by reason the kernels that the distribute method would not take.
	Fallbacks map[string]int

	terse bool // whether failures may come without their IR
}

// Run returns the failure of each trial, or nil where it passed. Native trials that are run together must have one
// configuration.
func (t *Tester) Run(ctx context.Context, trials []Trial) ([]*Failure, error) {
	m, err := t.importAll(ctx, trials)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return blame(trials, &Failure{Stage: importStage, Cause: err.Error()}, func(part []Trial) ([]*Failure, error) {
			return t.Run(ctx, part)
		})
	}
	if trials[0].Config.Native {
		return t.runNative(ctx, m, trials)
	}
	failures := make([]*Failure, len(trials))
	for i, trial := range trials {
		failures[i] = t.interpret(extract(m, trial.Name), trial)
	}
	return failures, nil
}

// blame finds, by halves, which of the trials cause a failure that they had together.
func blame(trials []Trial, failure *Failure, run func([]Trial) ([]*Failure, error)) ([]*Failure, error) {
	if len(trials) == 1 {
		return []*Failure{failure}, nil
	}
	first, firstErr := run(trials[:len(trials)/2])
	second, secondErr := run(trials[len(trials)/2:])
	failures := append(first, second...)
	if !slices.ContainsFunc(failures, func(f *Failure) bool { return f != nil }) && len(failures) > 0 {
		failures[0] = failure
	}
	return failures, errors.Join(firstErr, secondErr)
}

func (t *Tester) importAll(ctx context.Context, trials []Trial) (*parallel.Module, error) {
	var source strings.Builder
	source.WriteString(random.Prelude)
	if trials[0].Config.Native {
		// The harness makes no cooperative launch. These kernels have one block, so a block's barrier does as well.
		source.WriteString("#define __gpu2cpu_rt_grid_sync __syncthreads\n")
	}
	for _, trial := range trials {
		source.WriteString(trial.Source)
	}
	dir, err := os.MkdirTemp("", "gpu2cpu-random-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "random.cu")
	if err := os.WriteFile(path, []byte(source.String()), 0o666); err != nil {
		return nil, err
	}
	options := driver.Options{Machine: target.Host(), Language: []string{"-w"}}
	imported, err := (&driver.Build{Toolchain: t.Tools, Options: options}).Import(ctx, path)
	if err != nil {
		return nil, err
	}
	return imported.Module, nil
}

// extract returns a copy of the named kernels, with the device functions and the variables that they use.
func extract(m *parallel.Module, kernels ...string) *parallel.Module {
	used := map[string]bool{}
	var use func(*parallel.Func)
	use = func(f *parallel.Func) {
		used[f.Name] = true
		for op := range f.Body.Walk() {
			if op.Code == parallel.OpCall && !used[op.Symbol] {
				use(m.Func(op.Symbol))
			}
			used[op.Symbol] = true
		}
	}
	for _, f := range m.Funcs {
		if f.Kernel != nil && slices.Contains(kernels, f.Kernel.Symbol) {
			use(f)
		}
	}
	part := &parallel.Module{Globals: slices.DeleteFunc(slices.Clone(m.Globals), func(g *parallel.Global) bool { return !used[g.Name] })}
	for _, f := range m.Funcs {
		if used[f.Name] {
			part.Funcs = append(part.Funcs, f.Clone())
		}
	}
	return part
}

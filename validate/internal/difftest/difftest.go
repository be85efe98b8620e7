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

	"gpu2cpu/driver"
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
	buildStage    = "the build"
	nativeStage   = "native code"
)

// Tester runs trials.
type Tester struct {
	Tools *driver.Toolchain
	// Sabotage, if set, may change a function after each pass, to show that the tester notices.
	Sabotage func(pass string, f *parallel.Func)
	// Fallbacks, if set, counts by reason the kernels that the distribute method would not take.
	Fallbacks map[string]int
	// OnlyUsedVersions saves time by making no machine code for the versions of a kernel that its launch will not take.
	OnlyUsedVersions bool

	terse bool // whether failures may come without their IR
}

// Run returns the failure of each trial, or nil where it passed. It compiles together those that it can.
func (t *Tester) Run(ctx context.Context, trials []Trial) ([]*Failure, error) {
	failures, done := make([]*Failure, len(trials)), map[Config]bool{}
	for _, first := range trials {
		program := first.Config.program()
		if done[program] {
			continue
		}
		done[program] = true
		run := t.runInterpreted
		if program.Native {
			run = t.runNative
		}
		results, err := run(ctx, slices.DeleteFunc(slices.Clone(trials), func(trial Trial) bool { return trial.Config.program() != program }))
		if err != nil {
			return nil, err
		}
		for i, trial := range trials {
			if trial.Config.program() == program {
				failures[i], results = results[0], results[1:]
			}
		}
	}
	return failures, nil
}

func (t *Tester) runInterpreted(ctx context.Context, trials []Trial) ([]*Failure, error) {
	m, err := t.importAll(ctx, trials)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		return blame(trials, &Failure{Stage: importStage, Cause: err.Error()}, func(part []Trial) ([]*Failure, error) {
			return t.runInterpreted(ctx, part)
		})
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
	dir, err := os.MkdirTemp("", "gpu2cpu-random-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "random.cu")
	if err := os.WriteFile(path, []byte(deviceSource(trials)), 0o666); err != nil {
		return nil, err
	}
	options := driver.Options{Machine: target.Host(), Language: []string{"-w"}}
	imported, err := (&driver.Build{Toolchain: t.Tools, Options: options}).Import(ctx, path)
	if err != nil {
		return nil, err
	}
	return imported.Module, nil
}

// extract returns a copy of a kernel, with the device functions and the variables that it uses.
func extract(m *parallel.Module, kernel string) *parallel.Module {
	used := map[string]bool{}
	var use func(symbol string)
	use = func(symbol string) {
		if used[symbol] {
			return
		}
		used[symbol] = true
		if g := m.Global(symbol); g != nil {
			for _, r := range g.Relocs {
				use(r.Symbol)
			}
		} else if f := m.Func(symbol); f != nil {
			for op := range f.Body.Walk() {
				use(op.Symbol)
			}
		}
	}
	use(kernel)
	part := &parallel.Module{Globals: slices.DeleteFunc(slices.Clone(m.Globals), func(g *parallel.Global) bool { return !used[g.Name] })}
	for _, f := range m.Funcs {
		if used[f.Name] {
			part.Funcs = append(part.Funcs, f.Clone())
		}
	}
	return part
}

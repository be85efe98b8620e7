// Package difftest checks the compiler against random kernels whose results are known.
//
// It interprets each kernel as imported and after every pass, or compiles it to machine code and runs that. A failure
// is shrunk and saved as a pair of files, which the tests replay once they are copied to testdata.
package difftest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/cpuify"
	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
	"gpu2cpu/validate/internal/random"
)

// Config is one way to compile and run a kernel.
type Config struct {
	Method  parallel.Method // empty for auto
	Machine target.Machine
	Lanes   int
	Shapes  Shapes
	Without string // an optimisation to leave out, or empty
	Order   interp.Order
	Native  bool // whether to run machine code and not the interpreter
}

// Shapes says what the compiler is told about the block's shape.
type Shapes string

// What the compiler may be told.
const (
	NoShape     Shapes = "none"
	OnlyShape   Shapes = "only"   // the one that is used, and that there is no other
	LikelyShape Shapes = "likely" // the one that is used, among others
	OtherShape  Shapes = "other"  // one that is not used, among others
)

func (c Config) String() string {
	method := string(c.Method)
	if method == "" {
		method = "auto"
	}
	runner := "interpreted " + string(c.Order)
	if c.Native {
		runner = "native"
	}
	if c.Without != "" {
		runner = "without " + c.Without + ", " + runner
	}
	return fmt.Sprintf("method=%s cpu=%s lanes=%d shapes=%s, %s", method, c.Machine.CPU(), c.Lanes, c.Shapes, runner)
}

func oneOf[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// ConfigFor returns the configuration that a seed stands for.
func ConfigFor(seed uint64, native bool) Config {
	r := rand.New(rand.NewPCG(seed, 2))
	c := Config{
		Method:  oneOf(r, "", "", "", "", "", "", "", parallel.Distribute, parallel.Distribute, parallel.Distribute),
		Machine: target.Machine{Arch: target.X86, Level: oneOf(r, 2, 3, 3, 4, 4)},
		Lanes:   oneOf(r, 0, 0, 4, 8, 16),
		Shapes:  oneOf(r, NoShape, NoShape, OnlyShape, OnlyShape, LikelyShape, OtherShape),
		Order:   oneOf(r, interp.Forward, interp.Backward, interp.Random),
		Native:  native,
	}
	switch r.IntN(16) {
	case 0:
		c.Method = parallel.Fiber
	case 1:
		c.Method = parallel.OMP
	case 2, 3:
		c.Machine = target.Machine{Arch: target.ARM64}
	case 4, 5, 6:
		c.Without = oneOf(r, cpuify.Optimisations()...).Name
	}
	if host := target.Host(); native && !c.Machine.Cross() {
		c.Machine.Level = min(c.Machine.Level, host.Level)
	} else if native && c.Machine.Arch == target.X86 {
		c.Machine = host
	}
	return c
}

func (c Config) launches(kernel *random.Case) parallel.Launches {
	switch c.Shapes {
	case OnlyShape, LikelyShape:
		return parallel.Launches{Shapes: [][3]int{kernel.Block}, Others: c.Shapes == LikelyShape}
	case OtherShape:
		return parallel.Launches{Shapes: [][3]int{{kernel.Block[0], kernel.Block[1] + 1, kernel.Block[2]}}, Others: true}
	}
	return parallel.Launches{}
}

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

// extract returns a copy of the named kernels, with the device functions and the variables that they may need.
func extract(m *parallel.Module, kernels ...string) *parallel.Module {
	part, used := &parallel.Module{}, map[string]bool{}
	for _, f := range m.Funcs {
		if f.Kernel == nil || slices.Contains(kernels, f.Kernel.Symbol) {
			part.Funcs = append(part.Funcs, f.Clone())
			for op := range f.Body.Walk() {
				used[op.Symbol] = true
			}
		}
	}
	for _, g := range m.Globals {
		if used[g.Name] || g.Space != parallel.SharedSpace {
			part.Globals = append(part.Globals, g)
		}
	}
	return part
}

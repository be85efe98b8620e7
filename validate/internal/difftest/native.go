package difftest

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gpu2cpu/internal/driver"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/launch"
)

// nativeLimit leaves room for an OpenMP team under emulation on a busy machine.
const nativeLimit = 30 * time.Second

// runNative builds one program for the trials and runs each in a process of its own.
func (t *Tester) runNative(ctx context.Context, imported *parallel.Module, trials []Trial) ([]*Failure, error) {
	dir, err := os.MkdirTemp("", "gpu2cpu-random-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)

	config := trials[0].Config
	var names []string
	launches := map[string]parallel.Launches{}
	for _, trial := range trials {
		names, launches[trial.Name] = append(names, trial.Name), config.launches(trial.Case)
	}
	b := &driver.Build{Toolchain: t.Tools, Remark: t.countFallback, Options: driver.Options{
		Machine: config.Machine,
		Kernels: driver.KernelOptions{Method: config.Method, Lanes: config.Lanes, Disabled: strings.Fields(config.Without)},
	}}
	m, program := extract(imported, names...), launch.Program{Path: filepath.Join(dir, "random"), Machine: config.Machine}
	separately := func(part []Trial) ([]*Failure, error) { return t.runNative(ctx, imported, part) }
	if err := b.Cpuify(m, launches); mayRefuse(config, err) {
		trials = slices.Clone(trials)
		for i := range trials {
			trials[i].Config.Method = ""
		}
		return separately(trials)
	} else if err != nil {
		return blame(trials, pipelineFailure(err, ""), separately)
	}
	if err := launch.Build(ctx, b, m, program.Path); ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return blame(trials, &Failure{Stage: codegenStage, Cause: err.Error(), Before: m.String()}, separately)
	}

	failures := make([]*Failure, len(trials))
	for i, trial := range trials {
		job := jobFor(trial.Case)
		results, err := program.Run(ctx, job, nativeLimit)
		if err == nil {
			err = compare(trial.Case, job, results)
		}
		if err == nil {
			continue
		}
		// The interpreter can say whether a pass is to blame, and which.
		if failures[i] = t.interpret(extract(imported, trial.Name), trial); failures[i] == nil {
			failures[i] = &Failure{Stage: nativeStage, Cause: err.Error(), Before: extract(m, trial.Name).String()}
		}
	}
	return failures, ctx.Err()
}

package difftest

import (
	"context"
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"gpu2cpu/driver"
	"gpu2cpu/validate/internal/launch"
)

// A kernel takes milliseconds. One that takes longer than these limits is taken to hang.
const (
	nativeLimit   = 10 * time.Second
	emulatedLimit = 60 * time.Second // leaves room for an OpenMP team on a busy machine
)

// runNative builds one CUDA program for the trials, as `gpu2cpu cc` does, and runs each in a process of its own.
func (t *Tester) runNative(ctx context.Context, trials []Trial) ([]*Failure, error) {
	dir, err := os.MkdirTemp("", "gpu2cpu-random-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	config, source := trials[0].Config, filepath.Join(dir, "random.cu")
	if err := os.WriteFile(source, []byte(programSource(trials)), 0o666); err != nil {
		return nil, err
	}
	b := &driver.Build{Toolchain: t.Tools, Remark: t.countFallback, Options: driver.Options{
		Machine: config.Machine, FastMath: config.FastMath, Language: []string{"-w"},
		Kernels: driver.KernelOptions{Method: config.Method, Lanes: config.Lanes, Disabled: strings.Fields(config.Without)},
	}}
	if t.OnlyUsedVersions {
		b.AfterPass = emptyUnusedVersions(trials)
	}
	program := launch.Program{Path: filepath.Join(dir, "random"), Machine: config.Machine}
	switch err := b.Link(ctx, driver.Link{Output: program.Path, Inputs: []string{source}}); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case mayRefuse(config, err):
		trials = slices.Clone(trials)
		for i := range trials {
			trials[i].Config.Method = ""
		}
		return t.runNative(ctx, trials)
	case err != nil:
		return blame(trials, buildFailure(err), func(part []Trial) ([]*Failure, error) { return t.runNative(ctx, part) })
	}
	failures := make([]*Failure, len(trials))
	for i, trial := range trials {
		if err := execute(ctx, program, i, trial); err != nil {
			failures[i] = &Failure{Stage: nativeStage, Cause: err.Error()}
		}
	}
	return failures, ctx.Err()
}

// execute runs one kernel of a program, as host.cuh describes, and checks its results.
func execute(ctx context.Context, program launch.Program, number int, trial Trial) error {
	var input []byte
	contents := initialContents(trial.Case)
	for _, data := range contents {
		input = append(binary.LittleEndian.AppendUint64(input, uint64(len(data))), data...)
	}
	limit, path := nativeLimit, program.Path+".result"
	if program.Machine.Cross() {
		limit = emulatedLimit
	}
	outcome := program.Execute(ctx, limit, "", input, strconv.Itoa(number), strconv.Itoa(max(trial.Config.Workers, 1)), path)
	if outcome.Err != nil {
		return outcome.Explain()
	}
	result, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	for _, data := range contents {
		result = result[copy(data, result):]
	}
	return compare(trial.Case, contents)
}

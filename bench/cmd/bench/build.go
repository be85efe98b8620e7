package main

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/sourcegraph/conc/iter"
)

// runner builds and times programs.
type runner struct {
	*options
	built map[string]error // by binary
}

func (r *runner) binary(t *trial) string {
	name := t.program.Name + "-" + string(t.contender.variant)
	if t.contender.disabled != "" {
		name += "-no-" + t.contender.disabled
	}
	return filepath.Join(r.buildDir, name)
}

// buildAll makes each binary that the trials need, once.
func (r *runner) buildAll(ctx context.Context, all trials) {
	var needed trials
	for _, t := range all {
		if _, known := r.built[r.binary(t)]; !known {
			r.built[r.binary(t)], needed = nil, append(needed, t)
		}
	}
	notef("building %d programs", len(needed))
	for i, err := range iter.Map(needed, func(t **trial) error { return r.build(ctx, *t) }) {
		r.built[r.binary(needed[i])] = err
	}
}

// build reuses a peer's binary from an earlier run. gpu2cpu's programs are always rebuilt.
func (r *runner) build(ctx context.Context, t *trial) error {
	command, binary := r.compileCommand(t), r.binary(t)
	digest, err := r.digest(command, t.program.Path)
	if err != nil {
		return err
	}
	if stamp, _ := os.ReadFile(binary + ".stamp"); t.contender.variant != cuda && bytes.Equal(stamp, digest) && installed(binary) {
		return nil
	}
	_ = os.Remove(binary)
	if _, err := r.execute(ctx, nil, append(command, "-o", binary)); err != nil {
		return fmt.Errorf("build: %w", err)
	}
	return os.WriteFile(binary+".stamp", digest, 0o666)
}

func (r *runner) compileCommand(t *trial) []string {
	source, include := t.program.Path, "-I"+r.harness()
	peer := []string{r.cxx, "-x", "c++", "-std=c++17", "-O3", "-march=" + cmp.Or(r.cpu, "native"), include, source}
	switch t.contender.variant {
	case openCL:
		// A shared system libstdc++ would shadow the newer one that conda's runtimes need.
		return append(peer, "-DBENCH_OPENCL", "-static-libstdc++", "-static-libgcc", "-lOpenCL")
	case openMP:
		// Like CUDA and OpenCL, this build fuses multiply-adds, never sets errno and has a vector libm.
		if runtime.GOARCH == "amd64" {
			peer = append(peer, "-fveclib=libmvec")
		}
		return append(peer, "-DBENCH_OPENMP", "-fopenmp", "-ffp-contract=fast", "-fno-math-errno")
	}
	command := []string{r.gpu2cpu, "cc", "-O3", include, source}
	if r.cpu != "" {
		command = append(command, "--cpu="+r.cpu)
	}
	if t.contender.disabled != "" {
		command = append(command, "--disable="+t.contender.disabled)
	}
	return command
}

func (r *runner) digest(command []string, source string) ([]byte, error) {
	hash := sha256.New()
	fmt.Fprintf(hash, "%q", command)
	headers, _ := filepath.Glob(filepath.Join(r.harness(), "*.h"))
	for _, path := range append(headers, source) {
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		fmt.Fprintf(hash, "%q", text)
	}
	return fmt.Appendf(nil, "%x", hash.Sum(nil)), nil
}

// execute returns a command's standard output.
func (r *runner) execute(ctx context.Context, env, command []string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Duration(r.timeout)*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, command[0], command[1:]...)
	cmd.Env, cmd.WaitDelay = append(os.Environ(), env...), time.Second
	output, err := cmd.Output()
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return nil, fmt.Errorf("timed out after %d s", r.timeout)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		const shown = 2000
		return nil, fmt.Errorf("%w: %s", err, strings.TrimSpace(string(exit.Stderr[max(len(exit.Stderr)-shown, 0):])))
	}
	return output, err
}

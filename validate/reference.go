package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gpu2cpu/internal/outfile"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
	"gpu2cpu/validate/internal/launch"
)

// findReferences decides what each buffer must hold after the launch: what is stored, or else what it held if it is
// const, or else what the interpreter leaves in it.
func (o *Options) findReferences(ctx context.Context, b *builder, m *parallel.Module, c *binding) error {
	interpreted := sync.OnceValues(func() ([][]byte, error) { return o.interpret(ctx, m, c) })
	// The reference of a case that is expected to fail is the one thing about it that is known to be right.
	if o.Update && (c.XFail == "" || o.NVCC != "") {
		source := interpreted
		if o.NVCC != "" {
			source = func() ([][]byte, error) { return o.runOnGPU(ctx, b, c) }
		}
		if err := c.record(source); err != nil {
			return err
		}
	}
	for _, buffer := range c.buffers {
		var err error
		if buffer.want, err = buffer.Reference(buffer.initial); err != nil {
			return invalidCase{err}
		}
		buffer.source = cmp.Or(buffer.Expect, "expect")
	}
	for i, buffer := range c.buffers {
		switch {
		case buffer.want != nil || buffer.Ignore:
		case !buffer.writable:
			buffer.want, buffer.source = buffer.initial, "what it held, since it is const"
		default:
			results, err := interpreted()
			if err != nil {
				return err
			}
			buffer.want, buffer.source = buffer.initial.With(results[i]), "the interpreter"
		}
	}
	return nil
}

// record writes the files that the case names as expected.
func (c *binding) record(source func() ([][]byte, error)) error {
	if !slices.ContainsFunc(c.buffers, func(b *buffer) bool { return b.Expect != "" }) {
		return nil
	}
	results, err := source()
	if err != nil {
		return err
	}
	for i, buffer := range c.buffers {
		if buffer.Expect == "" {
			continue
		}
		if err := os.MkdirAll(filepath.Dir(buffer.Expect), 0o777); err != nil {
			return invalidCase{err}
		}
		if err := outfile.Update(buffer.Expect, buffer.initial.With(results[i]).Npy()); err != nil {
			return invalidCase{err}
		}
	}
	return nil
}

func (o *Options) interpret(ctx context.Context, m *parallel.Module, c *binding) ([][]byte, error) {
	limited, cancel := context.WithTimeout(ctx, o.timeout(c.Case))
	defer cancel()
	var results [][]byte
	err := o.Build.Guard("the interpreter", c.Kernel, func() (err error) {
		results, err = launch.Interpret(m, &c.job, interp.Options{Stop: limited.Done(), Fuse: o.Machines[0].HasFMA()})
		return err
	})
	fault, isFault := errors.AsType[*interp.Fault](err)
	const advice = "give each buffer that is not const an expect, or ignore = true"
	switch {
	case !isFault:
		return results, err
	case fault.Cause == interp.Stopped:
		err = fmt.Errorf("the interpreter did not finish in %v; raise the timeout, or %s", o.timeout(c.Case), advice)
	case fault.Cause == interp.NotModelled:
		err = fmt.Errorf("the interpreter cannot run it: %w; %s", fault, advice)
	default:
		err = fmt.Errorf("in the interpreter: %w", fault)
	}
	return nil, runFailure{err}
}

// runOnGPU fails as an invalid case does, so that xfail never hides a missing GPU.
func (o *Options) runOnGPU(ctx context.Context, b *builder, c *binding) ([][]byte, error) {
	dir, err := os.MkdirTemp("", "gpu2cpu-nvcc-")
	if err != nil {
		return nil, invalidCase{err}
	}
	defer os.RemoveAll(dir)
	program := launch.Program{Path: filepath.Join(dir, "record"), Machine: target.Host()}
	var results [][]byte
	err = launch.BuildWithNVCC(ctx, o.NVCC, b.nvccFlags(), b.Source, c.job.Kernel, addressOf(c.job.Kernel), program.Path)
	if err == nil {
		results, err = program.Run(ctx, &c.job, o.timeout(c.Case))
	}
	if err != nil {
		return nil, invalidCase{fmt.Errorf("cannot record with %s: %s", o.NVCC, err.Error())}
	}
	return results, nil
}

func (b *builder) nvccFlags() []string {
	options := b.build(variant{}).Options
	flags := []string{"-arch=native", "-std=" + cmp.Or(options.Std, "c++17")}
	if options.FastMath {
		flags = append(flags, "--use_fast_math")
	}
	if options.NoFMA {
		flags = append(flags, "-fmad=false")
	}
	for _, word := range options.Preprocessor {
		if file, ok := strings.CutPrefix(word, "--include="); ok {
			flags = append(flags, "-include", file)
		} else if dir, ok := strings.CutPrefix(word, "-isystem"); ok {
			flags = append(flags, "-isystem", dir)
		} else {
			flags = append(flags, word)
		}
	}
	return flags
}

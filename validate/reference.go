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
	"time"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/target"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/interp"
	"gpu2cpu/validate/internal/launch"
)

// findReferences decides what each buffer must hold after the launch: what is stored, or else what it held if it is
// const, or else what the interpreter leaves in it.
func (b *builder) findReferences(ctx context.Context, c *binding) (Basis, error) {
	if err := b.record(ctx, c); err != nil {
		return "", err
	}
	stored := false
	for _, buffer := range c.buffers {
		if buffer.HasReference() {
			if err := buffer.loadReference(b.recorder.files[buffer.Buffer], c); err != nil {
				return "", invalidCase{err}
			}
			stored = stored || buffer.want.Len() > 0
		}
	}
	for i, buffer := range c.buffers {
		switch {
		case buffer.HasReference() || buffer.Ignore:
			continue
		case !buffer.writable:
			buffer.want, buffer.wantOrigin = buffer.initial, "what it held, since it is const"
		default:
			if err := b.interpret(ctx, c); err != nil {
				return "", err
			}
			buffer.want = array.Array{Element: buffer.initial.Element, Data: c.interpreted.Buffers[i]}.Source()
			if buffer.wantOrigin = "the interpreter"; buffer.want.Len() > 0 {
				c.unreferenced = append(c.unreferenced, buffer.Name)
			}
		}
		buffer.want.Element = buffer.view(buffer.want.Element)
	}
	if c.unreferenced == nil {
		c.release()
	}
	return basisOf(stored, c.unreferenced != nil), nil
}

// loadReference takes what the case expects, or what --update means to put in its place.
func (b *buffer) loadReference(pending *recording, c *binding) (err error) {
	b.wantOrigin = cmp.Or(b.Expect.String(), "expect")
	if pending != nil && pending.staged.Path != "" {
		if b.want, err = pending.read(); pending.author.Case != c.Case {
			b.wantOrigin += ", as " + pending.author.String() + " records it"
		}
	} else {
		b.want, err = b.Reference(b.initial.Element)
	}
	if err != nil {
		return err
	}
	if !b.suits(&b.want) {
		return diag.Errorf(b.Pos, "the buffer holds %d of %s, but %s holds %d of %s",
			b.initial.Count(), b.initial.Element, b.wantOrigin, b.want.Count(), b.want.Element)
	}
	return nil
}

// suits gives a reference the buffer's view, and reports whether the two can then be compared.
func (b *buffer) suits(reference *array.Source) bool {
	own := b.initial
	own.Element, reference.Element = b.view(own.Element), b.view(reference.Element)
	return array.Comparable(own, *reference)
}

// record stages the references that --update leaves to this case.
func (b *builder) record(ctx context.Context, c *binding) (err error) {
	var results *launch.Memory
	for i, buffer := range c.buffers {
		pending := b.recorder.files[buffer.Buffer]
		if pending == nil || !pending.isOpen() {
			continue
		}
		switch {
		case results != nil:
		case b.NVCC == "":
			err = b.interpret(ctx, c)
			results = c.interpreted
		default:
			if results, err = b.runOnGPU(ctx, c); err == nil {
				defer results.Free()
			}
		}
		if err != nil {
			return err
		}
		if err := b.recorder.stage(pending, user{b.suite, c.Case}, buffer, results.Buffers[i]); err != nil {
			return invalidCase{err}
		}
	}
	return nil
}

// interpret sets c.interpreted, once.
func (b *builder) interpret(ctx context.Context, c *binding) (err error) {
	if c.interpreted != nil {
		return nil
	}
	c.interpreted, err = b.interpretWithin(ctx, c, b.timeout(c.Case))
	fault, isFault := errors.AsType[*interp.Fault](err)
	const advice = "give each buffer that is not const an expect, or ignore = true"
	switch {
	case !isFault:
		return err
	case fault.Cause == interp.Stopped:
		err = fmt.Errorf("the interpreter did not finish in %v; raise the timeout, or %s", b.timeout(c.Case), advice)
	case fault.Cause == interp.NotModelled:
		err = fmt.Errorf("the interpreter cannot run it: %w; %s", fault, advice)
	default:
		err = fmt.Errorf("in the interpreter: %w", err)
	}
	return runFailure{err}
}

// failsAnywhere reports whether the interpreter has found the kernel itself at fault, in a way that ends a launch.
func failsAnywhere(err error) bool {
	fault, isFault := errors.AsType[*interp.Fault](err)
	return isFault && fault.Cause != interp.NotModelled && fault.Cause != interp.Deadlock
}

func (b *builder) interpretWithin(ctx context.Context, c *binding, limit time.Duration, watches ...launch.Watch) (results *launch.Memory, err error) {
	m := c.module.Clone()
	if err := b.build(variant{}).RunPasses(m, []string{"rotate-while", "keep-in-step"}); err != nil { // as a GPU runs a warp
		return nil, err
	}
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	err = b.Build.Guard("the interpreter", c.Name, func() (err error) {
		results, err = launch.Interpret(m, &c.job, interp.Options{Stop: limited.Done(), Fuse: b.Machines[0].HasFMA()}, watches...)
		return err
	})
	return results, err
}

// runOnGPU fails as an invalid case does, since the kernel may not be to blame.
func (b *builder) runOnGPU(ctx context.Context, c *binding) (*launch.Memory, error) {
	dir, err := os.MkdirTemp("", "gpu2cpu-nvcc-")
	if err != nil {
		return nil, invalidCase{err}
	}
	defer os.RemoveAll(dir)
	var kernels, variables []launch.Named
	for _, l := range c.job.Launches {
		if named := (launch.Named{Symbol: l.Kernel, Spelling: addressOf(l.Kernel)}); !slices.Contains(kernels, named) {
			kernels = append(kernels, named)
		}
	}
	for _, buffer := range c.job.Buffers {
		if buffer.Variable != "" {
			variables = append(variables, launch.Named{Symbol: buffer.Variable, Spelling: spelling(buffer.Variable)})
		}
	}
	harness := launch.Harness{Program: launch.Program{Path: filepath.Join(dir, "record"), Machine: target.Host()}}
	var results *launch.Memory
	if err = launch.BuildWithNVCC(ctx, b.NVCC, b.nvccFlags(), b.Source, kernels, variables, harness.Path); err == nil {
		var outcome launch.Outcome
		results, outcome = harness.Run(ctx, &c.job, b.timeout(c.Case))
		err = outcome.Explain()
	}
	if err != nil {
		return nil, invalidCase{fmt.Errorf("cannot record with %s: %s", b.NVCC, err.Error())}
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

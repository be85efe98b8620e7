package validate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

// check is a case that is ready to run in any variant.
type check struct {
	basis        Basis
	unreferenced []string
	parameters   []signature.Parameter
	run          func(context.Context, variant) observation
	release      func()
}

// observation is what one run showed.
type observation struct {
	mismatches []Mismatch
	findings   []diag.Diagnostic
	err        error
	output     string
	time       time.Duration
	kept       string // the file that holds its buffers
}

func observed(o launch.Outcome) observation {
	return observation{findings: o.Findings, output: o.Output, time: o.Time}
}

// runFailure marks a failure of the code under test, as opposed to one of building it.
type runFailure struct{ error }

func (e runFailure) Unwrap() error { return e.error }

// wrongResult marks a program's own verdict on what it has computed.
type wrongResult struct{ error }

func (b *builder) bind(ctx context.Context, c *casefile.Case) (*binding, error) {
	imported, err := b.module(ctx, variant{machine: b.Machines[0]})
	if err != nil {
		return nil, err
	}
	bound, err := bind(imported, c)
	if err != nil {
		return nil, invalidCase{err}
	}
	return bound, nil
}

// prepareKernels finds the references of a case's buffers, which then serve every variant.
func (b *builder) prepareKernels(ctx context.Context, c *casefile.Case) (*check, error) {
	bound, err := b.bind(ctx, c)
	if err != nil {
		return nil, err
	}
	ready := &check{basis: expectedFault, release: bound.release}
	if len(c.Launches) == 1 {
		ready.parameters = signature.Parameters(launch.Find(bound.module, bound.job.Launches[0].Kernel))
	}
	if c.Fault == 0 {
		if ready.basis, err = b.findReferences(ctx, bound); err != nil {
			bound.release()
			return b.checkForOutput(bound, err)
		}
		ready.unreferenced = bound.unreferenced
	}
	var checked *observation
	examine := b.examiner(bound)
	ready.run = func(ctx context.Context, v variant) observation {
		seen := b.launch(ctx, v, bound)
		if seen.err == nil && !v.sanitize && !c.SkipBounds && c.Fault == 0 {
			if checked == nil {
				checked = new(b.checkBounds(ctx, bound))
			}
			seen.findings, seen.err = checked.findings, checked.err
		}
		if seen.mismatches != nil && c.XFail == "" {
			examine(ctx, v, &seen)
		}
		return seen
	}
	return ready, nil
}

// checkForOutput runs a case that has failed in the interpreter, only to show what it prints, which that cannot.
func (b *builder) checkForOutput(c *binding, failure error) (*check, error) {
	if !failsAnywhere(failure) {
		return nil, failure
	}
	for _, buffer := range c.buffers {
		buffer.wantOrigin = ""
	}
	return &check{release: c.release, run: func(ctx context.Context, v variant) observation {
		seen := b.launch(ctx, v, c)
		seen.err = failure
		return seen
	}}, nil
}

func (b *builder) launch(ctx context.Context, v variant, c *binding) observation {
	harness, err := b.harness(ctx, v)
	if err != nil {
		return observation{err: err}
	}
	results, outcome := harness.Run(ctx, &c.job, b.timeout(c.Case))
	seen := observed(outcome)
	if outcome.Err != nil {
		if c.Fault == 0 || !errors.Is(outcome.Err, c.Fault) {
			seen.err = runFailure{outcome.Err}
		}
		return seen
	}
	defer results.Free()
	if c.Fault != 0 {
		seen.err = missingFault(c.Case)
	} else if seen.mismatches, seen.err = c.compare(results); seen.err == nil {
		seen.kept, seen.err = b.keep(c, v, results)
	}
	return seen
}

func missingFault(c *casefile.Case) error {
	return runFailure{fmt.Errorf("no kernel faulted, but the case has fault = %q", c.Fault.Name())}
}

// boundsSlowdown is how much longer than its own limit a case may take with its accesses checked.
const boundsSlowdown = 20

// checkBounds runs a case once more, with the sanitizer looking only at where accesses go. A stray read leaves no
// trace in guard zones, and optimised code reads past the ends of buffers on purpose.
func (b *builder) checkBounds(ctx context.Context, c *binding) observation {
	outcome := b.sanitize(ctx, c, true, boundsSlowdown*b.timeout(c.Case))
	if outcome.Err == nil {
		return observation{}
	}
	return observation{findings: outcome.Findings, err: runFailure{fmt.Errorf("in the run that check_bounds = false leaves out: %s", describe(outcome.Err))}}
}

func (b *builder) sanitize(ctx context.Context, c *binding, boundsOnly bool, limit time.Duration) launch.Outcome {
	harness, err := b.harness(ctx, variant{machine: b.Machines[0], sanitize: true, inStep: true})
	if err != nil {
		return launch.Outcome{Err: err}
	}
	harness.BoundsOnly = boundsOnly
	results, outcome := harness.Run(ctx, &c.job, limit)
	if results != nil {
		results.Free()
	}
	return outcome
}

func (b *buffer) contents(data []byte) array.Array {
	return array.Array{Element: b.view(b.initial.Element), Data: data}
}

func (b *binding) compare(results *launch.Memory) ([]Mismatch, error) {
	last := b.job.Launches[len(b.job.Launches)-1].Block
	rowLength := max(last[0]*last[1]*last[2], parallel.WarpSize) // so that each thread of a block tends to have a column
	var mismatches []Mismatch
	for i, buffer := range b.buffers {
		if buffer.wantOrigin == "" {
			continue
		}
		got := buffer.contents(results.Buffers[i])
		m, err := array.Compare(got, array.LayoutOf(buffer.initial, buffer.want), buffer.want, buffer.Tolerance)
		if m != nil {
			found := Mismatch{Buffer: buffer.Name, Reference: buffer.wantOrigin, Mismatch: *m, index: i}
			found.Survey, err = array.Examine(got, buffer.initial, buffer.want, buffer.Tolerance, rowLength)
			mismatches = append(mismatches, found)
		}
		if err != nil {
			return nil, invalidCase{err}
		}
	}
	return mismatches, nil
}

// prepareProgram returns a check that passes if the program, run in the folder of its case, exits with 0, and its
// kernels fault only as the case expects.
func (b *builder) prepareProgram(_ context.Context, c *casefile.Case) (*check, error) {
	run := func(ctx context.Context, v variant) observation {
		program, err := b.program(ctx, v)
		if err != nil {
			return observation{err: err}
		}
		outcome := program.Execute(ctx, b.timeout(c), filepath.Dir(b.path), nil, c.CommandLine...)
		seen := observed(outcome)
		seen.err = judgeProgram(c, outcome)
		return seen
	}
	return &check{basis: ownVerdict, run: run, release: func() {}}, nil
}

func judgeProgram(c *casefile.Case, outcome launch.Outcome) error {
	unexpected := slices.IndexFunc(outcome.Faults, func(f launch.Fault) bool { return f != c.Fault })
	switch {
	case unexpected >= 0 && outcome.Faults[unexpected].Name() != "":
		fault := outcome.Faults[unexpected]
		return runFailure{fmt.Errorf("%w; if it should, give its [[program]] fault = %q", fault, fault.Name())}
	case unexpected >= 0:
		return runFailure{outcome.Faults[unexpected]}
	case len(outcome.IgnoredRejections) > 0:
		return runFailure{fmt.Errorf("a launch was rejected with %s, so its kernel never ran, "+
			"and no cudaGetLastError followed", outcome.IgnoredRejections[0])}
	case outcome.Err != nil && !outcome.Verdict:
		return runFailure{outcome.Err}
	case c.Fault != 0 && len(outcome.Faults) == 0:
		return missingFault(c)
	case outcome.Err != nil:
		return wrongResult{outcome.Err}
	}
	return nil
}

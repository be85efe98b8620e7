package validate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

// check is a case that is ready to run in any variant.
type check struct {
	basis      Basis
	parameters []signature.Parameter
	run        func(context.Context, variant) observation
	release    func()
}

// observation is what one run showed.
type observation struct {
	mismatches []Mismatch
	findings   []diag.Diagnostic
	err        error
}

// runFailure marks a failure of the code under test, as opposed to one of building it.
type runFailure struct{ error }

// wrongResult marks a program's own verdict on what it has computed.
type wrongResult struct{ error }

// prepareKernel finds the references of a launch, which then serve every variant.
func (b *builder) prepareKernel(ctx context.Context, c *casefile.Case) (*check, error) {
	m, err := b.module(ctx, variant{machine: b.Machines[0]})
	if err != nil {
		return nil, err
	}
	bound, err := bind(m, c)
	if err != nil {
		return nil, invalidCase{err}
	}
	basis := expectedFault
	if c.Fault == 0 {
		if basis, err = b.findReferences(ctx, m, bound); err != nil {
			bound.release()
			return nil, err
		}
	}
	var bounds *observation
	run := func(ctx context.Context, v variant) observation {
		seen := b.launch(ctx, v, bound)
		if seen.err != nil || v.sanitize || c.SkipBounds || c.Fault != 0 {
			return seen
		}
		if bounds == nil {
			bounds = new(b.checkBounds(ctx, bound))
		}
		return observation{seen.mismatches, bounds.findings, bounds.err}
	}
	return &check{basis, bound.parameters, run, bound.release}, nil
}

func (b *builder) launch(ctx context.Context, v variant, c *binding) observation {
	harness, err := b.harness(ctx, v)
	if err != nil {
		return observation{err: err}
	}
	results, findings, err := harness.Run(ctx, &c.job, b.timeout(c.Case))
	seen := observation{findings: findings}
	if err != nil {
		if c.Fault == 0 || !errors.Is(err, c.Fault) {
			seen.err = runFailure{err}
		}
		return seen
	}
	defer results.Free()
	if c.Fault != 0 {
		seen.err = missingFault(c.Case)
	} else {
		seen.mismatches, seen.err = c.compare(results)
	}
	return seen
}

func missingFault(c *casefile.Case) error {
	return runFailure{fmt.Errorf("no kernel faulted, but the case has fault = %q", c.Fault.Name())}
}

// boundsSlowdown is how much longer than its own limit a case may take with its accesses checked.
const boundsSlowdown = 20

// checkBounds runs a launch once more, with the sanitizer looking only at where accesses go. A stray read leaves no
// trace in guard zones, and optimised code reads past the ends of buffers on purpose.
func (b *builder) checkBounds(ctx context.Context, c *binding) observation {
	var findings []diag.Diagnostic
	harness, err := b.harness(ctx, variant{machine: b.Machines[0], sanitize: true, inStep: true})
	if err == nil {
		var results *launch.Memory
		harness.BoundsOnly = true
		if results, findings, err = harness.Run(ctx, &c.job, boundsSlowdown*b.timeout(c.Case)); err == nil {
			results.Free()
			return observation{}
		}
	}
	cause := strings.TrimPrefix(driver.Describe(err), "gpu2cpu: error: ")
	return observation{findings: findings, err: runFailure{fmt.Errorf("in the run that check_bounds = false leaves out: %s", cause)}}
}

func (b *binding) compare(results *launch.Memory) ([]Mismatch, error) {
	var mismatches []Mismatch
	for i, buffer := range b.buffers {
		if buffer.wantOrigin == "" {
			continue
		}
		got := array.Array{Element: buffer.view(buffer.initial.Element), Data: results.Buffers[i]}
		m, err := array.Compare(got, buffer.want, buffer.Tolerance)
		if err != nil {
			return nil, invalidCase{err}
		}
		if m != nil {
			mismatches = append(mismatches, Mismatch{buffer.name, buffer.wantOrigin, *m})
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
		return observation{findings: outcome.Findings, err: judgeProgram(c, outcome)}
	}
	return &check{basis: ownVerdict, run: run, release: func() {}}, nil
}

func judgeProgram(c *casefile.Case, outcome launch.Outcome) error {
	unexpected := slices.IndexFunc(outcome.Faults, func(f launch.Fault) bool { return f != c.Fault })
	switch {
	case unexpected >= 0 && outcome.Faults[unexpected].Name() != "":
		fault := outcome.Faults[unexpected]
		return runFailure{outcome.Explain(fmt.Errorf("%w; if it should, give its [[program]] fault = %q", fault, fault.Name()))}
	case unexpected >= 0:
		return runFailure{outcome.Explain(outcome.Faults[unexpected])}
	case len(outcome.IgnoredRejections) > 0:
		return runFailure{outcome.Explain(fmt.Errorf("a launch was rejected with %s, so its kernel never ran, "+
			"and no cudaGetLastError followed", outcome.IgnoredRejections[0]))}
	case outcome.Err != nil && !outcome.Verdict:
		return runFailure{outcome.Explain(outcome.Err)}
	case c.Fault != 0 && len(outcome.Faults) == 0:
		return runFailure{outcome.Explain(missingFault(c))}
	case outcome.Err != nil:
		return wrongResult{outcome.Explain(outcome.Err)}
	}
	return nil
}

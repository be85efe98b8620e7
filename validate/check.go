package validate

import (
	"context"
	"fmt"
	"path/filepath"

	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
)

// prepareKernel finds the references of a launch, which then serve every variant.
func (o *Options) prepareKernel(ctx context.Context, b *builder, c *casefile.Case) (check, error) {
	m, err := b.module(ctx, o.Machines[0])
	if err != nil {
		return nil, err
	}
	bound, err := bind(m, c)
	if err != nil {
		return nil, invalidCase{err}
	}
	if err := o.findReferences(ctx, b, m, bound); err != nil {
		return nil, err
	}
	return func(ctx context.Context, v variant) ([]Mismatch, error) {
		harness, err := b.harness(ctx, v)
		if err != nil {
			return nil, err
		}
		results, err := harness.Run(ctx, &bound.job, o.timeout(c))
		if err != nil {
			return nil, runFailure{err}
		}
		return bound.compare(results), nil
	}, nil
}

func (b *binding) compare(results [][]byte) []Mismatch {
	var mismatches []Mismatch
	for i, buffer := range b.buffers {
		if buffer.Ignore {
			continue
		}
		if m := array.Compare(buffer.initial.With(results[i]), buffer.want, buffer.Tolerance); m != nil {
			mismatches = append(mismatches, Mismatch{buffer.name, buffer.source, *m})
		}
	}
	return mismatches
}

// prepareProgram returns a check that passes if the program, run in the folder of its case, exits with 0.
func (o *Options) prepareProgram(_ context.Context, b *builder, c *casefile.Case) (check, error) {
	return func(ctx context.Context, v variant) ([]Mismatch, error) {
		program, err := b.program(ctx, v)
		if err != nil {
			return nil, err
		}
		if output, err := program.Execute(ctx, o.timeout(c), filepath.Dir(b.path), nil, c.CommandLine...); err != nil {
			return nil, runFailure{fmt.Errorf("%w\n%s", err, output)}
		}
		return nil, nil
	}, nil
}

// runFailure marks a failure of the code under test, as opposed to one of building it.
type runFailure struct{ error }

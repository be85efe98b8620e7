package driver

import (
	"cmp"
	"context"
	"fmt"

	"gpu2cpu/frontend"
	"gpu2cpu/internal/coverage"
	"gpu2cpu/parallel"
)

// counting is the part of an import that --coverage adds. Without that it is nil, and its methods do nothing.
type counting struct {
	Output   string
	Versions coverage.Versions
	mapping  coverage.Mapping
}

func (o *KernelOptions) counting() *counting {
	if o.Coverage == "" {
		return nil
	}
	return &counting{Output: o.Coverage}
}

// countingOf returns what a device link counts, which is the code of the units that were compiled for it.
func countingOf(units []deviceUnit) (c *counting, err error) {
	for _, unit := range units {
		if unit.Counting == nil {
			continue
		}
		if c = cmp.Or(c, unit.Counting); c.Versions.Merge(unit.Counting.Versions) != nil {
			return nil, fmt.Errorf("%s and the files before it were compiled with different versions of a header", unit.Source)
		}
	}
	return c, nil
}

// args returns what the device pass over a source needs.
func (c *counting) args(source string) []string {
	if c == nil {
		return nil
	}
	return frontend.CoverageArgs(source)
}

// configure has an import fill in the mapping.
func (c *counting) configure(cfg frontend.Config) frontend.Config {
	if c != nil {
		cfg.Coverage = &c.mapping
	}
	return cfg
}

// read notes the versions of the user's files among those that the device pass over a source has read.
func (c *counting) read(ctx context.Context, b *Build, source string, inputs []string) error {
	if c == nil {
		return nil
	}
	dependencies, err := b.dependencies(ctx, source, inputs)
	if err == nil {
		c.Versions, err = coverage.VersionsOf(frontend.UsersFiles(dependencies))
	}
	return err
}

// finish gives an imported module its recipe.
func (c *counting) finish(m *parallel.Module) error {
	if c == nil {
		return nil
	}
	recipe, err := c.mapping.Recipe(c.Output, c.Versions)
	m.Globals = append(m.Globals, &parallel.Global{
		Name: parallel.CoverageRecipe, Space: parallel.ConstantSpace, Size: int64(len(recipe)) + 1, Align: 1, Init: recipe, Internal: true,
	})
	return err
}

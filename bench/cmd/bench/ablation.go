package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"gpu2cpu/bench/internal/suite"
	"gpu2cpu/cpuify"
	"gpu2cpu/driver"
	"gpu2cpu/internal/target"
)

// ablations returns, for each workload, a contender for each optimisation without which it would run other code.
func (r *runner) ablations(ctx context.Context, workloads []suite.Program) ([][]contender, error) {
	notef("finding the optimisations that each workload uses")
	tools, err := driver.Open(os.Stderr)
	if err != nil {
		return nil, err
	}
	defer tools.Close()
	b := &driver.Build{Toolchain: tools, Options: suite.Options(r.harness())}
	b.Machine = target.Host()
	return iter.MapErr(workloads, func(p *suite.Program) ([]contender, error) {
		kernels, err := suite.Import(ctx, b, *p)
		if err != nil {
			return nil, err
		}
		return ablationsOf(kernels, b.Options)
	})
}

func ablationsOf(kernels *suite.Kernels, options driver.Options) ([]contender, error) {
	full, _, err := kernels.Optimise(options)
	if err != nil {
		return nil, err
	}
	var contenders []contender
	for _, optimisation := range cpuify.Optimisations() {
		options.Kernels.Disabled = []string{optimisation.Name}
		without, _, err := kernels.Optimise(options)
		if err != nil {
			return nil, err
		}
		if without.String() != full.String() {
			contenders = append(contenders, contender{name: "no " + optimisation.Name, variant: cuda, disabled: optimisation.Name})
		}
	}
	return contenders, nil
}

// noticeable is the least factor for which the table names a workload.
const noticeable = 1.05

// optimisationTable says by what factor times grow when each optimisation is switched off.
func optimisationTable(variations trials) table {
	type effect struct {
		workload string
		factor   float64
	}
	t := table{{"switched off", "what it does", "time without it", "workloads changed", "geomean"}}
	for _, optimisation := range cpuify.Optimisations() {
		var effects []effect
		factors, changed := []float64{}, 0
		for _, group := range variations.byProgram() {
			e := effect{group[0].program.Name, 1}
			if without := group.by("no " + optimisation.Name); without != nil {
				e.factor, changed = without.best()/group.by(ourName).best(), changed+1
			}
			if e.workload != launchWorkload {
				factors = append(factors, e.factor)
			}
			if max(e.factor, 1/e.factor) >= noticeable {
				effects = append(effects, e)
			}
		}
		slices.SortStableFunc(effects, func(a, b effect) int { return cmp.Compare(b.factor, a.factor) })
		var named []string
		for _, e := range effects {
			named = append(named, fmt.Sprintf("%s %.2f", e.workload, e.factor))
		}
		t = append(t, []string{
			"`" + optimisation.Name + "`", optimisation.Summary, cmp.Or(strings.Join(named, ", "), "-"),
			fmt.Sprint(changed), fmt.Sprintf("%.2f", geomean(factors)),
		})
	}
	return t
}

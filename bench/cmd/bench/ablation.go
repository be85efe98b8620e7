package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/sourcegraph/conc/iter"

	"gpu2cpu/bench/internal/suite"
	"gpu2cpu/cpuify"
	"gpu2cpu/driver"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/internal/target"
)

// writeAblations times each workload without each optimisation that it uses, and rewrites that section of the page.
func (r *runner) writeAblations(ctx context.Context, workloads []suite.Program) error {
	ablations, err := r.ablations(ctx, workloads)
	if err != nil {
		return err
	}
	var variations trials
	for i := range workloads {
		variations = append(variations, everyPair(workloads[i:i+1], append(ablations[i], contender{name: ourName, variant: cuda}))...)
	}
	_, err = r.measure(ctx, variations, r.rounds)
	if err = errors.Join(err, variations.failure()); err != nil {
		return err
	}
	page, err := fillPage(r.page, map[string]string{"optimisations": r.describeMachine() + "\n" + optimisationTable(variations).markdown(3)})
	if err != nil {
		return err
	}
	notef("writing %s", r.page)
	return outfile.Write(r.page, page)
}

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

// With nine rounds, the true median lies between the second least and the second greatest ratio 96 times in 100.
const ablationRounds = 9

// slowdown returns the median, over the rounds, of one trial's time over another's. The rounds have
// agreed if all are on one side of 1, but for at most one in nine.
func slowdown(without, with *trial) (factor float64, agreed bool) {
	ratios := make([]float64, len(with.rounds))
	for i := range ratios {
		ratios[i] = without.rounds[i] / with.rounds[i]
	}
	slices.Sort(ratios)
	n, outliers := len(ratios), len(ratios)/ablationRounds
	return (ratios[(n-1)/2] + ratios[n/2]) / 2, ratios[outliers] > 1 || ratios[n-1-outliers] < 1
}

// optimisationTable says by what factor times grow when each optimisation is switched off.
func optimisationTable(variations trials) table {
	type effect struct {
		workload string
		factor   float64
		agreed   bool
	}
	t := table{{"switched off", "what it does", "time without it", "workloads changed", "geomean"}}
	for _, optimisation := range cpuify.Optimisations() {
		var effects []effect
		factors, changed := []float64{}, 0
		for _, group := range variations.byProgram() {
			e := effect{group[0].program.Name, 1, false}
			if without := group.by("no " + optimisation.Name); without != nil {
				e.factor, e.agreed = slowdown(without, group.by(ourName))
				changed++
			}
			if e.workload != launchWorkload {
				factors = append(factors, e.factor)
			}
			if e.agreed && max(e.factor, 1/e.factor) >= noticeable {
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

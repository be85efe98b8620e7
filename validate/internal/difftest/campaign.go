package difftest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gpu2cpu/validate/internal/random"
)

// Campaign is a run over consecutive seeds.
type Campaign struct {
	First, Count uint64
	Native       bool
	// Batch is how many kernels share a run of clang. Native ones also share the configuration of the first.
	Batch int
	// MaxFindings ends the run early.
	MaxFindings int
	// ShrinkTime bounds the search for a smaller kernel, for each finding.
	ShrinkTime time.Duration
	// Progress, if set, hears after each batch how many kernels have been checked.
	Progress func(done uint64)
}

// Hunt runs a campaign and reports each finding as it comes.
func (t *Tester) Hunt(ctx context.Context, c Campaign, report func(*Finding)) error {
	found := 0
	for first, end := c.First, c.First+c.Count; first < end; first += uint64(c.Batch) {
		var kernels []*random.Kernel
		var trials []Trial
		for seed := first; seed < min(first+uint64(c.Batch), end); seed++ {
			k, config := random.Generate(seed), ConfigFor(seed, false)
			if c.Native {
				config = ConfigFor(first, true)
			}
			kernels, trials = append(kernels, k), append(trials, Trial{k.Case(fmt.Sprint("seed_", seed)), config})
		}
		failures, err := t.Run(ctx, trials)
		if err != nil {
			return err
		}
		for i, failure := range failures {
			if failure == nil {
				continue
			}
			report(t.shrink(ctx, kernels[i], &Finding{kernels[i].Seed, trials[i], failure}, c.ShrinkTime))
			if found++; found == c.MaxFindings {
				return nil
			}
		}
		if c.Progress != nil {
			c.Progress(first - c.First + uint64(len(trials)))
		}
	}
	return nil
}

// shrink looks for a smaller kernel that fails at the same stage.
func (t *Tester) shrink(ctx context.Context, k *random.Kernel, original *Finding, limit time.Duration) *Finding {
	const batch = 50
	quiet, deadline := &Tester{Tools: t.Tools, Sabotage: t.Sabotage, terse: true}, time.Now().Add(limit)
	config := original.Config
	config.Native = original.Stage == nativeStage || original.Stage == codegenStage
	smallest := k.Shrink(func(variants []*random.Kernel) (fails []bool) {
		for part := range slices.Chunk(variants, batch) {
			if time.Now().After(deadline) {
				break
			}
			var trials []Trial
			for i, v := range part {
				trials = append(trials, Trial{v.Case(fmt.Sprint("variant", i)), config})
			}
			failures, err := quiet.Run(ctx, trials)
			if err != nil {
				break
			}
			for _, failure := range failures {
				fails = append(fails, failure != nil && failure.Stage == original.Stage)
			}
		}
		return fails
	})
	quiet.terse = false
	trial := Trial{smallest.Case(original.Name), config}
	if failures, err := quiet.Run(ctx, []Trial{trial}); err == nil && failures[0] != nil {
		return &Finding{original.Seed, trial, failures[0]}
	}
	return original
}

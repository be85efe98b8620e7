package difftest

import (
	"context"
	"fmt"
	"slices"
	"time"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/random"
)

// Campaign is a run over consecutive seeds.
type Campaign struct {
	First, Count uint64
	// Configure says how to run each seed's kernel, given the first seed of its batch.
	Configure func(seed, batch uint64) Config
	// Batch is how many kernels share a run of clang.
	Batch int
	// MaxFindings ends the run early.
	MaxFindings int
	// ShrinkTime bounds the search for a smaller kernel, for each finding.
	ShrinkTime time.Duration
}

// Hunt runs a campaign and reports each finding as it comes.
func (t *Tester) Hunt(ctx context.Context, c Campaign, report func(*Finding)) error {
	found := 0
	for first, end := c.First, c.First+c.Count; first < end; first += uint64(c.Batch) {
		kernels := map[string]*random.Kernel{}
		var trials []Trial
		for seed := first; seed < min(first+uint64(c.Batch), end); seed++ {
			k := random.Generate(seed)
			trial := Trial{k.Case(fmt.Sprint("seed_", seed)), c.Configure(seed, first)}
			if canRun(trial) {
				trial.Config.FastMath = trial.Config.FastMath && trial.ExactMath
				kernels[trial.Name], trials = k, append(trials, trial)
			}
		}
		failures, err := t.Run(ctx, trials)
		if err != nil {
			return err
		}
		for i, failure := range failures {
			if failure == nil {
				continue
			}
			k := kernels[trials[i].Name]
			report(t.shrink(ctx, k, t.locate(ctx, &Finding{k.Seed, trials[i], failure}), c.ShrinkTime))
			if found++; found == c.MaxFindings {
				return nil
			}
		}
	}
	return nil
}

// canRun reports whether a configuration can give a kernel its meaning.
func canRun(t Trial) bool {
	if t.Config.Native {
		return !t.BlocksMeet || t.Config.Method != parallel.OMP // a team runs one block at a time
	}
	return isInterpretable(t.Case)
}

// locate asks the interpreter whether a pass is to blame for a failure of machine code, and which.
func (t *Tester) locate(ctx context.Context, f *Finding) *Finding {
	if f.Stage != nativeStage || !isInterpretable(f.Case) {
		return f
	}
	trial := f.Trial
	trial.Config.Native = false
	if failures, err := t.Run(ctx, []Trial{trial}); err == nil && failures[0] != nil {
		return &Finding{f.Seed, trial, failures[0]}
	}
	return f
}

// shrink looks for a smaller kernel that fails at the same stage.
func (t *Tester) shrink(ctx context.Context, k *random.Kernel, original *Finding, limit time.Duration) *Finding {
	const batch = 50
	quiet, config := &Tester{Tools: t.Tools, Sabotage: t.Sabotage, OnlyUsedVersions: t.OnlyUsedVersions, terse: true}, original.Config
	limited, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	smallest := k.Shrink(func(variants []*random.Kernel) (fails []bool) {
		for part := range slices.Chunk(variants, batch) {
			var trials []Trial
			for i, v := range part {
				trials = append(trials, Trial{v.Case(fmt.Sprint("variant", i)), config})
			}
			failures, err := quiet.Run(limited, trials)
			if err != nil {
				break
			}
			for i, failure := range failures {
				fails = append(fails, failure != nil && failure.Stage == original.Stage && (trials[i].ExactMath || !config.FastMath))
			}
		}
		return fails
	})
	if smallest == k {
		return original
	}
	quiet.terse = false
	trial := Trial{smallest.Case(original.Name), config}
	if failures, err := quiet.Run(ctx, []Trial{trial}); err == nil && failures[0] != nil {
		return &Finding{original.Seed, trial, failures[0]}
	}
	return original
}

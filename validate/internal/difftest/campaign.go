package difftest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// Finding is a failure with the smallest kernel that was found to show it.
type Finding struct {
	Seed uint64
	Trial
	*Failure
}

func (f *Finding) String() string {
	return fmt.Sprintf("seed %d (%s; grid %v, block %v, scalars %v): wrong after %s: %s\n%s",
		f.Seed, f.Config, f.Grid, f.Block, f.Scalars, f.Stage, f.Cause, f.Source)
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
	quiet, deadline := &Tester{Tools: t.Tools, Sabotage: t.Sabotage}, time.Now().Add(limit)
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
	trial := Trial{smallest.Case(original.Name), config}
	if failures, err := quiet.Run(ctx, []Trial{trial}); err == nil && failures[0] != nil {
		return &Finding{original.Seed, trial, failures[0]}
	}
	return original
}

// Save writes the kernel as NAME.cu and its launch and results as NAME.json, with the IR around the failing stage
// beside them. It returns the path of the first.
func (f *Finding) Save(dir string) (string, error) {
	launch, err := json.Marshal(f.Trial)
	if err != nil {
		return "", err
	}
	cause, _, _ := strings.Cut(f.Cause, "\n")
	stem := filepath.Join(dir, f.Name)
	err = os.MkdirAll(dir, 0o777)
	for extension, text := range map[string]string{
		".cu":         fmt.Sprintf("// Wrong after %s: %s\n%s%s", f.Stage, cause, random.Prelude, f.Source),
		".json":       string(launch) + "\n",
		".before.pir": f.Before,
		".after.pir":  f.After,
	} {
		if text != "" {
			err = errors.Join(err, os.WriteFile(stem+extension, []byte(text), 0o666))
		}
	}
	return stem + ".cu", err
}

// Load reads the trial that Save wrote, given the path of its source.
func Load(path string) (Trial, error) {
	trial := Trial{Case: &random.Case{}}
	source, err := os.ReadFile(path)
	if err != nil {
		return trial, err
	}
	launch, err := os.ReadFile(strings.TrimSuffix(path, ".cu") + ".json")
	if err != nil {
		return trial, err
	}
	start := strings.Index(string(source), "\nextern \"C\"")
	if start < 0 {
		return trial, fmt.Errorf("%s holds no kernel", path)
	}
	trial.Source = string(source[start+1:])
	return trial, json.Unmarshal(launch, &trial)
}

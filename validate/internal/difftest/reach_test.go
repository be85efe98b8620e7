package difftest

import (
	"flag"
	"fmt"
	"slices"
	"testing"

	"gpu2cpu/cpuify"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/random"
)

var census = flag.Bool("census", false, "count how many of the kernels each transformation changes, and do not stop at one")

// neverChange lists the passes that leave every imported kernel as it is.
var neverChange = []string{
	"check-spaces", // only refuses
	"specialise",   // known-blocks has done the same already
}

// needLongVectors lists the optimisations that do nothing with fewer than eight lanes.
var needLongVectors = []string{"two-runs", "short-vectors", "stream-stores", "waterfalls"}

// needAVX512 lists those that need its instructions, or seldom fire with fewer than its sixteen lanes.
var needAVX512 = []string{"count-queues", "span-rows"}

// TestRandomKernelsReachEveryTransformation fails for a pass or an optimisation that the random kernels do not test.
// The cure is a motif in the generator that sets it off.
func TestRandomKernelsReachEveryTransformation(t *testing.T) {
	var names []string
	for _, p := range slices.Concat(cpuify.Passes(), cpuify.Optimisations()) {
		if !slices.Contains(names, p.Name) && !slices.Contains(neverChange, p.Name) {
			names = append(names, p.Name)
		}
	}
	var trials []Trial
	for seed := *firstSeed; seed < *firstSeed+*kernels; seed++ {
		trials = append(trials, Trial{Case: random.Generate(seed).Case(fmt.Sprint("seed_", seed))})
	}
	imported, err := newTester(t).importAll(t.Context(), trials)
	if err != nil {
		t.Fatal(err)
	}
	for _, machine := range []target.Machine{{Arch: target.X86, Level: 3}, {Arch: target.X86, Level: 4}, {Arch: target.ARM64}} {
		names := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return machine.VectorBits() < 256 && slices.Contains(needLongVectors, name) || !machine.HasMaskRegisters() && slices.Contains(needAVX512, name)
		})
		counts, wanted := map[string]int{}, slices.Clone(names)
		for _, trial := range trials {
			trial.Config = Config{Machine: machine, Shapes: OnlyShape}
			for name := range changes(t, imported, trial, wanted) {
				counts[name]++
			}
			if wanted = slices.DeleteFunc(wanted, func(name string) bool { return counts[name] > 0 && !*census }); len(wanted) == 0 {
				break
			}
		}
		for _, name := range names {
			if counts[name] == 0 {
				t.Errorf("%s changes none of %d random kernels for %s", name, len(trials), machine.CPU())
			}
		}
		if *census {
			t.Logf("kernels changed for %s, of %d: %v", machine.CPU(), len(trials), counts)
		}
	}
}

// changes returns the passes that change a kernel, and those of the wanted optimisations without which it comes out
// differently.
func changes(t *testing.T, imported *parallel.Module, trial Trial, wanted []string) map[string]bool {
	compile := func(options cpuify.Options) *parallel.Module {
		m := extract(imported, trial.Name)
		if err := cpuify.Run(m, options); err != nil {
			t.Fatalf("%s (%s): %v", trial.Name, trial.Config, err)
		}
		return m
	}
	changed, states, options := map[string]bool{}, map[*parallel.Func]uint64{}, trial.options()
	options.AfterPass = func(pass string, _ *parallel.Module, f *parallel.Func) {
		before, seen := states[f]
		if states[f] = fingerprint(f); seen && states[f] != before {
			changed[pass] = true
		}
	}
	usual := compile(options)
	options.Method = parallel.Fiber
	compile(options)
	for _, name := range wanted {
		if slices.ContainsFunc(cpuify.Passes(), func(p cpuify.PassInfo) bool { return p.Name == name }) {
			continue
		}
		if trial.Config.Without = name; compile(trial.options()).String() != usual.String() {
			changed[name] = true
		}
	}
	return changed
}

package difftest

import (
	"fmt"
	"testing"

	"gpu2cpu/cpuify"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/interp"
	"gpu2cpu/validate/internal/random"
)

// TestAccessesStayInTheirFootprints runs random kernels with a trap before each access that leaves its footprint.
func TestAccessesStayInTheirFootprints(t *testing.T) {
	var trials []Trial
	for seed := *firstSeed; seed < *firstSeed+*kernels/2; seed++ {
		trials = append(trials, Trial{Case: random.Generate(seed).Case(fmt.Sprint("seed_", seed))})
	}
	imported, err := newTester(t).importAll(t.Context(), trials)
	if err != nil {
		t.Fatal(err)
	}
	bounded := 0
	for _, trial := range trials {
		if !isInterpretable(trial.Case) {
			continue
		}
		m := extract(imported, trial.Name)
		if err := cpuify.RunPasses(m, []string{"rotate-while", "split-fields", "simplify", "mark-polling"}, cpuify.Options{}); err != nil {
			t.Fatal(err)
		}
		bounded += trapOutsideFootprints(m, m.Func(trial.Name))
		if err := interpretOnce(m, trial.Case, initialContents(trial.Case), interp.Options{MaxSteps: maxSteps, Cooperative: true}); err != nil {
			t.Errorf("%s: %v", trial.Name, err)
		}
	}
	if bounded < 3*len(trials) {
		t.Errorf("only %d accesses of %d kernels have a footprint", bounded, len(trials))
	}
}

func trapOutsideFootprints(m *parallel.Module, kernel *parallel.Func) (bounded int) {
	atStart := parallel.AtStart(kernel.Body, kernel.Pos)
	for op := range kernel.BlockLoop().Walk() {
		footprint, known := facts.FootprintOf(atStart, m, kernel, op)
		if !known {
			continue
		}
		bounded++
		b := parallel.Before(op)
		first := b.Convert(parallel.OpPtrToInt, op.Addr(), parallel.I64)
		past := b.Binary(parallel.OpAdd, first, parallel.ConstInt(parallel.I64, op.AccessType().ElemSize()))
		outside := b.Binary(parallel.OpOr, b.ICmp(parallel.SLT, first, footprint.Start), b.ICmp(parallel.SGT, past, footprint.End))
		b.When(b.Binary(parallel.OpAnd, footprint.Valid, outside), func(b *parallel.Builder) {
			b.Op(parallel.OpTrap, parallel.Attrs{Error: 1}, nil)
		})
	}
	return bounded
}

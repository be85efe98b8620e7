package difftest

import "gpu2cpu/parallel"

// emptyUnusedVersions returns a hook for the pipeline that empties the versions which no trial's launch will take.
// Generating their machine code would take about half of a campaign's time. The pipeline visits a kernel's versions in
// the order in which a launch tries them.
func emptyUnusedVersions(trials []Trial) func(pass string, f *parallel.Func) {
	blocks, served, seen := map[string][3]int{}, map[string]bool{}, map[*parallel.Func]bool{}
	for _, trial := range trials {
		blocks[trial.Name] = trial.Block
	}
	return func(_ string, f *parallel.Func) {
		k := f.Kernel
		if k == nil || k.Method != parallel.Distribute || seen[f] {
			return
		}
		if seen[f] = true; !served[k.Symbol] && k.Accepts(blocks[k.Symbol]) {
			fewest, _ := k.Fusing(blocks[k.Symbol][k.ThreadAxis])
			served[k.Symbol] = fewest <= 1 && !k.MayDecline() // or else some blocks go to the next
			return
		}
		for _, loop := range f.ThreadLoops() {
			for end := loop.Body().Terminator(); end.Prev() != nil; {
				end.Prev().Erase()
			}
		}
	}
}

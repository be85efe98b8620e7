package cpuify

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/cpuify/internal/sanitize"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

type pass struct {
	name     string
	run      func(*unit)
	summary  string
	optional bool
}

var simplifyPass = pass{"simplify", func(u *unit) { rewrite.Simplify(u.f) }, "fold constants, share equal ops, remove dead code", false}

// preparing runs on every function, before a method is chosen.
var preparing = []pass{
	{"check-spaces", checkSpaces, "with --strict-spaces, refuse pointers into different spaces that meet", false},
	{"rotate-while", rotateWhiles, "leave each while with one region", false}, // all later passes expect this
	simplifyPass,
	{"mark-polling", markPolling, "flag the loops that may wait for another thread", false},
	{"pace-polling", pacePolling, "let a loop that may wait, but also works, make many trips at a time", false},
}

// threading is all that the fiber and omp methods need.
var threading = []pass{
	{"keep-in-step", keepInStep, "gather a warp where its lanes may exchange data with no sync", false},
}

// separating leaves a kernel's barriers under uniform control, with only uniform values crossing them.
var separating = []pass{
	{"lower-grid-syncs", lowerGridSyncs, "turn a grid-wide barrier into block barriers around a wait for the other blocks", false},
	{"specialise", specialise, "put in the block shape that this version is for", false},
	{"expand-copies", expandCopies, "turn copies and fills of private arrays into loops", true},
	simplifyPass,
	{"remove-barriers", removeBarriers, "remove barriers that order nothing", true},
	{"even-trips", evenTrips, "count the trips of a loop that a block's threads share evenly", true},
	{"raise-loops", raiseLoops, "turn counting whiles into fors", false},
	{"normalise", normalise, "give loops that hold barriers a zero start and a unit step", false},
	{"suspend-waits", suspendWaits, "let threads take turns in the segments where one may wait for another", false},
	{"flatten", flatten, "run threads from barrier to barrier where masking cannot keep them in step", false},
	{"predicate", predicate, "turn divergent control around barriers into masks", false},
	simplifyPass, // the last one until the barriers are gone: sharing ops would undo spill
	{"spill", spill, "store or recompute each value that crosses a barrier", false},
	{"carried-to-memory", carriedToMemory, "give per-thread slots to what loops and ifs carry past barriers", false},
	{"expand-private", expandPrivate, "move private memory that crosses a barrier to the scratchpad", false},
}

// splitting removes the outermost level of barriers. It runs once for each level.
var splitting = []pass{
	{"wrap", wrap, "put barriers around each loop or if that holds one", false},
	{"distribute", distribute, "split thread loops at their barriers", false},
	{"interchange", interchange, "move a loop or if out of the thread loop that it is alone in", false},
}

// vectorising turns barrier-free thread loops into vector code.
var vectorising = []pass{
	{"split-offsets", splitOffsets, "take constants out of indices, so that neighbouring accesses share a base", true},
	{"hoist", hoist, "move code that does not depend on the thread out of thread loops", true},
	simplifyPass,
	{"narrow", narrow, "turn a guard on threadIdx.x into the bounds of its thread loop", true},
	{"mark-in-step", markInStep, "flag the thread loops whose lanes may exchange data with no sync", false},
	{"split-atomics", splitAtomics, "give a block partial results and one atomic in place of each thread's", true},
	{"test-flags", testFlags, "write a flag that the whole grid shares only if that changes it", true},
	{"partial-sums", partialSums, "give each worker its own copy of an array that atomics only add to", true},
	{"select-elements", selectElements, "select among the elements of a small private array, in place of gathering", true},
	{"buffer-rows", bufferRows, "move a row that one thread walks along in chunks, through a buffer", true},
	{"sweep", sweep, "make each trip of a grid-stride loop for many blocks in turn", true}, // hides the bounds that footprints need
	{"look-ahead", lookAhead, "prefetch the rows that a loop picks by a list of indices", true},
	{"prefetch", prefetch, "have tiles and grid-stride loops fetch what later blocks will use", true},
	simplifyPass,
	{"vectorise", vectorise, "replace thread loops with loops over vectors of threads", false},
	simplifyPass,
	{"split-loops", splitLoops, "run scalar reduction loops as partial results and one final combine", true},
	{"tiles-to-rows", tilesToRows, "lower tile transfers to a transfer for each row that is in bounds", false},
	{"rows-to-masks", rowsToMasks, "lower the transfer of a row to a masked load or store", false},
	{"drop-masks", dropMasks, "make an access plain where all of it is provably in bounds", false},
	simplifyPass,
	{"pack-scratch", packScratch, "place scratchpad allocations, reusing the space of dead ones", false},
}

// Run takes m through the whole pipeline. The error is a *diag.Error for a kernel that the chosen method cannot
// run, or a *diag.Internal.
func Run(m *parallel.Module, opts Options) error {
	if err := checkDisabled(opts.Disabled); err != nil {
		return err
	}
	if opts.Sanitize {
		return instrument(m, opts)
	}
	for _, f := range m.Funcs {
		if err := (&unit{m, f, &opts}).run(preparing); err != nil {
			return err
		}
	}
	if err := chooseVersions(m, &opts); err != nil {
		return err
	}
	for _, f := range m.Funcs {
		if err := (&unit{m, f, &opts}).runMethod(); err != nil {
			return err
		}
	}
	return nil
}

// instrument stands in for the pipeline under the sanitizer. Nothing simplifies the code first, which could drop a bug.
func instrument(m *parallel.Module, opts Options) error {
	passes := []string{"check-spaces", "rotate-while", "mark-polling"}
	if opts.InStep {
		passes = append(passes, "keep-in-step")
	}
	if err := RunPasses(m, passes, opts); err != nil {
		return err
	}
	if sanitize.Instrument(m); opts.Verify {
		return parallel.Verify(m)
	}
	return nil
}

func (u *unit) runMethod() error {
	switch {
	case u.f.Kernel == nil:
		return nil
	case u.f.Kernel.Method == parallel.Distribute:
		return u.runDistribute()
	}
	return u.run(threading)
}

func (u *unit) runDistribute() error {
	if err := u.run(separating); err != nil {
		return err
	}
	for range barrierDepth(u.f.Body) {
		if err := u.run(splitting); err != nil {
			return err
		}
	}
	return u.run(vectorising)
}

// barrierDepth returns how many levels of loops and ifs the deepest barrier in r is under, plus one; 0 if none.
func barrierDepth(r *parallel.Region) int {
	depth := 0
	for op := range r.Ops() {
		if op.Code == parallel.OpBarrier {
			depth = max(depth, 1)
		}
		for _, inner := range op.Regions() {
			if d := barrierDepth(inner); d > 0 && op.Code != parallel.OpParallel {
				depth = max(depth, d+1)
			} else {
				depth = max(depth, d)
			}
		}
	}
	return depth
}

// RunPasses runs the named passes, in order, on every function of m that they apply to.
func RunPasses(m *parallel.Module, names []string, opts Options) error {
	for _, name := range names {
		p, ok := findPass(allPasses(), name)
		if !ok {
			return diag.Errorf(parallel.Pos{}, "unknown pass %q", name)
		}
		_, forAll := findPass(preparing, name)
		for _, f := range m.Funcs {
			if f.Kernel == nil && !forAll {
				continue
			}
			if err := (&unit{m, f, &opts}).run([]pass{p}); err != nil {
				return err
			}
		}
	}
	return nil
}

// PassInfo describes a pass, or an optimisation within one, to users.
type PassInfo struct {
	Name, Summary string
	Optional      bool // whether Options.Disabled may name it
}

// Passes lists the passes in the order of the pipeline.
func Passes() []PassInfo {
	var infos []PassInfo
	for _, p := range allPasses() {
		if info := (PassInfo{p.name, p.summary, p.optional}); !slices.Contains(infos, info) {
			infos = append(infos, info)
		}
	}
	return infos
}

// Optimisations lists all that Options.Disabled may name.
func Optimisations() []PassInfo {
	infos := slices.DeleteFunc(Passes(), func(p PassInfo) bool { return !p.Optional })
	return slices.Concat(infos, []PassInfo{
		{knownBlocks, "make versions for the block shapes that the host code shows", true},
		{fuseBlocks, "add a version that runs narrow 2-D blocks side by side, to stream through rows", true},
	}, vectoriserOptimisations())
}

func checkDisabled(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(Optimisations(), func(p PassInfo) bool { return p.Name == name }) {
			return diag.Errorf(parallel.Pos{}, "unknown optimisation %q", name)
		}
	}
	return nil
}

func allPasses() []pass {
	return slices.Concat(preparing, threading, separating, splitting, vectorising)
}

func findPass(passes []pass, name string) (pass, bool) {
	if i := slices.IndexFunc(passes, func(p pass) bool { return p.name == name }); i >= 0 {
		return passes[i], true
	}
	return pass{}, false
}

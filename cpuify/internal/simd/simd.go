// Package simd vectorises across threads. In comes a kernel whose thread loops hold no barriers; out goes one whose
// thread loops are plain loops over vectors of threads.
//
// A step of such a loop runs one or more groups of threads, each a vector of neighbours along x. A value that is the
// same in all of a group's lanes stays scalar, and so does the base of one that has a stride. Divergent control flow
// becomes masks, and lanes that are masked off touch no memory.
package simd

import (
	"fmt"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

// Options steer the vectoriser.
type Options struct {
	Machine  target.Machine
	Lanes    int      // threads in a vector, a power of two; 0 follows the machine
	Disabled []string // names from Optimisations
	Remark   func(diag.Diagnostic)

	beyondBudget map[*parallel.Op]bool // loads that may not test for nearby lanes
	fewGathers   bool                  // whether the kernel can afford the code of large lookups
}

// The optimisations that can be switched off.
const (
	severalVectors = "several-vectors"
	maskFree       = "mask-free"
	wideAccesses   = "wide-accesses"
	tiles          = "tiles"
	scalarLoops    = "scalar-loops"
	lookups        = "lookups"
	twoRuns        = "two-runs"
	shortVectors   = "short-vectors"
	longVectors    = "long-vectors"
	oneRow         = "one-row"
	waterfalls     = "waterfalls"
	spanRows       = "span-rows"
	countQueues    = "count-queues"
	foldThreads    = "fold-threads"
)

// Optimisations lists what Options.Disabled may name.
var Optimisations = []struct{ Name, Summary string }{
	{severalVectors, "run several vectors of threads in each step"},
	{maskFree, "add a version without masks of code whose guard usually holds"},
	{wideAccesses, "use wide accesses and shuffles for small strides, in place of gathers"},
	{tiles, "move several rows of a 2-D block as one tile, transposing with shuffles"},
	{scalarLoops, "keep loops scalar where vectors would only gather"},
	{lookups, "pick from registers, in place of gathering from a small table or from nearby addresses"},
	{twoRuns, "use two masked accesses for a vector that crosses the end of a row"},
	{shortVectors, "use shorter vectors where that makes accesses contiguous"},
	{longVectors, "use twice the lanes where most values have 16 bits or fewer"},
	{oneRow, "divide an index once for a vector that lies in one row, and keep what follows from that scalar"},
	{waterfalls, "load each record once for all the lanes that want it, where threads walk a tree"},
	{spanRows, "fill a vector from several rows of a narrow block, where the work does not lie along those"},
	{countQueues, "compact the lanes that add to a shared histogram, and count its commonest bins by vectors"},
	{foldThreads, "give all the trips of a block-stride loop to one step's threads, to walk memory in order"},
}

func (o Options) enables(name string) bool { return !slices.Contains(o.Disabled, name) }

// Width returns the threads in a full vector.
func (o Options) Width() int {
	if o.Lanes > 0 {
		return min(o.Lanes, parallel.WarpSize)
	}
	return o.Machine.VectorBits() / 32
}

// Vectorise replaces each of f's thread loops.
func Vectorise(m *parallel.Module, f *parallel.Func, opts Options) {
	whole := parallel.Analyse(m, f, parallel.View{})
	k := *f.Kernel
	if k.Parts != [3]int{} {
		k.Block = [3]int{0, k.Parts[1], k.Parts[2]} // only the width is unknown
	}
	flat := f.Body.Find(readsY) == nil && k.Block[1]*k.Block[2] <= 1
	gathers := f.Body.Collect(func(op *parallel.Op) bool { return op.Code == parallel.OpLoad && IsScattered(whole, op) })
	opts.beyondBudget, opts.fewGathers = loadsBeyondBudget(whole, gathers), len(gathers) <= maxNearbyTests
	for _, loop := range f.ThreadLoops() {
		for _, inner := range loop.Body().Collect(parallel.Is(parallel.OpFor)) {
			if whole.Control(inner).Varies != 0 {
				rewrite.ForToWhile(inner)
			}
		}
		replace(m, whole, loop, &k, choosePlan(m, whole, &k, loop, flat, opts), opts)
	}
}

// VectoriseParts replaces a thread loop that stands for the parts of a split reduction, and so runs for threadIdx.x
// up to a power of two of its own. The parts are the lanes of vectors, or else interleaved scalar code.
func VectoriseParts(m *parallel.Module, f *parallel.Func, loop *parallel.Op, parts int, asLanes bool, opts Options) {
	p := plan{lanes: 1, across: parts, down: 1}
	if asLanes {
		p.lanes = min(parts, opts.Width())
		p.across = parts / p.lanes
	}
	opts.Remark = nil
	replace(m, parallel.Analyse(m, f, parallel.View{}), loop, &parallel.Kernel{Block: [3]int{parts, 1, 1}}, p, opts)
}

func replace(m *parallel.Module, whole *parallel.Analysis, loop *parallel.Op, k *parallel.Kernel, p plan, opts Options) {
	v := &vectoriser{plan: p, opts: opts, module: m, kernel: k, loop: loop, packs: packs{loop: loop}, remarked: map[remarkKey]bool{}}
	if p.lanes == 1 {
		dropPrefetches(whole, loop)
		widenCounters(whole, loop)
	}
	groupGuards(whole, loop)
	v.foldThreads(whole)
	v.prepare(whole)
	v.openQueues()
	v.emitLoop()
	for _, q := range v.queues {
		q.drain(parallel.Before(loop))
	}
	loop.Erase()
}

// vectoriser translates one thread loop.
type vectoriser struct {
	plan
	opts   Options
	module *parallel.Module
	kernel *parallel.Kernel
	loop   *parallel.Op
	a      *parallel.Analysis

	privateBytes map[*parallel.Op]int64 // for a whole group
	origins      []origin               // of each group in the current step
	values       map[*parallel.Value][]part
	versions     int                              // how many mask-free versions enclose the code being emitted
	edge         bool                             // whether it is the masked twin of one
	rowVersions  map[*parallel.Region]*rowVersion // nil where one was tried in vain
	inRowVersion bool                             // or in its twin
	packs        packs
	tail         *parallel.Op // what a folded loop leaves, which few vectors run
	queues       []queue      // of the counts that are put off
	missCounters map[*parallel.Op]*parallel.Value
	remarked     map[remarkKey]bool
}

// prepare rewrites the loop to suit the plan, and analyses the result.
func (v *vectoriser) prepare(whole *parallel.Analysis) {
	if v.linear {
		indexLinearly(v.loop, v.kernel)
	}
	v.privateBytes = map[*parallel.Op]int64{}
	for _, private := range v.loop.Body().Collect(parallel.Is(parallel.OpPrivate)) {
		v.privateBytes[private] = parallel.LaneStride(private) * int64(v.lanes)
		private.Size = rewrite.Interleave(private, int64(v.lanes))
		private.Align = min(private.Align, private.Size&-private.Size)
	}
	view := parallel.View{Lanes: v.lanes, Linear: v.linear, Together: true}
	widenIndices(whole.Refine(v.loop, view), v.loop)
	v.a = whole.Refine(v.loop, view)
	v.missCounters = map[*parallel.Op]*parallel.Value{}
	v.rowVersions = map[*parallel.Region]*rowVersion{}
	v.values = map[*parallel.Value][]part{}
}

type remarkKey struct {
	pos   parallel.Pos
	topic diag.Topic
}

// remark reports a decision about op, once however many times op is emitted.
func (v *vectoriser) remark(op *parallel.Op, topic diag.Topic, format string, args ...any) {
	if key := (remarkKey{op.Pos, topic}); v.opts.Remark != nil && !v.remarked[key] {
		v.remarked[key] = true
		remark := diag.Diagnostic{Pos: op.Pos, Topic: topic, Message: fmt.Sprintf(format, args...)}
		if topic == diag.Vectorised {
			remark.Amount = int64(v.lanes)
		}
		v.opts.Remark(remark)
	}
}

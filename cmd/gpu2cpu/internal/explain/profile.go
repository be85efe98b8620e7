package explain

import (
	"math"
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/internal/target"
	"gpu2cpu/parallel"
)

// work is a kind of thing that a loop spends its time on.
type work int

const (
	arithmetic work = iota
	accesses
	gathers
	scatters
	shuffles
	divisions
	libraryMath
	widenedFloats
	laneByLane
	scalarCode
	waiting
	workCount
)

// Guesses at what the IR does not say.
const (
	assumedTrips = 32
	callCycles   = 20 // of a call or an atomic, and of each register's worth of a math function
	vectorAccess = 2  // the cost of a load or store that the first cache may miss, in plain instructions
)

// loopProfile estimates one trip of a loop of vector code, without the loops in it.
type loopProfile struct {
	loop     *parallel.Op
	trips    float64      // in a block
	widening *parallel.Op // where it starts to compute with floats as doubles, if it does
	cycles   [workCount]float64
	dearest  [workCount]*parallel.Op // the first op that costs the most
	most     [workCount]float64
}

func (p *loopProfile) add(kind work, op *parallel.Op, cycles float64) {
	if p.cycles[kind] += cycles; cycles > p.most[kind] {
		p.dearest[kind], p.most[kind] = op, cycles
	}
}

func (p *loopProfile) total() (cycles float64) {
	for _, c := range p.cycles {
		cycles += c
	}
	return cycles
}

type profiler struct {
	machine target.Machine
	loops   []*loopProfile
}

// hottestLoop returns the loop that a kernel is likely to spend most time in, or nil if it is not vectorised or is idle.
func hottestLoop(f *parallel.Func, machine target.Machine) *loopProfile {
	if f.Kernel.Method != parallel.Distribute {
		return nil
	}
	p := profiler{machine: machine}
	for _, blocks := range f.Body.Collect(parallel.Is(parallel.OpParallel)) {
		p.loop(blocks, 1)
	}
	var hottest *loopProfile
	most := 0.0
	for _, loop := range p.loops {
		if cycles := loop.trips * loop.total(); cycles > most {
			hottest, most = loop, cycles
		}
	}
	return hottest
}

func (p *profiler) loop(loop *parallel.Op, trips float64) {
	profile := &loopProfile{loop: loop, trips: trips, widening: firstWidening(loop)}
	p.loops = append(p.loops, profile)
	p.region(loop.Body(), profile, 1)
	profile.dearest[widenedFloats] = profile.widening
	if last, length := longestChain(loop); last != nil {
		profile.add(waiting, last, max(float64(length)*p.machine.Prices().Latency-profile.total(), 0))
	}
}

// region adds the ops of r, which the given share of a loop's trips run.
func (p *profiler) region(r *parallel.Region, profile *loopProfile, share float64) {
	for op := range r.Ops() {
		switch {
		case op.IsLoop():
			p.loop(op, profile.trips*share*tripsOf(op))
		case op.Code == parallel.OpIf && op.Flags.Has(parallel.Likely):
			p.region(op.Then(), profile, share)
		case op.Code == parallel.OpIf && op.Flags.Has(parallel.Unlikely):
			p.region(op.Else(), profile, share)
		case op.Code == parallel.OpIf:
			const taken = 0.75 // many only skip what no lane needs
			p.region(op.Then(), profile, taken*share)
			p.region(op.Else(), profile, (1-taken)*share)
		case !isFree(op, profile.loop):
			kind, cycles := p.price(op)
			if profile.widening != nil && (kind == arithmetic || kind == divisions || kind == libraryMath) && worksOnDoubles(op) {
				kind = widenedFloats
			}
			profile.add(kind, op, share*cycles)
		}
	}
}

// isFree reports whether LLVM is likely to hoist op or fold it into an address, or to run it beside the real work.
func isFree(op, loop *parallel.Op) bool {
	if !op.IsPure() {
		return op.IsTerminator() || op.Code == parallel.OpPrivate || op.Code == parallel.OpScratch || op.Code == parallel.OpPrefetch
	}
	t := widestType(op)
	return !slices.ContainsFunc(op.Args(), loop.Defines) || op.Code == parallel.OpOffset || op.Code == parallel.OpBitcast ||
		op.Code == parallel.OpSplat || !t.IsVector() && t.Class != parallel.Float && !isDivision(op)
}

func (p *profiler) price(op *parallel.Op) (work, float64) {
	price, t := p.machine.Prices(), widestType(op)
	registers := math.Ceil(float64(t.Bits*max(t.Lanes, 1)) / float64(p.machine.VectorBits()))
	isAccess := op.Code == parallel.OpLoad || op.Code == parallel.OpStore
	switch {
	case op.Code == parallel.OpLoad && op.Addr().Type.IsVector():
		return gathers, price.Gather * float64(t.Lanes)
	case op.Code == parallel.OpStore && op.Addr().Type.IsVector():
		return scatters, price.Scatter * float64(t.Lanes)
	case !isAccess && !op.IsPure():
		return laneByLane, callCycles
	case op.IsLibraryMath():
		return libraryMath, callCycles * registers
	case isDivision(op) && t.IsVector():
		return divisions, price.VectorDivision * registers
	case isDivision(op):
		return divisions, price.ScalarDivision
	case !t.IsVector():
		return scalarCode, price.Scalar
	case isAccess:
		return accesses, vectorAccess * price.Vector * registers
	case op.Code == parallel.OpShuffle, op.Code == parallel.OpPermute, op.Code == parallel.OpCompress, op.Code == parallel.OpExtract, op.Code == parallel.OpInsert:
		return shuffles, 2 * price.Vector * registers // only one port does them
	}
	return arithmetic, price.Vector * registers
}

func isDivision(op *parallel.Op) bool {
	return op.Code == parallel.OpFDiv || op.Code == parallel.OpMath && op.Kind == "sqrt" || op.Code.Divides() && !op.Arg(1).IsConst()
}

// widestType returns the type of the data that op moves or works on.
func widestType(op *parallel.Op) parallel.Type {
	if op.Code == parallel.OpLoad || op.Code == parallel.OpStore {
		return op.AccessType()
	}
	widest := parallel.I1
	for _, v := range slices.Concat(op.Results(), op.Args()) {
		if v.Type.Bits*max(v.Type.Lanes, 1) > widest.Bits*max(widest.Lanes, 1) {
			widest = v.Type
		}
	}
	return widest
}

// firstWidening returns an op that makes a double of a float, in a loop that also narrows one again. It passes over
// functions such as powf, which do that by themselves: all their ops have the place of the call, and an operator has one.
func firstWidening(loop *parallel.Op) *parallel.Op {
	if loop.Body().Find(func(op *parallel.Op) bool { return op.Code == parallel.OpFPTrunc && worksOnDoubles(op) }) == nil {
		return nil
	}
	operators, isCall := map[parallel.Pos]parallel.Opcode{}, map[parallel.Pos]bool{}
	for op := range loop.Body().Walk() {
		if slices.Contains([]parallel.Opcode{parallel.OpFAdd, parallel.OpFSub, parallel.OpFMul, parallel.OpFDiv, parallel.OpMath}, op.Code) && worksOnDoubles(op) {
			if other, seen := operators[op.Pos]; seen && other != op.Code {
				isCall[op.Pos] = true
			}
			operators[op.Pos] = op.Code
		}
	}
	return loop.Body().Find(func(op *parallel.Op) bool {
		return op.Code == parallel.OpFPExt && worksOnDoubles(op) && !isCall[op.Pos]
	})
}

func worksOnDoubles(op *parallel.Op) bool { return widestType(op).Elem() == parallel.F64 }

func tripsOf(loop *parallel.Op) float64 {
	var first, bound, step *parallel.Value
	if loop.Code == parallel.OpFor {
		first, bound, step = loop.Lower(), loop.Upper(), loop.Step()
	} else if count, counted := facts.SoleCount(loop); counted {
		first, bound, step = count.First, count.Bound, count.Step
	} else {
		return assumedTrips
	}
	from, ok1 := first.Int()
	to, ok2 := bound.Int()
	by, ok3 := step.Int()
	if !ok1 || !ok2 || !ok3 || by == 0 {
		return assumedTrips
	}
	return max(float64(to-from)/float64(by), 1)
}

// longestChain returns the most floating-point ops that each wait for another from one trip to the next, and the last.
func longestChain(loop *parallel.Op) (last *parallel.Op, length int) {
	if !loop.IsLoop() {
		return nil, 0
	}
	depths := map[*parallel.Value]int{}
	for _, carried := range loop.Carried() {
		depths[carried] = 1
	}
	for op := range loop.Body().Ops() {
		for _, arg := range op.Args() {
			if depths[arg] > 0 && op.IsPure() && op.Result().Type.Class == parallel.Float {
				depths[op.Result()] = max(depths[op.Result()], depths[arg]+1)
			}
		}
	}
	for _, next := range loop.Body().Yielded() {
		if depths[next]-1 > length {
			last, length = next.Def(), depths[next]-1
		}
	}
	return last, length
}

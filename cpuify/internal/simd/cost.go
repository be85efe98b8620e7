package simd

import (
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

const (
	assumedTrips = 8
	fieldCycles  = 0.5  // for each lane, of a record that moves whole, or from a table in registers
	randomShare  = 0.35 // of the branches on data, those that are as good as random
)

// costs estimates the cycles that one thread takes in a thread loop, as a lane of vectors and as scalar code.
type costs struct {
	vector, scalar float64
	scattered      float64 // the part of vector that goes on gathers and scatters
	strided        float64 // what shuffling the fields of records would add to it
}

func (v surveyor) costsOf(r *parallel.Region, inLoop bool) costs {
	var c costs
	a, lanes, price := v.a, float64(v.a.Lanes), v.opts.Machine.Prices()
	fields := map[*parallel.Value]int{}
	for op := range r.Ops() {
		if IsScattered(a, op) {
			base, _ := facts.BaseOf(op.Addr())
			fields[base]++
		}
	}
	for op := range r.Ops() {
		for _, inner := range op.Regions() {
			nested, trips, idle := v.costsOf(inner, inLoop || op.IsLoop()), 1.0, 1.0
			if op.IsLoop() {
				trips = assumedTrips
			}
			if op.IsLoop() && inner.Find((*parallel.Op).IsLoop) == nil && dependsOnData(a, loopCondition(op), 4) {
				idle = 2 // half of the lanes have finished
			}
			c.vector, c.scalar = c.vector+trips*idle*nested.vector, c.scalar+trips*nested.scalar
			c.scattered, c.strided = c.scattered+trips*idle*nested.scattered, c.strided+trips*idle*nested.strided
		}
		if isStrided(a, op) {
			c.strided += fieldCycles
		}
		switch {
		case IsScattered(a, op):
			base, _ := facts.BaseOf(op.Addr())
			cost := v.scatteredCost(op, fields[base])
			c.vector, c.scalar, c.scattered = c.vector+cost, c.scalar+price.Scalar, c.scattered+cost
			if inLoop && op.Code == parallel.OpLoad && a.Of(op.Addr()).Space != parallel.PrivateSpace {
				c.scalar += price.Latency
			}
		case op.Code == parallel.OpIf && dependsOnData(a, op.Cond(), 4):
			c.scalar += randomShare * price.Branch
		case op.IsTerminator(), op.Code == parallel.OpOffset, op.Code == parallel.OpSExt, op.Code == parallel.OpZExt,
			len(op.Results()) > 0 && a.Of(op.Result()).Layout.IsUniform():
		case op.IsPure() && !rewrite.IsCheap(op):
			c.vector, c.scalar = c.vector+price.VectorDivision/lanes, c.scalar+price.ScalarDivision
		case inLoop && op.IsPure() && op.Result().Type.Class == parallel.Float:
			c.vector, c.scalar = c.vector+price.Vector/lanes, c.scalar+price.Latency/4
		default:
			c.vector, c.scalar = c.vector+price.Vector/lanes, c.scalar+price.Scalar
		}
	}
	return c
}

func loopCondition(loop *parallel.Op) *parallel.Value {
	if loop.Code == parallel.OpFor {
		return loop.Upper()
	}
	return loop.Body().Terminator().Cond()
}

// scatteredCost returns what a lane pays for an access, if so many share its base.
func (v surveyor) scatteredCost(op *parallel.Op, fields int) float64 {
	cost := v.opts.Machine.Prices().Gather
	switch {
	case fields > 1 && v.suitsWaterfall(op):
		cost = waterfallCycles / float64(v.a.Lanes)
	case fields > 2, op.Code == parallel.OpLoad && v.isTableLookup(op):
		cost = fieldCycles
	case op.Code == parallel.OpStore:
		cost = v.opts.Machine.Prices().Scatter
	}
	if rows := v.kernel.Block[1]; rows > 1 && op.Code == parallel.OpLoad && v.a.Of(op.Addr()).Varies == parallel.AlongX {
		cost /= float64(min(rows, maxGroups)) // the rows of a step share it
	}
	return cost
}

func (v surveyor) isTableLookup(load *parallel.Op) bool { return v.lookupBytes(load) > 0 }

// lookupBytes returns the size of the table that a load can look up in registers, or 0.
func (v surveyor) lookupBytes(load *parallel.Op) int64 {
	if x, ok := splitAddress(v.a, load.Addr()); ok && canPick(load) {
		if t, ok := x.table(v.a, v.module, load.AccessType().ElemSize(), v.opts); ok {
			return t.bytes
		}
	}
	return 0
}

func dependsOnData(a *parallel.Analysis, x *parallel.Value, depth int) bool {
	op := x.Def()
	return a.Of(x).Layout.IsDynamic && (op == nil || !op.IsPure() || depth == 0 ||
		slices.ContainsFunc(op.Args(), func(arg *parallel.Value) bool { return dependsOnData(a, arg, depth-1) }))
}

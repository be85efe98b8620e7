package simd

import (
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// runsAlone reports whether each lane should run a loop by itself, though its warp is in step around the loop.
//
// That is for a walk along each lane's own list, where vectors would only gather. No program can count on such trips
// being in step, since nvcc unrolls the loop and so lines up different trips of different lanes.
func (v *vectoriser) runsAlone(loop *parallel.Op) bool {
	const depth = 4
	return v.loopsAlone && v.down == 1 && loop.Code == parallel.OpWhile && dependsOnData(v.a, loop.Body().Terminator().Cond(), depth) &&
		loop.Body().Find(needsThread) == nil
}

// needsThread reports whether a copy of op would have to know which thread it runs for.
func needsThread(op *parallel.Op) bool {
	return op.Code == parallel.OpThreadIdx || op.Code == parallel.OpThreadID || op.Code == parallel.OpPrivate ||
		op.Effects().Has(parallel.Synchronises)
}

// aloneLoop emits a scalar copy of a loop, and runs it for each active lane of the step in turn.
func (v *vectoriser) aloneLoop(b *parallel.Builder, loop *parallel.Op, m mask) {
	v.remark(loop.Body().Terminator(), diag.Optimised, "each thread runs this loop alone, since vectors would only gather")
	inputs := inputsOf(loop)
	used := slices.DeleteFunc(slices.Clone(loop.Results()), func(x *parallel.Value) bool { return len(x.Uses()) == 0 })
	results := make([][]*parallel.Value, v.groups())
	for g := range results {
		results[g] = v.eachLane(b, inputs, used, g, m.of(g), false, func(b *parallel.Builder, _ *parallel.Value, args []*parallel.Value) []*parallel.Value {
			scalars := parallel.Mapping{}
			scalars.SetAll(inputs, args)
			for _, prefetch := range b.Clone(loop, scalars).Body().Collect(parallel.Is(parallel.OpPrefetch)) {
				prefetch.Erase() // it is for whole vectors
			}
			return scalars.GetAll(used)
		})
	}
	for i, result := range used {
		v.define(result, func(g int) part { return v.fromVector(b, result, results[g][i]) })
	}
}

// inputsOf returns the values from outside that an op, or any nested in it, uses.
func inputsOf(op *parallel.Op) []*parallel.Value {
	var inputs []*parallel.Value
	seen := map[*parallel.Value]bool{}
	for inner := range op.Walk() {
		for _, arg := range inner.Args() {
			if !arg.IsLiteral() && !op.Defines(arg) && !seen[arg] {
				inputs, seen[arg] = append(inputs, arg), true
			}
		}
	}
	return inputs
}

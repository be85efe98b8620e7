package simd

import (
	"cmp"
	"slices"

	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// Threads that walk a tree start at one node, and neighbours mostly choose alike. So the lanes of a step want only a few
// records between them. A waterfall loop takes the first lane that is left, loads its record as scalars, and broadcasts
// that to all the lanes that want it. It gives way to a gather once it serves too few.

const (
	maxRecordFields = 16
	lanesPerRecord  = 3   // that a gather serves in the time of one trip
	firstCredit     = 12  // lanes, since the first may be alone
	waterfallCycles = 4.0 // for each field, in all its trips
)

// takesFewValues reports whether a value that varies does so only through the choices that threads have made. It is a guess.
func takesFewValues(a *parallel.Analysis, value *parallel.Value) bool {
	const mostValues = 200
	seen := map[*parallel.Value]bool{}
	var many func(x *parallel.Value) bool
	many = func(x *parallel.Value) bool {
		fact, op := a.Of(x), x.Def()
		if seen[x] || x.Type == parallel.I1 || fact.Layout.IsUniform() || facts.IsParameter(x) || x.DefinedBy(parallel.OpPrivate) != nil {
			return false
		}
		seen[x] = true
		switch {
		case len(seen) > mostValues || !fact.Layout.IsDynamic:
			return true
		case op != nil && op.Code == parallel.OpLoad && a.Of(op.Addr()).Space == parallel.PrivateSpace:
			array := facts.RootOf(op.Addr()).DefinedBy(parallel.OpPrivate)
			return array == nil || array.IsPerBlock() || slices.ContainsFunc(facts.UsesOf(array.Result()).Accesses, func(access *parallel.Op) bool {
				return access.Code != parallel.OpLoad && (access.Code != parallel.OpStore || many(access.Stored()))
			})
		case op == nil || len(op.Regions()) > 0:
			return slices.ContainsFunc(sourcesOf(x), many)
		}
		return len(op.Args()) == 0 || op.Effects()&^parallel.Reads != 0 || slices.ContainsFunc(op.Args(), many)
	}
	return a.Of(value).Layout.IsDynamic && !many(value)
}

// sourcesOf returns the values that flow to an argument of a loop's region, or to a result of a loop or an if.
func sourcesOf(x *parallel.Value) (sources []*parallel.Value) {
	if op := x.Def(); op != nil {
		for _, r := range op.Regions() {
			sources = append(sources, r.Yielded()[x.Index()])
		}
		return sources
	}
	loop := x.Region().Owner()
	if i := slices.Index(loop.Carried(), x); i >= 0 {
		return []*parallel.Value{loop.Inits()[i], loop.Body().Yielded()[i]}
	}
	return []*parallel.Value{loop.Lower(), loop.Step()}
}

// suitsWaterfall reports whether a load's record should come through a waterfall loop, if more of it is loaded.
func (v surveyor) suitsWaterfall(op *parallel.Op) bool {
	space := v.a.Of(op.Addr()).Space
	return op.Code == parallel.OpLoad && v.a.Lanes >= 2*lanesPerRecord && space != parallel.PrivateSpace && v.opts.enables(waterfalls) &&
		op.OutermostLoop(nil) != nil && takesFewValues(v.a, op.Addr()) && !v.isTableLookup(op)
}

// fitsWaterfall reports whether so many lanes make one vector, whose mask fits in an i64.
func fitsWaterfall(lanes int) bool { return lanes <= 64 && lanes == powerOfTwoAbove(lanes) }

// waterfall loads a bundle for some groups at once.
type waterfall struct {
	*vectoriser
	*bundle
	keys    *parallel.Value                                                  // what tells the records of all their lanes apart
	first   func(b *parallel.Builder, lanes *parallel.Value) *parallel.Value // the key of the first that is on
	address func(b *parallel.Builder, key *parallel.Value) *parallel.Value
}

// loadByWaterfall returns the vector of each member, for one group after another. If that fails it calls plain.
func (v *vectoriser) loadByWaterfall(b *parallel.Builder, all *bundle, groups []int, m mask, plain func(*parallel.Builder) []*parallel.Value) []*parallel.Value {
	v.remark(all.members[0], diag.Optimised, "each record that the lanes want is loaded once, while those are few")
	w := v.newWaterfall(b, all, groups)
	var active []*parallel.Value
	for _, g := range groups {
		active = append(active, cmp.Or(v.activeLanes(b, m, g, v.a.Of(all.base).Varies).on, parallel.ConstInt(parallel.I1.Vector(v.lanes), -1)))
	}
	// Where the threads have parted, trying costs as much again as the gather. So a score, which a failure raises and a
	// success lowers, stops the tries for a while. They then get a few chances.
	const failure, patience, afterRest, endOfRest = 4, 32, 16, 2048
	score := v.missCounter(all.members[1]) // the first's is the gather's
	before := b.Load(parallel.I32, score)
	var undefs []*parallel.Value
	for range groups {
		for _, member := range all.members {
			undefs = append(undefs, parallel.Undef(member.AccessType().Vector(v.lanes)))
		}
	}
	tried := b.If(b.ICmp(parallel.ULT, before, rewrite.Int32(patience)), func(b *parallel.Builder) []*parallel.Value {
		left, vectors := w.run(b, rewrite.Concatenate(b, active))
		return append([]*parallel.Value{b.Reduce(parallel.Or, left)}, vectors...)
	}, rewrite.Yielding(append([]*parallel.Value{parallel.Bool(true)}, undefs...)...)).Results()
	gaveWay := b.If(tried[0], func(b *parallel.Builder) []*parallel.Value {
		rested := b.ICmp(parallel.UGE, before, rewrite.Int32(endOfRest))
		b.Store(score, b.Select(rested, rewrite.Int32(afterRest), rewrite.With(b, parallel.OpAdd, before, failure)))
		return plain(b)
	}, func(b *parallel.Builder) []*parallel.Value {
		b.Store(score, rewrite.With(b, parallel.OpSMax, rewrite.With(b, parallel.OpAdd, before, -1), 0))
		return tried[1:]
	})
	gaveWay.Flags = parallel.Unlikely
	return gaveWay.Results()
}

// run serves the active lanes while it has credit, and returns those that are left.
func (w waterfall) run(b *parallel.Builder, active *parallel.Value) (left *parallel.Value, vectors []*parallel.Value) {
	// The state is the lanes that are left, the credit, and the vectors.
	state := w.trip(b, []*parallel.Value{active, rewrite.Int64(firstCredit)})
	state = b.If(b.Reduce(parallel.Or, state[0]), func(b *parallel.Builder) []*parallel.Value {
		return b.DoWhile(state, func(b *parallel.Builder, state []*parallel.Value) (*parallel.Value, []*parallel.Value) {
			next := w.trip(b, state)
			return rewrite.And(b, b.Reduce(parallel.Or, next[0]), b.ICmp(parallel.SGE, next[1], rewrite.Int64(0))), next
		}).Results()
	}, rewrite.Yielding(state...)).Results()
	return state[0], state[2:]
}

func (v *vectoriser) newWaterfall(b *parallel.Builder, all *bundle, groups []int) waterfall {
	w := waterfall{vectoriser: v, bundle: all}
	key := all.base
	w.address = func(_ *parallel.Builder, key *parallel.Value) *parallel.Value { return key }
	if x, ok := splitAddress(v.a, all.base); ok && x.index.Type == parallel.I32 && len(x.uniform) == 0 && v.isScalar(v.a.Of(x.root)) {
		key = x.index
		w.address = func(b *parallel.Builder, key *parallel.Value) *parallel.Value {
			return b.Offset(v.part(x.root, 0).base, b.Convert(x.extend, key, parallel.I64), x.scale)
		}
	}
	var keys []*parallel.Value
	for _, g := range groups {
		keys = append(keys, v.vector(b, key, g))
	}
	if w.keys = rewrite.Concatenate(b, keys); v.canCompress(w.keys.Type) {
		w.first = func(b *parallel.Builder, lanes *parallel.Value) *parallel.Value {
			return b.Extract(b.Compress(w.keys, lanes), rewrite.Int32(0))
		}
		return w
	}
	read := stage(b, w.keys, parallel.Volatile)
	w.first = func(b *parallel.Builder, lanes *parallel.Value) *parallel.Value {
		return read(b, b.Convert(parallel.OpTrunc, b.Math(parallel.CTZ, maskAs(b, lanes, parallel.I64)), parallel.I32))
	}
	return w
}

// trip serves the first lane that is left, and its like. A state with no vectors yet gets that record in all lanes.
func (w waterfall) trip(b *parallel.Builder, state []*parallel.Value) []*parallel.Value {
	left, credit, vectors := state[0], state[1], state[2:]
	key := w.first(b, left)
	record, alike := w.address(b, key), b.ICmp(parallel.EQ, w.keys, b.Splat(key, left.Type.Lanes))
	var fields, next []*parallel.Value
	for i, member := range w.members {
		at := b.Offset(record, rewrite.Int64(w.offsets[i]), member.AccessType().ElemSize())
		fields = append(fields, b.Splat(b.Value(parallel.OpLoad, member.Attrs, member.AccessType(), at), w.lanes))
	}
	for _, wanted := range rewrite.Split(b, alike, left.Type.Lanes/w.lanes) {
		for _, field := range fields {
			if len(vectors) > 0 {
				field = b.Select(wanted, field, vectors[len(next)])
			}
			next = append(next, field)
		}
	}
	served := b.Math(parallel.PopCount, maskAs(b, b.Binary(parallel.OpAnd, left, alike), parallel.I64))
	credit = rewrite.With(b, parallel.OpAdd, b.Binary(parallel.OpAdd, credit, served), -lanesPerRecord)
	return append([]*parallel.Value{b.Binary(parallel.OpAnd, left, b.Not(alike)), credit}, next...)
}

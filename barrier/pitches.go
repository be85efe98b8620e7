package barrier

import (
	"cmp"
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// largest bounds the steps and extents that are multiplied, and the least value of a pitch.
const largest = 1 << 30

// pitchesOf adds to a list how large a launch's arguments must be for some subscripts to tell elements of a size apart. In
// a[(z * m + y) * n + x], n must hold all the x, and m all the y. It fails unless each subscript nests in the next like that.
func pitchesOf(f *parallel.Func, subscripts []subscript, size int64, pitches []parallel.Pitch) ([]parallel.Pitch, bool) {
	inner := subscript{factor: size, extent: 1}
	for _, s := range slices.SortedStableFunc(slices.Values(subscripts), func(x, y subscript) int {
		return cmp.Or(cmp.Compare(len(x.pitches), len(y.pitches)), cmp.Compare(x.step(), y.step()))
	}) {
		more, ok := inner.fitsIn(f, s)
		if !ok {
			return nil, false
		}
		for _, p := range more {
			if !slices.Contains(pitches, p) {
				pitches = append(pitches, p)
			}
		}
		inner = s
	}
	return pitches, true
}

// fitsIn returns what it takes for all the steps of s to lie within one of outer.
func (s subscript) fitsIn(f *parallel.Func, outer subscript) (pitches []parallel.Pitch, ok bool) {
	factors, nests := without(outer.pitches, s.pitches)
	need := parallel.Pitch{Least: 1}
	switch {
	case !nests || s.step() > largest || s.extent > largest || outer.step() == 0:
		return nil, false
	case s.step() <= outer.step() && slices.ContainsFunc(s.bounds, func(bound *parallel.Value) bool { return slices.ContainsFunc(factors, bound.Same) }):
	case s.extent == 0:
		return nil, false
	default:
		need = parallel.Pitch{Least: divideUp(s.step()*s.extent, outer.step()), Per: s.per}
	}
	// Constants and dimensions make up some of that, and the first other factor must make up the rest.
	var others []*parallel.Value
	for _, factor := range factors {
		if times, dims, known := asDimension(factor); known {
			need.Least, need.Per = divideUp(need.Least, times), need.Per&^dims
		} else {
			others = append(others, factor)
		}
	}
	if len(factors) == 0 && need.Per&parallel.GridDims == 0 && need.Per != 0 { // no block is wider than this
		return nil, s.step()*parallel.MaxBlockThreads <= outer.step()
	}
	for _, factor := range others {
		more, ok := atLeast(f, factor, need)
		if !ok {
			return nil, false
		}
		pitches, need = append(pitches, more...), parallel.Pitch{Least: 1}
	}
	return pitches, need == parallel.Pitch{Least: 1}
}

func divideUp(x, y int64) int64 { return (x + y - 1) / y }

// asDimension recognises a positive constant, or that times a dimension of the launch.
func asDimension(v *parallel.Value) (times int64, dims parallel.Dims, known bool) {
	terms := facts.TermsOf(v)
	if len(terms) != 1 || terms[0].Factor < 1 {
		return 0, 0, false
	}
	switch op, times := terms[0].Value.Def(), terms[0].Factor; {
	case op == nil:
		n, _ := terms[0].Value.Int()
		return n * times, 0, 0 < n && n < 1<<31
	case op.Code == parallel.OpBlockDim:
		return times, parallel.BlockDim(op.Kind), true
	case op.Code == parallel.OpGridDim:
		return times, parallel.GridDim(op.Kind), true
	}
	return 0, 0, false
}

// atLeast says what a launch needs for a sum of its arguments to be so large: the first must be, and none may be negative.
func atLeast(f *parallel.Func, sum *parallel.Value, need parallel.Pitch) (pitches []parallel.Pitch, ok bool) {
	need.Least -= min(facts.AffineOf(sum).Constant, 0)
	terms := slices.DeleteFunc(facts.TermsOf(sum), func(t facts.Term) bool { return t.Value.IsConst() })
	slices.SortStableFunc(terms, func(x, y facts.Term) int { return cmp.Compare(x.Factor, y.Factor) }) // as in 2 * halo + n
	for _, term := range terms {
		argument := term.Value
		need.Bits = argument.Type.Bits
		if field := argument.DefinedBy(parallel.OpField); field != nil {
			argument, need.Offset = field.Arg(0), field.Offset
		}
		if need.Param = slices.Index(f.Body.Args(), argument); term.Factor < 1 || need.Param < 0 || need.Bits != 32 && need.Bits != 64 {
			return nil, false
		}
		pitches, need = append(pitches, need), parallel.Pitch{}
	}
	return pitches, len(pitches) > 0 && 0 < pitches[0].Least && pitches[0].Least <= largest
}

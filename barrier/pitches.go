package barrier

import (
	"cmp"
	"slices"

	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// pitchesOf returns how large a launch's arguments must be for the rows of an array not to overlap. In
// a[(z * m + y) * n + x], n must hold all the x, and m all the y. It fails unless the rows nest like that.
func pitchesOf(f *parallel.Func, subscripts []subscript, size int64) (pitches []parallel.Pitch, ok bool) {
	rest := slices.SortedStableFunc(slices.Values(subscripts), func(x, y subscript) int {
		return cmp.Or(cmp.Compare(len(x.pitches), len(y.pitches)), cmp.Compare(x.step(), y.step()))
	})
	// The longest step so far, which covers all that the lesser ones reach. An element is one step of its size.
	last := subscript{factor: size}
	for _, s := range rest {
		extra, nests := without(s.pitches, last.pitches)
		if !nests || len(extra) == 0 && !slices.Equal(s.pitches, last.pitches) {
			return nil, false
		}
		for i, factor := range extra {
			need := parallel.Pitch{Least: 1}
			if i == 0 && (last.index == nil || last.isThread()) { // a loop's bound is one of the factors
				need = last.room(f, s.step())
			}
			more, ok := atLeast(f, factor, need)
			if !ok {
				return nil, false
			}
			pitches = append(pitches, more...)
		}
		last = s
	}
	return pitches, true
}

// room returns how many of another step it takes to pass all the values of s.
func (s subscript) room(f *parallel.Func, step int64) parallel.Pitch {
	need := parallel.Pitch{Least: (s.step() + step - 1) / step}
	switch {
	case s.index == nil:
	case f.Kernel.Block == [3]int{}:
		need.Per = s.index.Def().Kind
	default:
		need.Least *= s.extent(f)
	}
	return need
}

// without takes some values out of a list, and reports whether all were in it.
func without(list, some []*parallel.Value) ([]*parallel.Value, bool) {
	list = slices.Clone(list)
	for _, v := range some {
		i := slices.IndexFunc(list, v.Same)
		if i < 0 {
			return nil, false
		}
		list = slices.Delete(list, i, i+1)
	}
	return list, true
}

// atLeast says what a launch needs for a value to be so large. It fails unless that follows from one argument.
func atLeast(f *parallel.Func, v *parallel.Value, need parallel.Pitch) ([]parallel.Pitch, bool) {
	const largest = 1 << 30
	if op := v.Def(); op != nil && (op.Code == parallel.OpBlockDim || op.Code == parallel.OpGridDim) {
		return nil, need == parallel.Pitch{Least: 1}
	}
	sum := facts.AffineOf(v)
	if len(sum.Terms) == 0 {
		return nil, need.Per == "" && sum.Constant >= need.Least
	}
	need.Least -= min(sum.Constant, 0)
	for argument, factor := range sum.Terms {
		need.Bits = argument.Type.Bits
		if field := argument.DefinedBy(parallel.OpField); field != nil {
			argument, need.Offset = field.Arg(0), field.Offset
		}
		need.Param = slices.Index(f.Body.Args(), argument)
		if len(sum.Terms) > 1 || factor < 1 || need.Param < 0 || need.Least > largest || need.Bits != 32 && need.Bits != 64 {
			return nil, false
		}
	}
	return []parallel.Pitch{need}, true
}

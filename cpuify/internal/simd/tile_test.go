package simd

import (
	"testing"

	"gpu2cpu/parallel"
)

// inputs returns a builder, and n vectors for it to shuffle.
func inputs(t *testing.T, n, lanes int) (*parallel.Builder, []*parallel.Value) {
	t.Helper()
	m, err := parallel.Parse("in.pir", "kernel @k() { parallel blocks { parallel threads { } } }")
	if err != nil {
		t.Fatal(err)
	}
	b, vectors := parallel.AtStart(m.Funcs[0].Body, m.Funcs[0].Pos), make([]*parallel.Value, n)
	for i := range vectors {
		vectors[i] = b.Iota(parallel.I32.Vector(lanes))
	}
	return b, vectors
}

// element is one lane of one vector.
type element struct {
	vector *parallel.Value
	lane   int
}

// source follows an element back through the shuffles that made it.
func (e element) source() element {
	op := e.vector.DefinedBy(parallel.OpShuffle)
	if op == nil {
		return e
	}
	from, lanes := op.Lanes[e.lane], op.Arg(0).Type.Lanes
	return element{op.Arg(from / lanes), from % lanes}.source()
}

func TestRecordsAndFieldsTranspose(t *testing.T) {
	for _, n := range []int{1, 2, 4, 8} {
		for _, lanes := range []int{2, 4, 8, 16} {
			b, in := inputs(t, n, lanes)
			fields, records := deinterleave(b, in), interleave(b, in)
			for at := range n * lanes {
				record, field := at/n, at%n
				if (element{fields[field], record}).source() != (element{in[at/lanes], at % lanes}) {
					t.Errorf("%d vectors of %d: deinterleave misplaces field %d of record %d", n, lanes, field, record)
				}
				if (element{records[at/lanes], at % lanes}).source() != (element{in[field], record}) {
					t.Errorf("%d vectors of %d: interleave misplaces field %d of record %d", n, lanes, field, record)
				}
			}
		}
	}
}

func TestSquaresTranspose(t *testing.T) {
	const lanes = 16
	for _, side := range []int{2, 4, 8, 16} {
		b, in := inputs(t, side, lanes)
		for row, vector := range interleaveWithin(b, in, side) {
			for lane := range lanes {
				column := lane % side
				if (element{vector, lane}).source() != (element{in[column], lane - column + row}) {
					t.Errorf("squares of %d: lane %d of row %d is misplaced", side, lane, row)
				}
			}
		}
	}
}

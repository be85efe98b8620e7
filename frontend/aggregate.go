package frontend

import (
	"slices"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/frontend/internal/ops"
	"gpu2cpu/parallel"
)

// member imports extractvalue and insertvalue.
func (f *funcImporter) member(in *llvm.Instr) scalars {
	whole, t := f.operand(in.Args[0]), in.Args[0].Type
	first := int64(0)
	for _, index := range in.Indices {
		if t.Kind == llvm.Struct {
			for _, field := range t.Fields[:index] {
				first += field.Scalars
			}
		} else {
			first += index * t.Elem.Scalars
		}
		t, _ = t.Member(index)
	}
	if in.Op == "extractvalue" {
		return whole[first : first+t.Scalars]
	}
	return slices.Concat(whole[:first], f.operand(in.Args[1]), whole[first+t.Scalars:])
}

// element imports extractelement and insertelement.
func (f *funcImporter) element(in *llvm.Instr) scalars {
	lanes := slices.Clone(f.operand(in.Args[0]))
	index := f.Resize(parallel.OpZExt, f.scalar(in.Args[len(in.Args)-1]), 64)
	known, isKnown := in.Args[len(in.Args)-1].Int()
	pick := func(lane int, ifNamed, otherwise *parallel.Value) *parallel.Value {
		if !isKnown {
			return f.Select(f.ICmp(parallel.EQ, index, ops.Like(index, int64(lane))), ifNamed, otherwise)
		} else if known == int64(lane) {
			return ifNamed
		}
		return otherwise
	}
	if in.Op == "insertelement" {
		inserted := f.scalar(in.Args[1])
		for lane, old := range lanes {
			lanes[lane] = pick(lane, inserted, old)
		}
		return lanes
	}
	for lane := 1; lane < len(lanes); lane++ {
		lanes[0] = pick(lane, lanes[lane], lanes[0])
	}
	return lanes[:1]
}

func (f *funcImporter) shuffleVector(in *llvm.Instr) scalars {
	joined := f.operands(in.Args[:2])
	var lanes scalars
	for _, index := range f.operand(in.Args[2]) {
		if index.IsUndef() {
			lanes = append(lanes, parallel.Undef(joined[0].Type))
		} else {
			lanes = append(lanes, joined[index.Bits()])
		}
	}
	return lanes
}

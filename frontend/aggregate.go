package frontend

import (
	"slices"

	"gpu2cpu/frontend/internal/llvm"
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
	index := f.resize(parallel.OpZExt, f.scalar(in.Args[len(in.Args)-1]), 64)
	known, isKnown := in.Args[len(in.Args)-1].Int()
	pick := func(lane int, ifNamed, otherwise *parallel.Value) *parallel.Value {
		if !isKnown {
			return f.Select(f.ICmp(parallel.EQ, index, like(index, int64(lane))), ifNamed, otherwise)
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

// repack deals the bits of some scalars of one type, lowest first, into scalars of another.
func (f *funcImporter) repack(from scalars, to []parallel.Type) scalars {
	fromBits := from[0].Type.Bits
	results := make(scalars, len(to))
	for i, t := range to {
		if t.Bits == fromBits {
			results[i] = f.reinterpret(from[i], t)
			continue
		}
		var bits *parallel.Value
		start := i * t.Bits
		for source := start / fromBits; source*fromBits < start+t.Bits; source++ {
			piece := f.bitsOf(from[source])
			if skipped := start - source*fromBits; skipped > 0 {
				piece = f.with(parallel.OpLShr, piece, int64(skipped))
			}
			bits = f.either(bits, f.placeBits(piece, max(source*fromBits-start, 0), t.Bits))
		}
		results[i] = f.reinterpret(bits, t)
	}
	return results
}

// placeBits returns an integer of the given width that is zero but for x, from one bit upward.
func (f *funcImporter) placeBits(x *parallel.Value, lowest, width int) *parallel.Value {
	if x = f.resize(parallel.OpZExt, x, width); lowest > 0 {
		return f.with(parallel.OpShl, x, int64(lowest))
	}
	return x
}

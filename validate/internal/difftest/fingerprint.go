package difftest

import (
	"hash/maphash"
	"math/bits"

	"gpu2cpu/parallel"
)

var fingerprintSeed = maphash.MakeSeed()

// fingerprint changes whenever a pass changes f in a way that can change what it does.
func fingerprint(f *parallel.Func) uint64 {
	var sum uint64
	add := func(x uint64) { sum = (bits.RotateLeft64(sum, 23) ^ x) * 0x9e3779b97f4a7c15 }
	for op := range f.Body.Walk() {
		add(maphash.Comparable(fingerprintSeed, struct {
			op     *parallel.Op
			parent *parallel.Region
			name   string
		}{op, op.Parent(), string(op.Kind) + op.Symbol}))
		for _, n := range [...]int64{int64(op.Code), int64(op.Flags), op.Size, op.Align, op.Scale, op.Offset, op.Error} {
			add(uint64(n))
		}
		for _, lane := range op.Lanes {
			add(uint64(lane))
		}
		for _, arg := range op.Args() {
			if add(uint64(arg.Type.Lanes<<16 + arg.Type.Bits<<4 + int(arg.Type.Class))); arg.IsConst() {
				add(arg.Bits())
			} else {
				add(maphash.Comparable(fingerprintSeed, arg))
			}
		}
	}
	return sum
}

package interp

import (
	"math/big"
	"math/bits"

	"gpu2cpu/parallel"
)

// computeWide computes one lane of an op on integers of which some are wider than 64 bits.
func (t *thread) computeWide(in *instruction, first, second operand) *big.Int {
	a, b, z := t.wide(first, isSigned(in.Op)), t.wide(second, isSigned(in.Op)), new(big.Int)
	switch in.Code {
	case parallel.OpTrunc, parallel.OpZExt, parallel.OpSExt:
		return a
	case parallel.OpAdd:
		return z.Add(a, b)
	case parallel.OpSub:
		return z.Sub(a, b)
	case parallel.OpMul:
		return z.Mul(a, b)
	case parallel.OpSDiv, parallel.OpUDiv:
		return z.Quo(a, nonZero(b))
	case parallel.OpSRem, parallel.OpURem:
		return z.Rem(a, nonZero(b))
	case parallel.OpAnd:
		return z.And(a, b)
	case parallel.OpOr:
		return z.Or(a, b)
	case parallel.OpXor:
		return z.Xor(a, b)
	case parallel.OpShl:
		return z.Lsh(a, shiftAmount(b))
	case parallel.OpLShr, parallel.OpAShr:
		return z.Rsh(a, shiftAmount(b))
	case parallel.OpSMin, parallel.OpUMin:
		return [2]*big.Int{a, b}[bit(a.Cmp(b) > 0)]
	case parallel.OpSMax, parallel.OpUMax:
		return [2]*big.Int{a, b}[bit(a.Cmp(b) < 0)]
	case parallel.OpICmp:
		return z.SetUint64(bit(holds(relationOf(in.Kind), a.Cmp(b), 0)))
	case parallel.OpMath:
		return t.wideBits(in.Kind, first)
	}
	t.fail(NotModelled, "%s from %s to %s", in.Code, in.Arg(0).Type, in.Result().Type)
	return nil
}

func (t *thread) wideBits(kind parallel.Kind, o operand) *big.Int {
	x, z := t.wide(o, false), new(big.Int)
	switch kind {
	case parallel.PopCount:
		return z.SetInt64(int64(bits.OnesCount64(t.words(o)[0]) + bits.OnesCount64(t.words(o)[1])))
	case parallel.CLZ:
		return z.SetInt64(int64(o.Bits - x.BitLen()))
	case parallel.CTZ:
		return z.SetUint64(uint64(x.SetBit(x, o.Bits, 1).TrailingZeroBits()))
	}
	group := 1
	if kind == "bswap" {
		group = 8
	}
	for i := range o.Bits {
		z.SetBit(z, o.Bits-group-i+2*(i%group), x.Bit(i))
	}
	return z
}

func isSigned(op *parallel.Op) bool {
	switch op.Code {
	case parallel.OpSExt, parallel.OpSDiv, parallel.OpSRem, parallel.OpAShr, parallel.OpSMin, parallel.OpSMax:
		return true
	}
	return op.Code == parallel.OpICmp && op.Kind[0] == 's'
}

func nonZero(divisor *big.Int) *big.Int {
	if divisor.Sign() == 0 {
		return big.NewInt(1)
	}
	return divisor
}

func shiftAmount(n *big.Int) uint {
	if !n.IsUint64() {
		return parallel.MaxIntBits
	}
	return uint(min(n.Uint64(), parallel.MaxIntBits))
}

func (t *thread) wide(o operand, isSigned bool) *big.Int {
	x := new(big.Int).SetUint64(t.get(o))
	if o.isWide() {
		high := new(big.Int).SetUint64(t.words(o)[1])
		x.Or(x, high.Lsh(high, 64))
	}
	if isSigned && x.Bit(o.Bits-1) == 1 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), uint(o.Bits)))
	}
	return x
}

func (t *thread) setWide(o operand, x *big.Int) {
	for i := range t.words(o) {
		word := new(big.Int).Rsh(x, uint(64*i))
		t.words(o)[i] = word.And(word, new(big.Int).SetUint64(ones(o.Bits-64*i))).Uint64()
	}
}

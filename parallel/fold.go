package parallel

// Fold returns a value that already exists, or a constant, equal to the result of a pure op with the given operands
// in place of its own. It returns nil if it knows of none. It leaves floating-point arithmetic to LLVM.
func Fold(op *Op, args []*Value) *Value {
	if len(op.results) != 1 || len(args) == 0 {
		return nil
	}
	t := op.Result().Type
	switch {
	case op.Code == OpSelect:
		return foldSelect(args[0], args[1], args[2])
	case op.Code == OpOffset && args[1].IsInt(0) && args[0].Type == t:
		return args[0]
	case op.Code == OpSplat || op.Code == OpExtract:
		return retype(args[0], t)
	case op.Code == OpReduce && t == I1 && (op.Kind == And || op.Kind == Or):
		return retype(args[0], t)
	case t.Class != Integer || t.Bits > 64 || args[0].Type.Class != Integer || args[0].Type.Bits > 64:
		return nil
	}
	switch {
	case op.Code == OpICmp:
		return foldCompare(op.Kind, args[0], args[1], t)
	case op.Code == OpSExt && args[0].IsConst():
		n, _ := args[0].Int()
		return ConstInt(t, n)
	case (op.Code == OpZExt || op.Code == OpTrunc) && args[0].IsConst():
		return Const(t, args[0].bits)
	case op.Code < OpAdd || op.Code > OpUMax:
		return nil
	case args[0].IsConst() && args[1].IsConst():
		return Const(t, evaluate(op.Code, args[0], args[1]))
	case args[0].IsConst() && op.Code.Commutes():
		return foldIdentity(op.Code, args[1], args[0])
	}
	return foldIdentity(op.Code, args[0], args[1])
}

// Commutes reports whether an integer opcode's two operands may be swapped.
func (c Opcode) Commutes() bool {
	switch c {
	case OpAdd, OpMul, OpAnd, OpOr, OpXor, OpSMin, OpSMax, OpUMin, OpUMax:
		return true
	}
	return false
}

func retype(v *Value, t Type) *Value {
	switch {
	case v.IsUndef():
		return Undef(t)
	case v.IsConst():
		return Const(t, v.bits)
	}
	return nil
}

func foldSelect(cond, x, y *Value) *Value {
	switch {
	case cond.IsInt(-1) || y.IsUndef() || x.Same(y):
		return x
	case cond.IsInt(0) || x.IsUndef():
		return y
	case cond.Type == x.Type && x.IsInt(-1) && y.IsInt(0):
		return cond
	}
	return nil
}

func foldIdentity(code Opcode, x, y *Value) *Value {
	switch code {
	case OpAdd, OpSub, OpXor, OpShl, OpLShr, OpAShr:
		if y.IsInt(0) {
			return x
		}
	case OpMul, OpSDiv, OpUDiv:
		if y.IsInt(1) {
			return x
		}
		if y.IsInt(0) && code == OpMul {
			return y
		}
	case OpSRem, OpURem:
		if y.IsInt(1) {
			return Const(x.Type, 0)
		}
	case OpAnd, OpOr:
		switch {
		case x == y, y.IsInt(-1) && code == OpAnd, y.IsInt(0) && code == OpOr:
			return x
		case y.IsInt(-1), y.IsInt(0):
			return y
		}
	}
	return nil
}

func evaluate(code Opcode, x, y *Value) uint64 {
	a, b := x.bits, y.bits
	sa, _ := x.Int()
	sb, _ := y.Int()
	// Go's quotient for the one overflowing division is the dividend, as the IR's is.
	divisor, signedDivisor := max(b, 1), sb
	if sb == 0 {
		signedDivisor = 1
	}
	switch code {
	case OpAdd:
		return a + b
	case OpSub:
		return a - b
	case OpMul:
		return a * b
	case OpSDiv:
		return uint64(sa / signedDivisor)
	case OpUDiv:
		return a / divisor
	case OpSRem:
		return uint64(sa % signedDivisor)
	case OpURem:
		return a % divisor
	case OpAnd:
		return a & b
	case OpOr:
		return a | b
	case OpXor:
		return a ^ b
	case OpShl:
		return a << b
	case OpLShr:
		return a >> b
	case OpAShr:
		return uint64(sa >> b)
	case OpSMin:
		return uint64(min(sa, sb))
	case OpSMax:
		return uint64(max(sa, sb))
	case OpUMin:
		return min(a, b)
	}
	return max(a, b)
}

func foldCompare(predicate Kind, x, y *Value, t Type) *Value {
	if !x.IsConst() || !y.IsConst() {
		return nil
	}
	sa, _ := x.Int()
	sb, _ := y.Int()
	less, equal := x.bits < y.bits, x.bits == y.bits
	if predicate.IsSigned() {
		less = sa < sb
	}
	var truth bool
	switch predicate {
	case EQ, NE:
		truth = equal == (predicate == EQ)
	case SLT, ULT:
		truth = less
	case SLE, ULE:
		truth = less || equal
	case SGT, UGT:
		truth = !less && !equal
	default:
		truth = !less
	}
	return Const(t, Bool(truth).bits)
}

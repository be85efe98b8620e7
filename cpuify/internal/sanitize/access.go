package sanitize

import (
	"cmp"

	"gpu2cpu/internal/abi"
	"gpu2cpu/parallel"
)

// origin is what an address was derived from.
type origin struct {
	base   *parallel.Value
	object int64 // the variable's description in the tables, or none
}

func (in *instrumenter) originOf(b *parallel.Builder, address *parallel.Value) origin {
	base := in.analysis.Of(address).Origin
	if base == nil {
		base, _ = peelOffsets(address)
		return origin{base, none}
	}
	switch op := base.Def(); {
	case op == nil && in.isStruct(base):
		return origin{base, in.argumentObject(base, in.f.Params[base.Index()])}
	case op == nil:
		return origin{base, none}
	case op.Code == parallel.OpPrivate:
		return origin{base, in.privateObject(op)}
	default: // The op that the analysis names may be in another arm.
		return origin{addressOf(b, op.Symbol), in.globalObject(in.globals[op.Symbol])}
	}
}

func (in *instrumenter) isStruct(v *parallel.Value) bool {
	return in.f.Kernel != nil && v.Region() == in.f.Body && v.Def() == nil && in.f.Params[v.Index()].Size > 0
}

// peelOffsets returns the pointer that an address adds to, and how much if that is a constant, else -1.
func peelOffsets(address *parallel.Value) (base *parallel.Value, bytes int64) {
	constant := true
	for op := address.DefinedBy(parallel.OpOffset); op != nil; op = address.DefinedBy(parallel.OpOffset) {
		n, ok := op.Arg(1).Int()
		address, bytes, constant = op.Arg(0), bytes+n*op.Scale, constant && ok
	}
	if !constant {
		return address, -1
	}
	return address, bytes
}

// isSafe reports whether an access is to a fixed, valid place in memory that only this thread has.
func (in *instrumenter) isSafe(address *parallel.Value, size, align int64) bool {
	var whole, wholeAlign int64
	base, offset := peelOffsets(address)
	if private := base.DefinedBy(parallel.OpPrivate); private != nil {
		whole, wholeAlign = private.Size, private.Align
	} else if in.isStruct(base) {
		whole, wholeAlign = in.f.Params[base.Index()].Size, in.f.Params[base.Index()].Align
	}
	return offset >= 0 && offset <= whole-size && align <= wholeAlign && offset%align == 0
}

func (in *instrumenter) checkAccess(op *parallel.Op) {
	size := op.AccessType().ElemSize()
	s := site{pos: op.Pos, align: cmp.Or(op.Align, size), role: in.roles[op]}
	if in.isSafe(op.Addr(), size, s.align) {
		return
	}
	b, value := parallel.Before(op), parallel.ConstInt(parallel.I64, 0)
	switch op.Code {
	case parallel.OpStore:
		s.action, value = abi.ActionWrite, bitsOf(b, op.Stored())
	case parallel.OpAtomic, parallel.OpCAS:
		s.action = abi.ActionUpdate
	}
	if op.Flags.Has(parallel.Volatile) {
		// The warp must converge before the check, so that no other thread runs between that and the access.
		if space := in.analysis.Of(op.Addr()).Space; space == parallel.SharedSpace || space == parallel.GenericSpace {
			b.Value(parallel.OpWarp, parallel.Attrs{Kind: parallel.Active}, parallel.I32)
		}
		op.Flags &^= parallel.Volatile
	}
	args := append(in.operands(b, s, op.Addr()), parallel.ConstInt(parallel.I64, size), value)
	op.SetArg(0, b.Runtime(parallel.CheckAccess, args...).Result())
	if op.Code == parallel.OpLoad || op.Code == parallel.OpStore {
		op.Align = 1 // a misaligned access is reported, and then made
	}
}

// operands returns a new site, the address and its base.
func (in *instrumenter) operands(b *parallel.Builder, s site, address *parallel.Value) []*parallel.Value {
	from := in.originOf(b, address)
	return []*parallel.Value{in.at(b, in.site(s, from.object)), address, from.base}
}

// bitsOf returns the low 64 bits of a value.
func bitsOf(b *parallel.Builder, v *parallel.Value) *parallel.Value {
	if v.Type.Class == parallel.Pointer {
		return b.Convert(parallel.OpPtrToInt, v, parallel.I64)
	}
	if v = b.Convert(parallel.OpBitcast, v, parallel.Int(v.Type.Bits)); v.Type.Bits > 64 {
		return b.Convert(parallel.OpTrunc, v, parallel.I64)
	}
	return b.Convert(parallel.OpZExt, v, parallel.I64)
}

var checkOfBulk = map[parallel.Opcode]parallel.Service{parallel.OpCopy: parallel.CheckCopy, parallel.OpFill: parallel.CheckFill}

func (in *instrumenter) checkCopyOrFill(op *parallel.Op) {
	s := site{pos: op.Pos, align: max(op.Align, 1), role: in.roles[op], action: abi.ActionWrite}
	if size, ok := op.Arg(2).Int(); ok && size >= 0 && in.isSafe(op.Addr(), size, s.align) &&
		(op.Code == parallel.OpFill || in.isSafe(op.Arg(1), size, s.align)) {
		return
	}
	b := parallel.Before(op)
	args := in.operands(b, s, op.Addr())
	if op.Code == parallel.OpFill {
		args = append(args, op.Arg(1))
	} else {
		s.action = abi.ActionRead
		args = append(args, in.operands(b, s, op.Arg(1))...)
	}
	b.Runtime(checkOfBulk[op.Code], append(args, op.Arg(2))...)
	op.Erase()
}

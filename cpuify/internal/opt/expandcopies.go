package opt

import (
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// ExpandCopies turns a copy or fill of a private array into a loop over its elements:
//
//	fill %array, i8 0, i64 400    =>    for 0, 100, 1 (%i) { store %array + 4 * %i, i32 0 }
//
// The array then has accesses of one size only, so it can be interleaved by lane and set a vector at a time.
func ExpandCopies(u *pass.Unit) {
	a := u.Analyse()
	for _, private := range u.Func.Body.Collect(parallel.Is(parallel.OpPrivate)) {
		uses := facts.UsesOf(private.Result())
		size := min(private.Align, 4)
		for _, op := range uses.Accesses {
			if op.Code == parallel.OpLoad || op.Code == parallel.OpStore {
				size = min(op.AccessType().ElemSize(), private.Align, 8)
			}
		}
		for _, op := range uses.Accesses {
			if op.Parent() != nil && !uses.Escapes && isWholeElements(a, op, size) {
				expandCopy(op, size)
			}
		}
	}
}

func isWholeElements(a *parallel.Analysis, op *parallel.Op, size int64) bool {
	switch op.Code {
	case parallel.OpFill:
		return op.Arg(1).IsConst() && op.Arg(2).IsConst() && int64(op.Arg(2).Bits())%size == 0
	case parallel.OpCopy:
		return op.Arg(2).IsConst() && int64(op.Arg(2).Bits())%size == 0 &&
			!a.Of(op.Arg(0)).Pointer().MayAlias(a.Of(op.Arg(1)).Pointer())
	}
	return false
}

func expandCopy(op *parallel.Op, size int64) {
	t := parallel.Int(int(8 * size))
	alignment := func(addr *parallel.Value) parallel.Attrs {
		base, bytes := facts.BaseOf(addr)
		if private := base.DefinedBy(parallel.OpPrivate); private != nil && private.Align >= size && bytes%size == 0 {
			return parallel.Attrs{}
		}
		return parallel.Attrs{Align: 1 % size}
	}
	count := rewrite.Int64(int64(op.Arg(2).Bits()) / size)
	parallel.Before(op).For(rewrite.Int64(0), count, rewrite.Int64(1), nil,
		func(b *parallel.Builder, i *parallel.Value, _ []*parallel.Value) []*parallel.Value {
			var element *parallel.Value
			if source := op.Arg(1); op.Code == parallel.OpFill {
				element = parallel.Const(t, source.Bits()*0x0101010101010101)
			} else {
				element = b.Value(parallel.OpLoad, alignment(source), t, b.Offset(source, i, size))
			}
			b.Op(parallel.OpStore, alignment(op.Addr()), nil, b.Offset(op.Addr(), i, size), element)
			return nil
		})
	op.Erase()
}

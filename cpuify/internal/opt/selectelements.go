package opt

import (
	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/cpuify/internal/rewrite"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// maxCandidates is the most elements for which a select each is quicker than one gather or scatter.
const maxCandidates = 12

// SelectElements tries each element of a small private array in turn, where threads index it differently:
//
//	%v = load %array + %i    =>    %v = select %i == 1, (load %array + 1), (load %array)
//
// A store likewise writes every element, most with what they held. The array can then live in registers.
func SelectElements(u *pass.Unit) {
	a := u.AnalyseVectors()
	for _, private := range u.Func.Body.Collect(parallel.Is(parallel.OpPrivate)) {
		uses := facts.UsesOf(private.Result())
		if uses.Escapes || private.IsPerBlock() {
			continue
		}
		for _, op := range uses.Accesses {
			if c, ok := candidatesOf(a, private, op); ok {
				u.Remark(op.Pos, diag.Optimised, "this %s selects among the %d elements that it could reach", op.Code, c.last-c.first+1)
				c.replace(op)
			}
		}
	}
}

// candidates are the places, bytes + index*scale into an array, that an access could be at.
type candidates struct {
	array, index *parallel.Value
	bytes, scale int64
	first, last  int64 // indices
}

func candidatesOf(a *parallel.Analysis, private, op *parallel.Op) (c candidates, ok bool) {
	if op.Code != parallel.OpLoad && op.Code != parallel.OpStore || op.Flags != 0 || op.Align != 0 {
		return c, false
	}
	base, outer := facts.BaseOf(op.Addr())
	offset := base.DefinedBy(parallel.OpOffset)
	if offset == nil || a.Of(offset.Arg(1)).Layout.IsUniform() {
		return c, false
	}
	array, inner := facts.BaseOf(offset.Arg(0))
	c = candidates{array: array, index: offset.Arg(1), bytes: inner + outer, scale: offset.Scale}
	size := op.AccessType().ElemSize()
	if array != private.Result() || c.scale <= 0 || c.scale%size != 0 || c.bytes%size != 0 || private.Align < size ||
		max(c.bytes, -c.bytes, c.scale) > private.Size+maxCandidates*size {
		return c, false
	}
	c.first, c.last = -floorDivide(c.bytes, c.scale), floorDivide(private.Size-size-c.bytes, c.scale)
	return c, c.first <= c.last && c.last-c.first < maxCandidates
}

func floorDivide(x, y int64) int64 { return (x - (x%y+y)%y) / y }

func (c candidates) replace(op *parallel.Op) {
	b, t := parallel.Before(op), op.AccessType()
	// A valid index is small, so its low bits tell it from the others.
	index := b.Convert(parallel.OpTrunc, c.index, parallel.I32)
	var chosen *parallel.Value
	for i := c.first; i <= c.last; i++ {
		cell := b.Offset(c.array, rewrite.Int64(c.bytes+i*c.scale), 1)
		held, meant := b.Load(t, cell), b.ICmp(parallel.EQ, index, rewrite.Int32(int(i)))
		switch {
		case op.Code == parallel.OpStore:
			b.Store(cell, b.Select(meant, op.Stored(), held))
		case chosen == nil:
			chosen = held
		default:
			chosen = b.Select(meant, held, chosen)
		}
	}
	op.ReplaceWith(chosen)
}

package opt

import (
	"slices"

	"gpu2cpu/cpuify/internal/pass"
	"gpu2cpu/internal/facts"
	"gpu2cpu/parallel"
)

// SplitFields reads the fields of a struct that a kernel takes by value with a pure op:
//
//	%n = load %arguments + 16 : i32    =>    %n = field %arguments offset=16 : i32
//
// A pointer, stride or bound in a struct is then as well known as a plain parameter. A thread that changes some fields
// has a copy of the struct, and the other fields are still read from the original.
func SplitFields(u *pass.Unit) {
	if u.Func.Kernel == nil {
		return
	}
	for _, load := range u.Func.Body.Collect(parallel.Is(parallel.OpLoad)) {
		base, offset := facts.BaseOf(load.Addr())
		readField(u.Func, load, base, offset)
	}
	for _, op := range u.Func.Body.Collect(parallel.Is(parallel.OpCopy)) {
		if source, _ := facts.BaseOf(op.Arg(1)); facts.IsParameter(source) && op.Addr().DefinedBy(parallel.OpPrivate) != nil {
			bypassCopy(u.Func, op)
		}
	}
}

func readField(f *parallel.Func, load *parallel.Op, base *parallel.Value, offset int64) {
	if t := load.AccessType(); load.Flags == 0 && !t.IsVector() && f.HasField(base, offset, t) {
		load.ReplaceWith(parallel.Before(load).Value(parallel.OpField, parallel.Attrs{Offset: offset}, t, base))
	}
}

// bypassCopy reads from the source of a copy the bytes of a private variable that nothing else writes.
func bypassCopy(f *parallel.Func, copying *parallel.Op) {
	variable := copying.Addr()
	uses := facts.UsesOf(variable)
	copied, known := extentOf(copying, variable)
	if uses.Escapes || !known {
		return
	}
	var written []extent
	for _, op := range uses.Accesses {
		if op != copying && op.Effects().Has(parallel.Writes) && facts.RootOf(op.Addr()) == variable {
			e, known := extentOf(op, variable)
			if !known {
				return
			}
			written = append(written, e)
		}
	}
	source, start := facts.BaseOf(copying.Arg(1))
	for _, op := range uses.Accesses {
		if op.Code != parallel.OpLoad {
			continue
		}
		if e, known := extentOf(op, variable); known && 0 <= e.start && e.end <= copied.end && !slices.ContainsFunc(written, e.overlaps) {
			readField(f, op, source, start+e.start)
		}
	}
}

// extent is some bytes of a variable. The end is past the last.
type extent struct{ start, end int64 }

func (e extent) overlaps(other extent) bool { return e.start < other.end && other.start < e.end }

// extentOf returns what an access touches at its Addr, if that is a fixed part of the variable.
func extentOf(op *parallel.Op, variable *parallel.Value) (extent, bool) {
	base, start := facts.BaseOf(op.Addr())
	if facts.IsAccess(op) {
		return extent{start, start + op.AccessType().ElemSize()}, base == variable && !op.HasVectors()
	}
	if op.Code != parallel.OpCopy && op.Code != parallel.OpFill {
		return extent{}, false
	}
	size, constant := op.Arg(2).Int()
	return extent{start, start + size}, base == variable && constant
}

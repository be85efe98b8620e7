package frontend

import (
	"cmp"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
)

// checkSharedLayouts refuses a kernel that takes, or points to, a struct with a long double. Clang makes that a double
// on the device, so the two sides would disagree about where the other members are.
func (r *typeReader) checkSharedLayouts(kernel *llvm.Func, pos parallel.Pos) {
	for _, node := range r.source.ParamTypes(kernel) {
		t := r.resolve(node)
		if t.isPointer() {
			t = r.resolve(t.Base)
		}
		if member := r.longDoubleMember(t, map[string]bool{}); member != "" {
			panic(diag.Errorf(pos, "passing %s to a kernel is not supported: its member '%s' is a long double, "+
				"which has another size on the device", cmp.Or(t.Name, "this struct"), member))
		}
	}
}

// longDoubleMember returns the name of such a member of a struct, at any depth, or "".
func (r *typeReader) longDoubleMember(t resolved, seen map[string]bool) string {
	for _, node := range t.Elements {
		member := r.source.DebugType(node)
		if member.Tag != "member" && member.Tag != "inheritance" || member.Has("DIFlagStaticMember") || seen[member.Base] {
			continue
		}
		seen[member.Base] = true
		inner := r.resolve(member.Base)
		for inner.Tag == "array_type" {
			inner = r.resolve(inner.Base)
		}
		if inner.Name == "long double" {
			return member.Name
		}
		if name := r.longDoubleMember(inner, seen); name != "" {
			return name
		}
	}
	return ""
}

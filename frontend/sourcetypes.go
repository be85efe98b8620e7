package frontend

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// LLVM's own types have lost what pointers point to, signs and const, and an extern "C" symbol tells nothing. So the
// types of kernels' parameters and of variables come from the debug information.

// maxFields bounds the layout of a type. One with more is untyped bytes.
const maxFields = 256

type layout struct {
	size, align int64
	fields      []field
}

// field keeps the node of a pointer's type, which may lead back to the struct that holds it.
type field struct {
	parallel.Field
	pointer string
}

type typeReader struct {
	source  *llvm.Module
	layouts map[string]layout
}

// describeParams records the source types of a kernel's parameters.
func (r *typeReader) describeParams(kernel *llvm.Func, params []parallel.Param) {
	nodes := r.source.ParamTypes(kernel)
	if len(nodes) != len(params) { // it has the attribute nodebug
		return
	}
	for i, node := range nodes {
		params[i].Source = r.withPointers(r.parameterType(node))
	}
}

// describeVariable returns nil for a variable that has the attribute nodebug.
func (r *typeReader) describeVariable(g *llvm.Global) *parallel.Declaration {
	node := r.source.VariableType(g)
	if node == "" {
		return nil
	}
	t := r.resolve(node)
	declared := &parallel.Declaration{Type: r.spell(t, "")}
	for t.Tag == "array_type" {
		for _, subrange := range t.Elements {
			declared.Shape = append(declared.Shape, max(r.source.DebugType(subrange).Count, 0))
		}
		node, t = t.Base, r.resolve(t.Base).qualifiedAs(t)
	}
	element := &parallel.SourceType{Name: r.spell(t.unqualified(), ""), Const: t.isConst, Volatile: t.isVolatile}
	declared.Element = r.withPointers(element, r.layOut(node))
	return declared
}

// parameterType returns a type's name and qualifiers, and the layout of its value or of what it refers to.
func (r *typeReader) parameterType(node string) (*parallel.SourceType, layout) {
	t := r.resolve(node)
	described := &parallel.SourceType{Name: r.spell(t.unqualified(), "")}
	if !t.isPointer() {
		return described, r.layOut(node)
	}
	pointee := r.resolve(t.Base)
	for pointee.Tag == "array_type" {
		pointee = r.resolve(pointee.Base).qualifiedAs(pointee)
	}
	described.Const, described.Volatile = pointee.isConst, pointee.isVolatile
	return described, r.layOut(t.Base)
}

func withLayout(t *parallel.SourceType, l layout) *parallel.SourceType {
	t.Size, t.Align = l.size, l.align
	for _, f := range l.fields {
		t.Fields = append(t.Fields, f.Field)
	}
	return t
}

// withPointers is withLayout, and also describes the pointers among the fields.
func (r *typeReader) withPointers(t *parallel.SourceType, l layout) *parallel.SourceType {
	t = withLayout(t, l)
	for i, f := range l.fields {
		if f.pointer != "" {
			t.Fields[i].Pointer = withLayout(r.parameterType(f.pointer))
		}
	}
	return t
}

// resolved is a type with its typedefs and qualifiers peeled off.
type resolved struct {
	llvm.DebugType
	isConst, isVolatile bool
}

func (t resolved) isPointer() bool {
	return t.Tag == "pointer_type" || strings.HasSuffix(t.Tag, "reference_type")
}

func (t resolved) unqualified() resolved { return resolved{DebugType: t.DebugType} }

func (t resolved) qualifiedAs(other resolved) resolved {
	return resolved{t.DebugType, t.isConst || other.isConst, t.isVolatile || other.isVolatile}
}

func (r *typeReader) resolve(node string) resolved {
	var t resolved
	for alias := ""; ; node = t.Base {
		switch t.DebugType = r.source.DebugType(node); t.Tag {
		case "const_type":
			t.isConst = true
		case "volatile_type":
			t.isVolatile = true
		case "typedef":
			alias = t.Name
		case "restrict_type", "atomic_type":
		case "":
			t.Name = "void"
			return t
		default:
			t.Name = cmp.Or(t.Name, alias) // as for typedef struct { ... } S
			return t
		}
	}
}

// spell writes a type around a declarator, from the inside out.
func (r *typeReader) spell(t resolved, declarator string) string {
	qualifiers := ""
	if t.isConst {
		qualifiers += "const "
	}
	if t.isVolatile {
		qualifiers += "volatile "
	}
	if (t.Tag == "array_type" || t.Tag == "subroutine_type") && strings.IndexAny(declarator, "*&") == 0 {
		declarator = "(" + declarator + ")"
	}
	switch t.Tag {
	case "pointer_type":
		return r.spell(r.resolve(t.Base), strings.TrimSpace("*"+qualifiers+declarator))
	case "reference_type":
		return r.spell(r.resolve(t.Base), "&"+declarator)
	case "rvalue_reference_type":
		return r.spell(r.resolve(t.Base), "&&"+declarator)
	case "array_type":
		for _, subrange := range t.Elements {
			declarator += fmt.Sprintf("[%d]", max(r.source.DebugType(subrange).Count, 0))
		}
		return r.spell(r.resolve(t.Base).qualifiedAs(t), declarator)
	case "subroutine_type":
		result, params := "", []string{}
		for i, node := range t.Elements {
			if i == 0 {
				result = node
			} else {
				params = append(params, r.spell(r.resolve(node), ""))
			}
		}
		return r.spell(r.resolve(result), declarator+"("+strings.Join(params, ", ")+")")
	}
	return strings.TrimSpace(qualifiers + r.scopePrefix(t.Scope) + cmp.Or(t.Name, "(unnamed)") + " " + declarator)
}

func (r *typeReader) scopePrefix(node string) string {
	scope := r.source.DebugType(node)
	switch {
	case scope.Tag == "":
		return ""
	case scope.Name == "":
		return r.scopePrefix(scope.Scope)
	}
	return r.scopePrefix(scope.Scope) + scope.Name + "::"
}

func (r *typeReader) layOut(node string) layout {
	l, known := r.layouts[node]
	if known {
		return l
	}
	t := r.resolve(node)
	l.size = t.Bits / 8
	switch number := numberOf(t); {
	case t.Has("DIFlagFwdDecl"):
		l.size = 0
	case number != "":
		l.size, l.fields = number.Size(), run(number, 1)
		if t.isPointer() {
			l.fields[0].pointer = node
		}
	case t.Encoding == "complex_float" && floatOf(t.Bits/2) != "":
		l.fields = run(floatOf(t.Bits/2), 2)
	case t.Tag == "enumeration_type" && t.Base != "":
		l = r.layOut(t.Base)
	case t.Tag == "array_type":
		l.fields = r.layOut(t.Base).repeated(l.size)
	case t.Tag == "structure_type" || t.Tag == "class_type":
		l.fields = r.members(t)
	default:
		l.fields = untyped("", 0, l.size)
	}
	if len(l.fields) > maxFields {
		l.fields = untyped("", 0, l.size)
	}
	l.align = r.alignment(t, l.size)
	r.layouts[node] = l
	return l
}

// alignment works out what the debug information gives only where the source does.
func (r *typeReader) alignment(t resolved, size int64) int64 {
	switch {
	case size == 0:
		return 1
	case t.Align != 0:
		return t.Align / 8
	case t.Encoding == "complex_float":
		return size / 2
	case t.Tag == "array_type" && !t.Has("DIFlagVector"):
		return r.layOut(t.Base).align
	case t.Tag != "structure_type" && t.Tag != "class_type" && t.Tag != "union_type":
		return size & -size
	}
	align := int64(1)
	for _, m := range r.dataMembers(t) {
		own := max(r.layOut(m.Base).align, m.Align/8)
		if !m.Has("DIFlagBitField") && m.Offset/8%own != 0 { // the struct is packed
			return 1
		}
		align = max(align, own)
	}
	return min(align, size&-size)
}

func (r *typeReader) dataMembers(t resolved) (members []llvm.DebugType) {
	for _, node := range t.Elements {
		if m := r.source.DebugType(node); (m.Tag == "member" || m.Tag == "inheritance") && !m.Has("DIFlagStaticMember") {
			members = append(members, m)
		}
	}
	return members
}

// float16Types holds the types that are one 16-bit float, though CUDA's are structs around an integer.
var float16Types = map[string]parallel.Number{"__half": "f16", "_Float16": "f16", "__fp16": "f16", "__nv_bfloat16": "bf16", "__bf16": "bf16"}

// numberOf returns the kind of number that a type is, or "".
func numberOf(t resolved) parallel.Number {
	switch {
	case t.isPointer():
		return parallel.Address
	case t.Bits == 16 && float16Types[t.Name] != "":
		return float16Types[t.Name]
	case t.Tag != "base_type" || t.Bits > 64:
		return ""
	case t.Name == "char":
		return parallel.Char
	}
	switch t.Encoding {
	case "boolean":
		return "bool"
	case "float":
		return floatOf(t.Bits)
	case "signed", "signed_char":
		return sized("i", t.Bits)
	case "unsigned", "unsigned_char", "UTF":
		return sized("u", t.Bits)
	}
	return ""
}

func floatOf(bits int64) parallel.Number { return sized("f", bits) }

func sized(class string, bits int64) parallel.Number {
	if number := parallel.Number(fmt.Sprint(class, bits)); number.Size() != 0 {
		return number
	}
	return ""
}

func run(number parallel.Number, count int64) []field {
	return []field{{Field: parallel.Field{Number: number, Count: count}}}
}

func untyped(name string, offset, size int64) []field {
	if size <= 0 {
		return nil
	}
	return layout{fields: run(parallel.Untyped, size)}.placed(name, offset)
}

// repeated returns the fields of an array of l that takes size bytes. It stops once there are too many.
func (l layout) repeated(size int64) []field {
	if len(l.fields) == 0 || size == 0 {
		return nil
	}
	number, dense := l.fields[0].Number, int64(0)
	for _, f := range l.fields {
		if f.Number == number {
			dense += f.Count * number.Size()
		}
	}
	if dense == l.size && (number != parallel.Address || len(l.fields) == 1) { // each pointer has a type of its own
		whole := run(number, size/number.Size())
		whole[0].pointer = l.fields[0].pointer
		return whole
	}
	var fields []field
	for i := int64(0); i < size/l.size && len(fields) <= maxFields; i++ {
		fields = append(fields, l.placed(fmt.Sprintf("[%d]", i), i*l.size)...)
	}
	return fields
}

// placed returns the fields of l as those of a member.
func (l layout) placed(name string, offset int64) []field {
	fields := slices.Clone(l.fields)
	for i, f := range fields {
		if name != "" && f.Name != "" && f.Name[0] != '[' {
			f.Name = "." + f.Name
		}
		fields[i].Name, fields[i].Offset = name+f.Name, offset+f.Offset
	}
	return fields
}

func (r *typeReader) members(t resolved) []field {
	var fields []field
	var bitFieldsEnd int64 // neighbours share a byte
	for _, m := range r.dataMembers(t) {
		switch {
		case m.Has("DIFlagVirtual"): // where that base lies is known only at run time
			return untyped("", 0, t.Bits/8)
		case m.Has("DIFlagBitField"):
			start := max(m.Offset/8, bitFieldsEnd)
			bitFieldsEnd = (m.Offset + m.Bits + 7) / 8
			fields = append(fields, untyped(m.Name, start, bitFieldsEnd-start)...)
		default:
			fields = append(fields, r.layOut(m.Base).placed(m.Name, m.Offset/8)...)
		}
	}
	slices.SortStableFunc(fields, func(a, b field) int { return cmp.Compare(a.Offset, b.Offset) })
	return fields
}

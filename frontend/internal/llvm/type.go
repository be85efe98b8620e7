package llvm

import (
	"fmt"
	"math/bits"
	"strconv"
)

// TypeKind says which fields of a Type are set.
type TypeKind uint8

// The kinds of type.
const (
	Void    TypeKind = iota
	Int              // Bits
	Half             // Bits
	BFloat           // Bits
	Float            // Bits: 32 or 64
	Pointer          // Bits, in any address space
	Array            // Len and Elem
	Vector           // Len and Elem
	Struct           // Fields and Offsets
	Other            // Name: a type that has no meaning on a device, or an opaque struct
)

// Type is an LLVM type, with its layout on the device.
type Type struct {
	Kind    TypeKind
	Name    string
	Bits    int
	Len     int64
	Elem    *Type
	Fields  []*Type
	Offsets []int64
	// Size includes the padding up to Align.
	Size, Align int64
	// Scalars counts the integers, floats and pointers in a value of the type.
	Scalars int64
}

// Scalar returns the type of a vector's lanes, or else t.
func (t *Type) Scalar() *Type {
	if t.Kind == Vector {
		return t.Elem
	}
	return t
}

// Member returns the type and byte offset of a struct's field, or of an element of an array or vector.
func (t *Type) Member(index int64) (*Type, int64) {
	if t.Kind == Struct {
		return t.Fields[index], t.Offsets[index]
	}
	return t.Elem, index * t.Elem.Size
}

func (t *Type) String() string {
	switch {
	case t.Name != "":
		return t.Name
	case t.Kind == Array:
		return fmt.Sprintf("[%d x %s]", t.Len, t.Elem)
	case t.Kind == Vector:
		return fmt.Sprintf("<%d x %s>", t.Len, t.Elem)
	}
	return fmt.Sprint(t.Fields)
}

// maxTypeSize keeps sums and products of sizes from overflowing.
const maxTypeSize = 1 << 48

func scalarType(kind TypeKind, name string, width int) *Type {
	size := roundToPowerOfTwo(int64(width+7) / 8)
	return &Type{Kind: kind, Name: name, Bits: width, Size: size, Align: min(size, 16), Scalars: 1}
}

func roundToPowerOfTwo(n int64) int64 { return 1 << bits.Len64(uint64(max(n, 1)-1)) }

func alignUp(n, align int64) int64 { return (n + align - 1) / align * align }

var (
	voidType    = &Type{Name: "void", Align: 1}
	boolType    = scalarType(Int, "i1", 1)
	pointerType = scalarType(Pointer, "ptr", 64)
)

// builtinTypes returns the types that are spelled as one word. Integers are added as they are met.
func builtinTypes() map[string]*Type {
	types := map[string]*Type{
		"void": voidType, "i1": boolType, "ptr": pointerType,
		"half": scalarType(Half, "half", 16), "bfloat": scalarType(BFloat, "bfloat", 16),
		"float": scalarType(Float, "float", 32), "double": scalarType(Float, "double", 64),
	}
	for _, name := range []string{"fp128", "x86_fp80", "ppc_fp128", "label", "metadata", "token", "opaque"} {
		types[name] = scalarType(Other, name, 128)
	}
	return types
}

// wordType returns the type that a word names, or nil.
func (p *parser) wordType(word string) *Type {
	t := p.builtin[word]
	if t == nil && word[0] == 'i' {
		if width, err := strconv.ParseUint(word[1:], 10, 16); err == nil && width > 0 {
			t = scalarType(Int, word, int(width))
			p.builtin[word] = t
		}
	}
	return t
}

func (p *parser) atType() bool {
	t := p.peek()
	return t.kind == localToken || t.kind == wordToken && p.wordType(t.text) != nil ||
		p.at("[") || p.at("<") || p.at("{")
}

func (p *parser) parseType() *Type {
	defer p.nest()()
	switch t := p.next(); {
	case t.kind == localToken:
		return p.namedType(t.text)
	case t.kind == wordToken && p.wordType(t.text) != nil:
		if p.accept("addrspace") {
			p.skipGroup()
		}
		return p.wordType(t.text)
	case t.is("["):
		return p.parseSequenceType(Array, "]")
	case t.is("{"):
		return p.parseStructType(false)
	case t.is("<") && p.accept("{"):
		packed := p.parseStructType(true)
		p.expect(">")
		return packed
	case t.is("<"):
		return p.parseSequenceType(Vector, ">")
	default:
		panic(p.errorf("want a type, have %q", t.text))
	}
}

// namedType reads a struct's definition when it is first used, since one may refer to a later one.
func (p *parser) namedType(name string) *Type {
	known, started := p.named[name]
	if known != nil {
		return known
	}
	definition, ok := p.module.types[name]
	if !ok || started {
		panic(p.errorf("the type %%%s is not defined, or contains itself", name))
	}
	p.named[name] = nil
	outer := p.scanner
	p.scanner = scanner{text: outer.text, rest: definition, depth: outer.depth}
	p.scanStatement()
	p.expect("=")
	p.expect("type")
	t := *p.parseType()
	p.scanner = outer
	t.Name = "%" + name
	p.named[name] = &t
	return &t
}

func (p *parser) parseSequenceType(kind TypeKind, closer string) *Type {
	length := p.parseCount()
	p.expect("x")
	elem := p.parseType()
	p.expect(closer)
	return p.sequenceType(kind, length, elem)
}

func (p *parser) sequenceType(kind TypeKind, length int64, elem *Type) *Type {
	if length > maxTypeSize/max(elem.Size, 1) {
		panic(p.errorf("the type is too large"))
	}
	t := &Type{Kind: kind, Len: length, Elem: elem, Size: length * elem.Size, Align: elem.Align, Scalars: length * elem.Scalars}
	if kind == Vector {
		t.Size = roundToPowerOfTwo(t.Size)
		t.Align = t.Size
	}
	return t
}

func (p *parser) parseStructType(packed bool) *Type {
	var fields []*Type
	p.list("}", func() { fields = append(fields, p.parseType()) })
	return p.structType(fields, packed)
}

func (p *parser) structType(fields []*Type, packed bool) *Type {
	t := &Type{Kind: Struct, Fields: fields, Align: 1}
	for _, field := range fields {
		if !packed {
			t.Size = alignUp(t.Size, field.Align)
			t.Align = max(t.Align, field.Align)
		}
		t.Offsets = append(t.Offsets, t.Size)
		t.Size += field.Size
		t.Scalars += field.Scalars
		if t.Size > maxTypeSize {
			panic(p.errorf("the type is too large"))
		}
	}
	t.Size = alignUp(t.Size, t.Align)
	return t
}

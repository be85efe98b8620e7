package parallel

import (
	"cmp"
	"fmt"
	"slices"
)

// SourceType is the type that a kernel's parameter has in the source. No pass reads it: it is for C headers, reports,
// and checking the data that a launch is given. It is never changed, so clones share it.
type SourceType struct {
	// Name is the type as C++ spells it, without typedefs, such as "const float4 *".
	Name string
	// Const and Volatile qualify what a pointer or reference refers to.
	Const, Volatile bool
	// Size, Align and Fields lay out the value, or what it refers to. Size is 0 for void and for incomplete types.
	Size, Align int64
	Fields      []Field // by rising offset
}

// Declaration is the type that a variable has in the source. Like a SourceType, it is shared and no pass reads it.
type Declaration struct {
	Type  string  // such as "float [4][16]"
	Shape []int64 // empty unless it is an array
	// Element lays out one element, or the whole variable if it is no array. A pointer is one field here, an Address.
	Element *SourceType
}

// Field is a run of numbers of one type, side by side.
type Field struct {
	Name          string // the way to it, such as "position.x"; empty for a plain number
	Number        Number
	Offset, Count int64
	// Pointer is the type of an Address, as a parameter of that type would have it. Its own fields have none.
	Pointer *SourceType
}

// Number is the type of a number in memory: "i8" to "i64", "u8" to "u64", "f16", "bf16", "f32", "f64", "bool", or one
// of the constants.
type Number string

// The types that leave something open.
const (
	Char    Number = "char"    // a byte whose sign depends on the target
	Address Number = "address" // a pointer
	Untyped Number = "untyped" // a byte of a union, a bit-field or a type that has no name here
)

var numberSizes = map[Number]int64{
	"i8": 1, "i16": 2, "i32": 4, "i64": 8, "u8": 1, "u16": 2, "u32": 4, "u64": 8,
	"f16": 2, "bf16": 2, "f32": 4, "f64": 8, "bool": 1, Char: 1, Address: 8, Untyped: 1,
}

// Size returns the bytes that a number takes, or 0 if there is no such type.
func (n Number) Size() int64 { return numberSizes[n] }

func (f *Func) hasSignature() bool {
	return f.Kernel != nil && len(f.Params) > 0 && !slices.ContainsFunc(f.Params, func(p Param) bool { return p.Source == nil })
}

// signature prints the source types of a kernel, which all its versions share:
//
//	signature @scale {
//	  "const float2 *" const size=8 ["x" f32 0 1] ["y" f32 4 1]
//	}
func (p *printer) signature(f *Func) {
	p.printf("\nsignature %s {\n", symbol(f.Kernel.Symbol))
	for _, param := range f.Params {
		p.printf("  ")
		p.sourceType(param.Source)
		p.printf("\n")
	}
	p.printf("}\n")
}

// declaration prints the source type of a variable:
//
//	declaration @table "float [4][16]" shape=[4 16] "float" size=4 ["" f32 0 1]
func (p *printer) declaration(g *Global) {
	p.printf("\ndeclaration %s %q", symbol(g.Name), g.Source.Type)
	p.word(len(g.Source.Shape) > 0, fmt.Sprintf("shape=%v", g.Source.Shape))
	p.printf(" ")
	p.sourceType(g.Source.Element)
	p.printf("\n")
}

func (p *printer) sourceType(t *SourceType) {
	p.printf("%q", t.Name)
	p.word(t.Const, "const")
	p.word(t.Volatile, "volatile")
	p.setting("size", t.Size)
	if t.Align != t.widestNumber() {
		p.setting("align", t.Align)
	}
	for _, field := range t.Fields {
		p.printf(" [%q %s %d %d", field.Name, field.Number, field.Offset, field.Count)
		if field.Pointer != nil {
			p.printf(" ")
			p.sourceType(field.Pointer)
		}
		p.printf("]")
	}
}

// widestNumber is the alignment that the text form leaves out.
func (t *SourceType) widestNumber() int64 {
	widest := int64(1)
	for _, f := range t.Fields {
		widest = max(widest, f.Number.Size())
	}
	return widest
}

// signature reads source types, and gives them to the versions of their kernel.
func (p *parser) signature(kernels map[string][]*Func) {
	p.expect("signature")
	name := p.symbol()
	if kernels[name] == nil {
		p.fail("no kernel with the symbol %s comes before its signature", symbol(name))
	}
	p.expect("{")
	var types []*SourceType
	for p.skipBlankLines(); p.token != "}"; p.skipBlankLines() {
		types = append(types, p.sourceType(true))
	}
	for _, f := range kernels[name] {
		if len(f.Params) != len(types) {
			p.fail("%s has %d parameters, and its signature %d", symbol(f.Name), len(f.Params), len(types))
		}
		for i, t := range types {
			f.Params[i].Source = t
		}
	}
	p.next()
}

// declaration reads a source type, and gives it to its variable.
func (p *parser) declaration(variables map[string]*Global) {
	p.expect("declaration")
	name := p.symbol()
	g := variables[name]
	if g == nil {
		p.fail("no variable %s comes before its declaration", symbol(name))
	}
	g.Source = &Declaration{Type: p.quoted()}
	if p.acceptKey("shape") {
		for _, extent := range p.integers() {
			g.Source.Shape = append(g.Source.Shape, int64(extent))
		}
	}
	g.Source.Element = p.sourceType(true)
}

func (p *parser) sourceType(outermost bool) *SourceType {
	t := &SourceType{Name: p.quoted(), Const: p.accept("const"), Volatile: p.accept("volatile"), Size: p.setting("size")}
	align := p.setting("align")
	for p.accept("[") {
		f := Field{Name: p.quoted(), Number: Number(p.word()), Offset: p.integer(), Count: p.integer()}
		if size := f.Number.Size(); size == 0 || f.Offset < 0 || f.Count < 1 || f.Count > (t.Size-f.Offset)/size {
			p.fail("a field is a name, a type of number, an offset and a count, and lies within the size")
		}
		if outermost && f.Number == Address && p.token != "]" {
			f.Pointer = p.sourceType(false)
		}
		p.expect("]")
		t.Fields = append(t.Fields, f)
	}
	t.Align = cmp.Or(align, t.widestNumber())
	return t
}

package signature

import (
	"math/bits"

	"gpu2cpu/parallel"
)

// Layout is how a value lies in memory, as the report of translate shows it.
type Layout struct {
	Size   int64   `json:"size"`
	Align  int64   `json:"align"`
	Fields []Field `json:"fields,omitempty"`
}

// Field is a parallel.Field.
type Field struct {
	Name    string          `json:"name,omitempty"`
	Number  parallel.Number `json:"number"`
	Offset  int64           `json:"offset"`
	Count   int64           `json:"count"`
	Type    string          `json:"type,omitempty"` // of a pointer
	Pointee *Pointee        `json:"pointee,omitempty"`
}

// Pointee is what a pointer or reference refers to.
type Pointee struct {
	Const    bool `json:"const"`
	Volatile bool `json:"volatile,omitempty"`
	Layout
}

// Argument is what a launch passes for a parameter. A pointer has a Pointee in place of fields.
type Argument struct {
	Parameter
	Layout
	Pointee *Pointee `json:"pointee,omitempty"`
}

// Variable is a variable that the host can name. Its Element is the whole of it unless it has a Shape.
type Variable struct {
	Name    string  `json:"name"`
	Symbol  string  `json:"symbol"`
	Space   string  `json:"space"`
	Type    string  `json:"type"`
	Const   bool    `json:"const"`
	Size    int64   `json:"size"`
	Shape   []int64 `json:"shape,omitempty"`
	Element Layout  `json:"element"`
}

// ArgumentSize returns what one argument takes in a launch.
func ArgumentSize(kernel *parallel.Func, index int) (size, align int64) {
	if p := kernel.Params[index]; IsStruct(p) {
		return p.Size, max(p.Align, 1)
	}
	t := kernel.Body.Args()[index].Type
	bytes := (t.Bits*max(t.Lanes, 1) + 7) / 8
	size = 1 << bits.Len(uint(bytes-1))
	return size, size
}

// IsStruct reports whether a kernel's parameter is a struct that it takes by value.
func IsStruct(p parallel.Param) bool { return p.Size > 0 || p.Align > 0 }

// Arguments describes those of a kernel.
func Arguments(kernel *parallel.Func) []Argument {
	arguments := make([]Argument, len(kernel.Params))
	for i, parameter := range Parameters(kernel) {
		a, p := Argument{Parameter: parameter}, kernel.Params[i]
		a.Size, a.Align = ArgumentSize(kernel, i)
		switch isPointer := kernel.Body.Args()[i].Type == parallel.Ptr && !IsStruct(p); {
		case p.Source == nil && isPointer:
			a.Pointee = &Pointee{Layout: Layout{Align: 1}}
		case p.Source == nil:
			a.Fields = untyped(a.Size)
		case isPointer:
			a.Pointee = pointeeOf(p.Source)
		default:
			a.Fields = layoutOf(p.Source).Fields
		}
		arguments[i] = a
	}
	return arguments
}

// Variables describes those of a module that the host can name.
func Variables(m *parallel.Module) (variables []Variable) {
	for _, g := range m.Globals {
		if g.Space == parallel.SharedSpace || g.Internal {
			continue
		}
		v := Variable{Name: Name(g.Name), Symbol: g.Name, Space: "device", Size: g.Size, Element: Layout{g.Size, g.Align, untyped(g.Size)}}
		switch {
		case g.Managed:
			v.Space = "managed"
		case g.Space == parallel.ConstantSpace:
			v.Space = "constant"
		}
		if d := g.Source; d != nil {
			v.Type, v.Const, v.Shape, v.Element = d.Type, d.Element.Const, d.Shape, layoutOf(d.Element)
		}
		variables = append(variables, v)
	}
	return variables
}

func untyped(size int64) []Field { return []Field{{Number: parallel.Untyped, Count: size}} }

func pointeeOf(pointer *parallel.SourceType) *Pointee {
	return &Pointee{pointer.Const, pointer.Volatile, layoutOf(pointer)}
}

func layoutOf(t *parallel.SourceType) Layout {
	l := Layout{Size: t.Size, Align: t.Align}
	for _, f := range t.Fields {
		field := Field{Name: f.Name, Number: f.Number, Offset: f.Offset, Count: f.Count}
		if f.Pointer != nil {
			field.Type, field.Pointee = f.Pointer.Name, pointeeOf(f.Pointer)
		}
		l.Fields = append(l.Fields, field)
	}
	return l
}

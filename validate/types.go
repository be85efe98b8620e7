package validate

import (
	"errors"
	"fmt"
	"slices"

	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
)

// This file decides which data suits a parameter. Nothing is converted: a number suits a field of its own type, or of
// another in which its bytes have the same value, as those of 1 have in i32 and u32.

var (
	bytesType  = array.Type{Class: array.Unsigned, Size: 1}
	bfloat     = array.Type{Class: array.BFloat, Size: 2}
	bfloatBits = array.Type{Class: array.Unsigned, Size: 2} // how plain NumPy has to hold them
)

// parameterType is what a parameter is or points to.
type parameterType struct{ *parallel.SourceType }

// typeOf makes do with the IR's type if the source's is not known, as under the attribute nodebug.
func typeOf(p parallel.Param, t parallel.Type) parameterType {
	if p.Source != nil {
		return parameterType{p.Source}
	}
	known := &parallel.SourceType{Name: signature.CType(t), Size: p.Size, Align: p.Align}
	if number := parallel.Number(t.String()); t != parallel.Ptr {
		if t == parallel.I1 {
			number = "bool"
		}
		known.Size, known.Fields = number.Size(), []parallel.Field{{Number: number, Count: 1}}
	}
	return parameterType{known}
}

// typedFields leaves out those for which any bytes will do.
func (t parameterType) typedFields() []parallel.Field {
	return slices.DeleteFunc(slices.Clone(t.Fields), func(f parallel.Field) bool { return f.Number == parallel.Untyped })
}

// numbers returns the typed fields with a count of 1 each.
func (t parameterType) numbers() []parallel.Field {
	var numbers []parallel.Field
	for _, f := range t.typedFields() {
		for i := range f.Count {
			numbers = append(numbers, parallel.Field{
				Name: f.Name, Number: f.Number, Offset: f.Offset + i*f.Number.Size(), Count: 1, Pointer: f.Pointer,
			})
		}
	}
	return numbers
}

// fieldAt returns the field in which a number starts at an offset.
func fieldAt(fields []parallel.Field, offset int64) (parallel.Field, bool) {
	for _, f := range fields {
		if at, size := offset-f.Offset, f.Number.Size(); at >= 0 && at < f.Count*size && at%size == 0 {
			return f, true
		}
	}
	return parallel.Field{}, false
}

func arrayType(n parallel.Number) array.Type {
	if t, ok := array.TypeNamed(string(n)); ok {
		return t
	}
	return array.Type{Class: array.Unsigned, Size: int(n.Size())}
}

// takesAll reports whether every value of a type suits a field.
func takesAll(f parallel.Field, t array.Type) bool {
	own := arrayType(f.Number)
	return t == own || f.Number == parallel.Char && t.Size == 1 || own == bfloat && t == bfloatBits
}

// isAkin reports whether a type differs from a field's in no more than sign.
func isAkin(f parallel.Field, t array.Type) bool {
	own := arrayType(f.Number)
	return takesAll(f, t) || t.Size == own.Size && !t.IsFloat() && !own.IsFloat()
}

func takes(f parallel.Field, n array.Number) bool {
	return takesAll(f, n.Type) || n.MeansTheSameAs(arrayType(f.Number))
}

// admit checks the contents of a buffer that a parameter points to.
func (t parameterType) admit(contents array.Source) error {
	fields := t.typedFields()
	given, uniform := contents.Uniform()
	all := func(holds func(parallel.Field) bool) bool {
		return !slices.ContainsFunc(fields, func(f parallel.Field) bool { return !holds(f) })
	}
	refusal := fmt.Sprintf("the parameter is %s, but the buffer holds %s", t.Name, contents.Element)
	mixed := len(fields) < len(t.Fields) || !all(func(f parallel.Field) bool { return f.Number == fields[0].Number })
	switch {
	case len(fields) == 0, uniform && all(func(f parallel.Field) bool { return takesAll(f, given) }):
		return nil
	case uniform && mixed && given == bytesType:
		return nil
	case uniform && all(func(f parallel.Field) bool { return f.Number.Size() == int64(given.Size) }) &&
		!all(func(f parallel.Field) bool { return !isAkin(f, given) }):
	case !t.matchesRecord(contents.Element):
		return errors.New(refusal + t.advice(mixed))
	}
	n, index, err := contents.Find(func(i int, n array.Number) bool {
		f, found := fieldAt(fields, int64(contents.OffsetOf(i))%t.Size)
		return found && !takes(f, n)
	})
	if index >= 0 {
		return fmt.Errorf("%s, and the kernel would read its [%d], %s, as another value%s", refusal, index, n, t.advice(mixed))
	}
	return err
}

func (t parameterType) matchesRecord(e array.Element) bool {
	if int64(e.Size) != t.Size {
		return false
	}
	for _, want := range t.numbers() {
		at, found := slices.BinarySearchFunc(e.Fields, int(want.Offset), func(f array.Field, offset int) int { return f.Offset - offset })
		if !found || !isAkin(want, e.Fields[at].Type) {
			return false
		}
	}
	return true
}

func (t parameterType) advice(mixed bool) string {
	if mixed {
		return fmt.Sprintf("; give it NumPy records of %d bytes with the same fields (align=True), or its bytes as u8", t.Size)
	}
	return fmt.Sprint("; give it ", arrayType(t.Fields[0].Number))
}

// holdsBFloats reports whether all that the parameter points to is bf16.
func (t parameterType) holdsBFloats() bool {
	return len(t.Fields) > 0 && !slices.ContainsFunc(t.Fields, func(f parallel.Field) bool { return arrayType(f.Number) != bfloat })
}

func (t parameterType) holdsAddresses() bool {
	return slices.ContainsFunc(t.Fields, func(f parallel.Field) bool { return f.Number == parallel.Address })
}

// element returns the type as that of a buffer. It is unknown for void and for incomplete types.
func (t parameterType) element() (e array.Element, known bool) {
	e.Size = int(t.Size)
	for _, f := range t.Fields {
		for i := range f.Count {
			name := f.Name
			if f.Count > 1 || name == "" && len(t.Fields) > 1 {
				name += fmt.Sprintf("[%d]", i)
			}
			e.Fields = append(e.Fields, array.Field{Name: name, Type: arrayType(f.Number), Offset: int(f.Offset + i*f.Number.Size())})
		}
	}
	return e, e.Fields != nil
}

package validate

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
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
	known := &parallel.SourceType{Name: signature.CType(t), Size: p.Size}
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
			numbers = append(numbers, parallel.Field{Name: f.Name, Number: f.Number, Offset: f.Offset + i*f.Number.Size(), Count: 1})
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
		offset := i/len(contents.Fields)*contents.Size + contents.Fields[i%len(contents.Fields)].Offset
		f, found := fieldAt(fields, int64(offset)%t.Size)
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

// value returns the bytes of an argument that is passed by value.
func (t parameterType) value(arg *casefile.Arg, align int64) ([]byte, error) {
	data, numbers := make([]byte, t.Size), t.numbers()
	whole := len(t.typedFields()) == len(t.Fields)
	switch {
	case arg.Fields != nil && whole && len(arg.Fields) == len(numbers):
		offsets := make([]int64, len(numbers))
		for i, f := range numbers {
			offsets[i] = f.Offset
		}
		return data, t.storeFields(data, arg.Fields, offsets)
	case arg.Fields != nil: // with padding or the bytes of a union among them
		offsets, size := layOut(arg.Fields)
		if align = max(align, 1); (size+align-1)/align*align != t.Size {
			return nil, fmt.Errorf("the parameter is %s, with %d numbers in %d bytes; %d in %d bytes are given",
				t.Name, len(numbers), t.Size, len(arg.Fields), size)
		}
		return data, t.storeFields(data, arg.Fields, offsets)
	case !whole || len(numbers) == 0:
		return nil, fmt.Errorf("the parameter is %s; give its %d bytes as { fields = [...] }", t.Name, t.Size)
	case len(arg.Values) != len(numbers) && len(numbers) == 1:
		return nil, fmt.Errorf("the parameter is %s; want a number", t.Name)
	case len(arg.Values) != len(numbers):
		return nil, fmt.Errorf("the parameter is %s; want a list of %d numbers", t.Name, len(numbers))
	}
	for i, f := range numbers {
		own := arrayType(f.Number)
		if integer, _ := arg.Values[i].(int64); f.Number == parallel.Char && integer < 0 {
			own.Class = array.Signed
		}
		n, err := own.Number(arg.Values[i])
		if err != nil && f.Name != "" {
			return nil, fmt.Errorf("%s: %w", f.Name, err)
		} else if err != nil {
			return nil, err
		}
		n.Store(data[f.Offset:])
	}
	return data, nil
}

// layOut aligns numbers as C does the members of a struct.
func layOut(numbers []array.Number) (offsets []int64, end int64) {
	for _, n := range numbers {
		size := int64(n.Type.Size)
		offset := (end + size - 1) / size * size
		offsets, end = append(offsets, offset), offset+size
	}
	return offsets, end
}

func (t parameterType) storeFields(data []byte, given []array.Number, offsets []int64) error {
	for _, f := range t.numbers() {
		name := cmp.Or(f.Name, "its value")
		switch at, found := slices.BinarySearch(offsets, f.Offset); {
		case !found:
			return fmt.Errorf("in %s, %s is %s at offset %d, where no field is given", t.Name, name, f.Number, f.Offset)
		case !isAkin(f, given[at].Type) || !takes(f, given[at]):
			return fmt.Errorf("in %s, %s is %s, but the %s %s is given", t.Name, name, f.Number, given[at].Type, given[at])
		}
	}
	for i, n := range given {
		n.Store(data[offsets[i]:])
	}
	return nil
}

// Package array holds the typed contents of buffers: it reads and writes NumPy's files, generates values and compares
// them within tolerances. Contents come in runs, so that inputs and references need not be in memory as a whole.
package array

import (
	"fmt"
	"slices"
	"strings"
)

// MaxBytes is the size of the largest buffer.
const MaxBytes = 1 << 30

// runBytes is about the most that a Source makes or reads at once.
const runBytes = 256 << 10

// Element is what an array is made of: a number, a complex number or a record. Numbers are little-endian.
type Element struct {
	Size    int
	Fields  []Field // one for each number, by rising offset
	Complex bool
}

// Field is one number of an Element.
type Field struct {
	Name   string // empty except in a record
	Type   Type
	Offset int
}

// Plain returns the element that is one number.
func Plain(t Type) Element { return Element{Size: t.Size, Fields: []Field{{Type: t}}} }

// Complex returns the element that is a real and an imaginary part.
func Complex(part Type) Element {
	return Element{2 * part.Size, []Field{{Type: part}, {Type: part, Offset: part.Size}}, true}
}

// IsRecord reports whether the fields have names.
func (e Element) IsRecord() bool { return e.Fields[0].Name != "" }

// Equal reports whether two elements have the same numbers in the same places.
func (e Element) Equal(other Element) bool {
	return e.Size == other.Size &&
		slices.EqualFunc(e.Fields, other.Fields, func(a, b Field) bool { return a.Type == b.Type && a.Offset == b.Offset })
}

// Uniform returns the type of all the numbers, if they have the same one and nothing lies between them.
func (e Element) Uniform() (Type, bool) {
	t := e.Fields[0].Type
	return t, e.Size == len(e.Fields)*t.Size && !slices.ContainsFunc(e.Fields, func(f Field) bool { return f.Type != t })
}

func (e Element) String() string {
	const shown = 8
	switch {
	case e.Complex:
		return fmt.Sprint("c", 8*e.Size)
	case !e.IsRecord():
		return e.Fields[0].Type.String()
	}
	var fields []string
	for _, f := range e.Fields[:min(len(e.Fields), shown)] {
		fields = append(fields, fmt.Sprintf("%s %s at %d", f.Type, f.Name, f.Offset))
	}
	if len(e.Fields) > shown {
		fields = append(fields, "...")
	}
	return fmt.Sprintf("records of %d bytes (%s)", e.Size, strings.Join(fields, ", "))
}

// OffsetOf returns the first byte of a number in an array of such elements.
func (e Element) OffsetOf(number int) int {
	return number/len(e.Fields)*e.Size + e.Fields[number%len(e.Fields)].Offset
}

// Array is elements in memory, in C order.
type Array struct {
	Element
	Data []byte
}

// Of returns an array of the given numbers, which have to fit the element's fields in turn.
func Of(e Element, numbers ...Number) Array {
	a := Array{e, make([]byte, len(numbers)/len(e.Fields)*e.Size)}
	for i, n := range numbers {
		_, data := a.locate(i)
		n.Store(data)
	}
	return a
}

// Len counts numbers, as all indices into an Array do.
func (a Array) Len() int { return len(a.Data) / a.Size * len(a.Fields) }

// At returns a number.
func (a Array) At(i int) Number {
	t, data := a.locate(i)
	return t.Load(data)
}

func (a Array) locate(i int) (Type, []byte) {
	return a.Fields[i%len(a.Fields)].Type, a.Data[a.OffsetOf(i):]
}

// Source returns the array as one run.
func (a Array) Source() Source {
	return Source{a.Element, []int{len(a.Data) / a.Size}, func(visit func(int, []byte)) error {
		visit(0, a.Data)
		return nil
	}}
}

// Source gives the same contents each time that it is asked.
type Source struct {
	Element
	Shape []int
	// Runs visits all elements once, in any order. A run is neighbours in C order from the given element on, and is
	// valid only during the visit.
	Runs func(visit func(first int, run []byte)) error
}

// Count returns the number of elements.
func (s Source) Count() int {
	count := 1
	for _, n := range s.Shape {
		count *= n
	}
	return count
}

// Len counts numbers.
func (s Source) Len() int { return s.Count() * len(s.Fields) }

// Bytes returns the size of the contents.
func (s Source) Bytes() int { return s.Count() * s.Size }

// Fill copies the contents into data.
func (s Source) Fill(data []byte) error {
	return s.Runs(func(first int, run []byte) { copy(data[first*s.Size:], run) })
}

// Find returns the first number that matches and its index, or -1 for that.
func (s Source) Find(matches func(index int, n Number) bool) (found Number, index int, err error) {
	index = -1
	err = s.Runs(func(first int, run []byte) {
		part, start := Array{s.Element, run}, first*len(s.Fields)
		for i := 0; i < part.Len() && (index < 0 || start+i < index); i++ {
			if n := part.At(i); matches(start+i, n) {
				found, index = n, start+i
			}
		}
	})
	return found, index, err
}

// inRuns visits count elements in order, after produce has filled each run.
func (e Element) inRuns(count int, produce func(first int, run []byte) error, visit func(int, []byte)) error {
	step := max(runBytes/e.Size, 1)
	buffer := make([]byte, min(step, count)*e.Size)
	for first := 0; first < count; first += step {
		run := buffer[:min(step, count-first)*e.Size]
		if err := produce(first, run); err != nil {
			return err
		}
		visit(first, run)
	}
	return nil
}

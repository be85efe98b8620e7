package array

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// maxFields is the most numbers in a record.
const maxFields = 4096

// storedElement is an element as a file has it.
type storedElement struct {
	Element
	bigEndian []Field
}

var (
	scalarDescr  = regexp.MustCompile(`^([<>|=]?)([iufbcV])(\d{1,6})$`)
	errBadRecord = errors.New("its header has a malformed record type")
)

// parseDescr reads NumPy's description of a type.
func parseDescr(descr any) (storedElement, error) {
	var e storedElement
	err := e.add("", descr)
	if err == nil && len(e.Fields) == 0 {
		err = errors.New("its records hold no numbers")
	}
	return e, err
}

// add appends a type, which is a string or a list of members.
func (e *storedElement) add(name string, descr any) error {
	if text, ok := descr.(string); ok {
		return e.addScalar(name, text)
	}
	members, _ := descr.([]any)
	for _, member := range members {
		if err := e.addMember(name, member); err != nil {
			return err
		}
	}
	if len(members) == 0 {
		return errBadRecord
	}
	return nil
}

// addMember appends (name, type) or (name, type, shape). One with no name is padding.
func (e *storedElement) addMember(outer string, member any) error {
	parts, _ := member.([]any)
	if len(parts) < 2 {
		return errBadRecord
	}
	if titled, ok := parts[0].([]any); ok && len(titled) == 2 {
		parts[0] = titled[1]
	}
	name, _ := parts[0].(string)
	if name == "" {
		padding := scalarDescr.FindStringSubmatch(fmt.Sprint(parts[1]))
		if padding == nil {
			return errBadRecord
		}
		size, _ := strconv.Atoi(padding[3])
		e.Size += size
		return nil
	}
	name = strings.TrimPrefix(outer+"."+name, ".")
	if len(parts) == 2 {
		return e.add(name, parts[1])
	}
	_, count, ok := parseShape(parts[2], maxFields)
	if !ok {
		return fmt.Errorf("its records have more than %d numbers", maxFields)
	}
	for i := range count {
		before := len(e.Fields)
		if err := e.add(fmt.Sprintf("%s[%d]", name, i), parts[1]); err != nil {
			return err
		}
		if len(e.Fields) == before {
			return errBadRecord
		}
	}
	return nil
}

func (e *storedElement) addScalar(name, descr string) error {
	var t Type
	parts := []string{""}
	match := scalarDescr.FindStringSubmatch(descr)
	if match != nil {
		t.Class = Class(match[2][0])
		t.Size, _ = strconv.Atoi(match[3])
	}
	if t.Class == 'c' {
		t, parts, e.Complex = Type{Float, t.Size / 2}, []string{".re", ".im"}, name == ""
	}
	switch {
	case !slices.Contains(Types, t):
		return fmt.Errorf("its type %q is not supported; bools, integers, floats of 16 to 64 bits, complex numbers and records are", descr)
	case len(e.Fields) >= maxFields:
		return fmt.Errorf("its records have more than %d numbers", maxFields)
	}
	for _, part := range parts {
		f := Field{"", t, e.Size}
		if name != "" {
			f.Name = name + part
		}
		if e.Fields, e.Size = append(e.Fields, f), e.Size+t.Size; match[1] == ">" {
			e.bigEndian = append(e.bigEndian, f)
		}
	}
	return nil
}

// parseShape returns the sizes in a tuple and their product, unless that is over the limit.
func parseShape(tuple any, limit int) (shape []int, count int, ok bool) {
	sizes, ok := tuple.([]any)
	count = 1
	for _, size := range sizes {
		n, isInteger := size.(int)
		if !isInteger || n > limit || n > 0 && count > limit/n {
			return nil, 0, false
		}
		shape, count = append(shape, n), count*n
	}
	return shape, count, ok
}

func (t Type) descr() string {
	if t.Size == 1 {
		return fmt.Sprintf("'|%c1'", t.Class)
	}
	return fmt.Sprintf("'<%c%d'", t.Class, t.Size)
}

// descr describes the element to NumPy. A record's nested members and arrays are flattened.
func (e Element) descr() string {
	switch {
	case e.Complex:
		return fmt.Sprintf("'<c%d'", e.Size)
	case !e.IsRecord():
		return e.Fields[0].Type.descr()
	}
	var members []string
	end := 0
	padTo := func(offset int) {
		if offset > end {
			members = append(members, fmt.Sprintf("('', '|V%d')", offset-end))
		}
	}
	for _, f := range e.Fields {
		padTo(f.Offset)
		members, end = append(members, fmt.Sprintf("(%+q, %s)", f.Name, f.Type.descr())), f.Offset+f.Type.Size
	}
	padTo(e.Size)
	return "[" + strings.Join(members, ", ") + "]"
}

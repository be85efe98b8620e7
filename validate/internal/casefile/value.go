package casefile

import (
	"cmp"
	"fmt"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
)

// Value is what a case gives for a parameter, a field or a variable. It is a number, a struct or a pointer.
type Value struct {
	Name string
	Pos  parallel.Pos

	// Number is an int64, a uint64, a float64 or a bool. It takes the type of its place, through array.Type.Number.
	Number any

	List  []*Value       // a struct or an array, in order
	Named []*Value       // a struct, by the last parts of these names
	Typed []array.Number // the numbers of a struct, with types of their own

	Buffer *Buffer
	Offset int // in the buffer's elements

	size     int    // how many values it holds
	original *Value // the value that it is another name for
}

// Original returns the value where it is written out, which is the same for all that name it.
func (v *Value) Original() *Value { return cmp.Or(v.original, v) }

// Leaves returns the numbers and pointers of a list and of the lists in it, or else the value itself.
func (v *Value) Leaves() []*Value {
	if v.List == nil {
		return []*Value{v}
	}
	var leaves []*Value
	for _, element := range v.List {
		leaves = append(leaves, element.Leaves()...)
	}
	return leaves
}

// plain returns the value as the decoder would have, had it been written out.
func (v *Value) plain() any {
	switch {
	case v.Number != nil:
		return v.Number
	case v.List == nil:
		return map[string]any{}
	}
	var list []any
	for _, element := range v.List {
		list = append(list, element.plain())
	}
	return list
}

// parseValue reads the value that is called name in messages, such as "view.data".
func (n node) parseValue(name string) *Value {
	v := &Value{Name: name, Pos: n.pos()}
	switch raw := n.value.(type) {
	case int64, float64, bool:
		v.Number = raw
	case string:
		return n.evaluate(raw).called(name, n.pos())
	case []any:
		for i, element := range n.elements() {
			v.List = append(v.List, v.adopt(element.parseValue(fmt.Sprintf("%s[%d]", name, i))))
		}
		if v.List == nil {
			n.fail("%s is empty", n.key)
		}
	case map[string]any:
		return n.parseTable(v)
	default:
		n.mistyped(`a number, a boolean, a list or a table such as { file = "x.npy" }`)
	}
	return v
}

func (v *Value) called(name string, pos parallel.Pos) *Value {
	other := *v
	other.Name, other.Pos, other.original = name, pos, v.Original()
	return &other
}

func (v *Value) adopt(part *Value) *Value {
	v.size += 1 + part.size
	return part
}

func (n node) parseTable(v *Value) *Value {
	n.allow(append([]string{"alias", "fields"}, bufferKeys...)...)
	alias, fields := n.get("alias"), n.get("fields")
	_, byName := fields.value.(map[string]any)
	switch {
	case alias.exists():
		n.only("alias")
		return alias.parseAlias().called(v.Name, v.Pos)
	case !fields.exists():
		v.Buffer = parseBuffer(n, v.Name)
		return v
	case byName:
		for _, key := range fields.keysAsWritten() {
			v.Named = append(v.Named, v.adopt(fields.get(key).parseValue(v.Name+"."+key)).called(key, fields.get(key).pos()))
		}
	default:
		v.Typed = parseTyped(fields)
		v.size = len(v.Typed)
	}
	if n.only("fields"); v.size == 0 {
		fields.fail("fields is empty")
	}
	return v
}

func (n node) parseAlias() *Value {
	if n.scope.find(n.word()) != nil {
		if target := n.lookUp(n.word()); target.Buffer != nil {
			return target
		}
	}
	var buffers []string
	for _, name := range n.scope.visible() {
		if table, ok := n.scope.find(name).node.value.(map[string]any); ok && table["alias"] == nil && table["fields"] == nil {
			buffers = append(buffers, name)
		}
	}
	n.fail("no buffer is named %q%s", n.word(), Suggest(n.word(), buffers))
	return &Value{}
}

func parseTyped(n node) []array.Number {
	var numbers []array.Number
	for _, field := range n.elements() {
		keys := field.keys()
		if len(keys) != 1 {
			field.fail("a field is one type and its value, such as { f32 = 1.5 }")
			break
		}
		value := elementsOf(parseType(field.get(keys[0]), keys[0]), field.get(keys[0]))
		for i := range value.Len() {
			numbers = append(numbers, value.At(i))
		}
	}
	return numbers
}

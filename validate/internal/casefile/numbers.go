package casefile

import (
	"cmp"
	"maps"
	"slices"

	"gpu2cpu/validate/internal/array"
)

func (n node) literal() any { return n.computed().value }

func (n node) numberOf(t array.Type) array.Number {
	number, err := t.Number(n.literal())
	if err != nil {
		n.fail("%s: %v", n.key, err)
	}
	return number
}

// elementsOf reads one element from each node: a number, or a list of those in a complex number or a record.
func elementsOf(e array.Element, nodes ...node) array.Array {
	var numbers []array.Number
	for _, n := range nodes {
		parts := n.computed().oneOrMore()
		if len(parts) == 1 && e.Complex {
			n.value = int64(0)
			parts = append(parts, n)
		}
		if len(parts) != len(e.Fields) {
			n.fail("%s: an element of %s has %d numbers, not %d", n.key, e, len(e.Fields), len(parts))
			return array.Array{Element: e, Data: make([]byte, e.Size)}
		}
		for i, part := range parts {
			numbers = append(numbers, part.numberOf(e.Fields[i].Type))
		}
	}
	return array.Of(e, numbers...)
}

// elementTypes holds the types that a case file can name.
var elementTypes = func() map[string]array.Element {
	types := map[string]array.Element{}
	for _, t := range array.Types {
		types[t.String()] = array.Plain(t)
		if pair := array.Complex(t); t.Class == array.Float && t.Size > 2 {
			types[pair.String()] = pair
		}
	}
	return types
}()

var spelledOut = map[string]string{
	"half": "f16", "float16": "f16", "bfloat16": "bf16", "float": "f32", "float32": "f32", "double": "f64", "float64": "f64",
	"int": "i32", "int32": "i32", "int64": "i64", "uint8": "u8", "uint32": "u32", "uint64": "u64", "complex64": "c64", "complex128": "c128",
}

func parseType(n node, name string) array.Element {
	e, known := elementTypes[name]
	if !known {
		n.fail("unknown type %q%s", name, Suggest(cmp.Or(spelledOut[name], name), slices.Sorted(maps.Keys(elementTypes))))
		return elementTypes["u8"]
	}
	return e
}

package casefile

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gpu2cpu/validate/internal/array"
)

// literal returns the value, with a string that holds an integer read as one. TOML's own end at 2^63 - 1.
func (n node) literal() any {
	text, _ := n.value.(string)
	base := 10
	if digits, ok := strings.CutPrefix(strings.ToLower(text), "0x"); ok {
		text, base = digits, 16
	}
	text = strings.ReplaceAll(text, "_", "")
	if v, err := strconv.ParseInt(text, base, 64); err == nil {
		return v
	}
	if v, err := strconv.ParseUint(text, base, 64); err == nil {
		return v
	}
	return n.value
}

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
		parts := []node{n}
		if _, isList := n.value.([]any); isList {
			parts = n.elements()
		} else if e.Complex {
			parts = append(parts, node{n.document, n.key, int64(0), n.place})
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

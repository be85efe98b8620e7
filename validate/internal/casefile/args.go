package casefile

import (
	"hash/fnv"
	"math"
	"slices"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
)

// Arg is what a case gives for one parameter. Exactly one of Values, Fields, Buffer and Alias is set.
type Arg struct {
	Name string
	Pos  parallel.Pos
	// Values is a scalar, or the numbers of a struct, which take the parameter's types. array.Type.Number converts them.
	Values []any
	IsList bool
	Fields []array.Number // the numbers of a struct, with types of their own
	Buffer *Buffer
	Alias  string // the argument whose buffer this one shares
}

// Buffer is the memory behind a pointer.
type Buffer struct {
	Pos parallel.Pos
	// File holds the input, and Expect the reference, if they are in files.
	File, Expect DataFile
	Tolerance    array.Tolerance
	// Ignore says that the final contents do not matter.
	Ignore bool

	generated    array.Source
	expectValues []node
}

func parseArgs(n node) []*Arg {
	var args []*Arg
	var buffers []string
	for _, name := range n.keys() {
		arg := parseArg(n.get(name))
		if args = append(args, arg); arg.Buffer != nil {
			buffers = append(buffers, name)
		}
	}
	for _, arg := range args {
		if _, found := slices.BinarySearch(buffers, arg.Alias); arg.Alias != "" && !found && n.err == nil {
			n.get(arg.Name).get("alias").fail("no buffer is named %q%s", arg.Alias, Suggest(arg.Alias, buffers))
		}
	}
	return args
}

func parseArg(n node) *Arg {
	arg := &Arg{Name: n.key, Pos: n.pos()}
	switch v := n.literal().(type) {
	case int64, uint64, float64, bool:
		arg.Values = []any{v}
		return arg
	case []any:
		arg.IsList = true
		for _, element := range n.elements() {
			arg.Values = append(arg.Values, element.literal())
		}
		if len(v) == 0 {
			n.fail("%s is empty", n.key)
		}
		return arg
	case map[string]any:
	default:
		n.mistyped(`a number, a boolean, a list or a table such as { file = "x.npy" }`)
		return arg
	}
	n.allow("file", "type", "count", "fill", "seed", "min", "max", "values", "expect", "ulp", "rtol", "atol", "ignore",
		"alias", "fields")
	switch {
	case n.get("alias").exists():
		n.only("alias")
		arg.Alias = n.get("alias").word()
	case n.get("fields").exists():
		n.only("fields")
		arg.Fields = parseFields(n.get("fields"))
	default:
		arg.Buffer = parseBuffer(n)
	}
	return arg
}

func parseFields(n node) []array.Number {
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
	if numbers == nil {
		n.fail("fields is empty")
	}
	return numbers
}

func parseBuffer(n node) *Buffer {
	b := &Buffer{Pos: n.pos()}
	switch {
	case n.get("file").exists():
		n.exclude("file", "type", "count", "fill", "seed", "min", "max", "values")
		b.File = parseDataFile(n, "file")
	case !n.get("type").exists():
		n.fail("%s needs a file, or a type with a count or values", n.key)
	case n.get("values").exists():
		n.exclude("values", "count", "fill", "seed", "min", "max")
		b.generated = elementsOf(parseType(n.get("type"), n.get("type").text()), n.get("values").elements()...).Source()
	default:
		b.generated = parseGenerator(n, parseType(n.get("type"), n.get("type").text()))
	}

	if _, inline := n.get("expect").value.([]any); inline {
		if b.expectValues = n.get("expect").elements(); b.expectValues == nil {
			n.get("expect").fail("expect is empty")
		}
	} else if n.get("expect").exists() {
		b.Expect = parseDataFile(n, "expect")
	}
	if v := n.get("ulp"); v.exists() {
		b.Tolerance.ULP = uint64(v.integer(0, math.MaxInt))
	}
	if v := n.get("rtol"); v.exists() {
		b.Tolerance.Relative = v.number(0, math.MaxFloat64)
	}
	if v := n.get("atol"); v.exists() {
		b.Tolerance.Absolute = v.number(0, math.MaxFloat64)
	}
	if v := n.get("ignore"); v.exists() && v.boolean() {
		n.exclude("ignore", "expect", "ulp", "rtol", "atol")
		b.Ignore = true
	}
	return b
}

func parseGenerator(n node, e array.Element) array.Source {
	count, pattern := n.require("count").integer(0, array.MaxBytes/e.Size), n.get("fill")
	if pattern.value != "random" {
		for _, key := range []string{"seed", "min", "max"} {
			if n.get(key).exists() {
				n.get(key).fail(`%s needs fill = "random"`, key)
			}
		}
	}
	switch name, isName := pattern.literal().(string); {
	case !pattern.exists(), name == "zeros":
	case name == "iota":
		return array.Generate(e, count, array.Iota(e))
	case name == "random":
		return array.Generate(e, count, parseRandom(n, e.Fields[0].Type))
	case isName:
		pattern.fail("unknown fill %q%s", name, Suggest(name, []string{"zeros", "iota", "random"}))
	default:
		return array.Repeat(elementsOf(e, pattern), count)
	}
	return array.Repeat(array.Array{Element: e, Data: make([]byte, e.Size)}, count)
}

func parseRandom(n node, t array.Type) func(int) array.Number {
	name := fnv.New64a()
	name.Write([]byte(n.key))
	seed := name.Sum64()
	if v := n.get("seed"); v.exists() {
		seed = uint64(v.integer(0, math.MaxInt))
	}
	least, greatest := n.get("min"), n.get("max")
	if !least.exists() {
		least.value = int64(0)
	}
	if !greatest.exists() {
		if greatest.value = int64(99); t.IsFloat() || t.Class == array.Bool {
			greatest.value = int64(1)
		}
	}
	from, to := least.numberOf(t), greatest.numberOf(t)
	if !from.AtMost(to) {
		least.fail("min, %v, is not at most max, %v", least.value, greatest.value)
	}
	return array.Random(seed, from, to)
}

// Initial returns the contents before the launch.
func (b *Buffer) Initial() (array.Source, error) {
	if b.File.Path == "" {
		return b.generated, nil
	}
	return b.File.Read("", array.MaxBytes)
}

// HasReference reports whether the case says what the buffer must hold after the launch.
func (b *Buffer) HasReference() bool { return b.Expect.Path != "" || b.expectValues != nil }

// Reference returns the contents that the case expects after the launch. A list holds elements like e.
func (b *Buffer) Reference(e array.Element) (array.Source, error) {
	if b.expectValues == nil {
		return b.Expect.Read("; --update records it", math.MaxInt)
	}
	list, values := *b.expectValues[0].document, slices.Clone(b.expectValues) // an error is this case's alone
	for i := range values {
		values[i].document = &list
	}
	if want := elementsOf(e, values...); list.err == nil {
		return want.Source(), nil
	}
	return array.Source{}, list.err
}

package casefile

import (
	"bufio"
	"cmp"
	"errors"
	"hash/fnv"
	"io/fs"
	"math"
	"slices"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/infile"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
)

// Arg is what a case gives for one parameter. Exactly one of Scalar, Struct, Buffer and Alias is set.
type Arg struct {
	Name   string
	Pos    parallel.Pos
	Scalar any    // an int64, float64 or bool
	Struct []byte // its fields, laid out as in C but with no padding at the end
	Buffer *Buffer
	Alias  string // the argument whose buffer this one shares
}

// Buffer is the memory behind a pointer.
type Buffer struct {
	Pos parallel.Pos
	// Expect is the path of the stored reference, if there is one.
	Expect    string
	Tolerance array.Tolerance
	// Ignore says that the final contents do not matter.
	Ignore bool

	file         string
	generate     func() *array.Array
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
	switch n.value.(type) {
	case int64, float64, bool:
		arg.Scalar = n.value
		return arg
	case map[string]any:
	default:
		n.mistyped(`a number, a boolean or a table such as { file = "x.npy" }`)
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
		arg.Struct = parseFields(n.get("fields"))
	default:
		arg.Buffer = parseBuffer(n)
	}
	return arg
}

func parseType(n node, name string) array.Type {
	var names []string
	for _, t := range array.Types {
		if names = append(names, t.String()); t.String() == name {
			return t
		}
	}
	spelledOut := map[string]string{"float": "f32", "float32": "f32", "double": "f64", "float64": "f64", "int": "i32", "int32": "i32"}
	n.fail("unknown type %q%s", name, Suggest(cmp.Or(spelledOut[name], name), names))
	return array.Types[0]
}

func parseFields(n node) []byte {
	var data []byte
	for _, field := range n.elements() {
		keys := field.keys()
		if len(keys) != 1 {
			field.fail("a field is one type and its value, such as { f32 = 1.5 }")
			break
		}
		t := parseType(field.get(keys[0]), keys[0])
		data = append(data, make([]byte, -len(data)&(t.Size-1))...)
		data = append(data, valuesOf(t, field.get(keys[0])).Data...)
	}
	if data == nil {
		n.fail("fields is empty")
	}
	return data
}

func valuesOf(t array.Type, nodes ...node) *array.Array {
	a := array.New(t, len(nodes))
	for i, n := range nodes {
		if err := a.Set(i, n.value); err != nil {
			n.fail("%s: %v", n.key, err)
		}
	}
	return a
}

func parseBuffer(n node) *Buffer {
	b := &Buffer{Pos: n.pos()}
	switch {
	case n.get("file").exists():
		n.exclude("file", "type", "count", "fill", "seed", "min", "max", "values")
		b.file = n.get("file").filePath()
	case !n.get("type").exists():
		n.fail("%s needs a file, or a type with a count or values", n.key)
	case n.get("values").exists():
		n.exclude("values", "count", "fill", "seed", "min", "max")
		values := valuesOf(parseType(n.get("type"), n.get("type").text()), n.get("values").elements()...)
		b.generate = func() *array.Array { return values }
	default:
		b.generate = parseGenerator(n, parseType(n.get("type"), n.get("type").text()))
	}

	if _, inline := n.get("expect").value.([]any); inline {
		if b.expectValues = n.get("expect").elements(); b.expectValues == nil {
			n.get("expect").fail("expect is empty")
		}
	} else if n.get("expect").exists() {
		b.Expect = n.get("expect").filePath()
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

func parseGenerator(n node, t array.Type) func() *array.Array {
	count, pattern := n.require("count").integer(0, array.MaxBytes/t.Size), n.get("fill")
	if pattern.value != "random" {
		for _, key := range []string{"seed", "min", "max"} {
			if n.get(key).exists() {
				n.get(key).fail(`%s needs fill = "random"`, key)
			}
		}
	}
	fill := func(*array.Array) {}
	switch name, isName := pattern.value.(string); {
	case !pattern.exists(), name == "zeros":
	case name == "iota":
		fill = (*array.Array).Iota
	case name == "random":
		fill = parseRandom(n, t)
	case isName:
		pattern.fail("unknown fill %q%s", name, Suggest(name, []string{"zeros", "iota", "random"}))
	default:
		value := valuesOf(t, pattern)
		fill = func(a *array.Array) { a.Repeat(value) }
	}
	return func() *array.Array {
		a := array.New(t, count)
		fill(a)
		return a
	}
}

func parseRandom(n node, t array.Type) func(*array.Array) {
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
		if greatest.value = int64(99); t.Class == array.Float || t.Class == array.Bool {
			greatest.value = int64(1)
		}
	}
	bounds := valuesOf(t, least, greatest)
	if !bounds.Ascends() {
		least.fail("min, %v, is not at most max, %v", least.value, greatest.value)
	}
	return func(a *array.Array) { a.Randomise(seed, bounds) }
}

// Initial returns the contents before the launch, which the caller must not change.
func (b *Buffer) Initial() (*array.Array, error) {
	if b.generate != nil {
		return b.generate(), nil
	}
	return b.read(b.file, "")
}

// Reference returns the stored contents after the launch, or nil if the case gives none.
func (b *Buffer) Reference(initial *array.Array) (*array.Array, error) {
	var want *array.Array
	switch {
	case b.expectValues != nil:
		want = array.New(initial.Type, len(b.expectValues))
		for i, v := range b.expectValues {
			if err := want.Set(i, v.value); err != nil {
				return nil, diag.Errorf(v.pos(), "expect: %v", err)
			}
		}
	case b.Expect != "":
		var err error
		if want, err = b.read(b.Expect, "; --update records it"); err != nil {
			return nil, err
		}
	default:
		return nil, nil
	}
	if want.Type != initial.Type || want.Len() != initial.Len() {
		return nil, diag.Errorf(b.Pos, "the buffer holds %d of %s, but %s holds %d of %s",
			initial.Len(), initial.Type, cmp.Or(b.Expect, "expect"), want.Len(), want.Type)
	}
	return want, nil
}

func (b *Buffer) read(path, ifMissing string) (*array.Array, error) {
	file, err := infile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.Errorf(b.Pos, "%s does not exist%s", path, ifMissing)
	}
	if err != nil {
		return nil, diag.Errorf(b.Pos, "cannot read %s: %v", path, err)
	}
	defer file.Close()
	a, err := array.ReadNpy(bufio.NewReader(file))
	if err != nil {
		return nil, diag.Errorf(b.Pos, "cannot read %s: %v", path, err)
	}
	return a, nil
}

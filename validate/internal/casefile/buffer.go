package casefile

import (
	"hash/fnv"
	"math"
	"slices"

	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
)

// Buffer is the memory behind a pointer, or that of a variable.
type Buffer struct {
	Name string
	Pos  parallel.Pos
	// File holds the input, and Expect the reference, if they are in files.
	File, Expect DataFile
	Tolerance    array.Tolerance
	// Ignore says that the final contents do not matter.
	Ignore bool

	table        node
	expectValues []node
}

var (
	contentKeys = []string{"type", "count", "shape", "fill", "seed", "min", "max", "values"}
	bufferKeys  = slices.Concat([]string{"file"}, contentKeys, []string{"expect", "ulp", "rtol", "atol", "ignore"})
)

func parseBuffer(n node, name string) *Buffer {
	b := &Buffer{Name: name, Pos: n.pos(), table: n}
	if n.buffers == nil {
		n.fail("a launch cannot make a buffer; put it in the args of its case, and give its name here")
		return b
	}
	*n.buffers = append(*n.buffers, b)
	if n.get("file").exists() {
		n.exclude("file", contentKeys...)
		b.File = b.parseDataFile("file")
	} else if t := n.get("type"); t.exists() {
		b.generate(parseType(t, t.text()), nil) // for its mistakes
	} else if b.HasSize() && !n.get("values").exists() {
		b.parseSizes(1, nil) // the rest needs the type
	}

	if _, inline := n.get("expect").value.([]any); inline {
		if b.expectValues = n.get("expect").elements(); b.expectValues == nil {
			n.get("expect").fail("expect is empty")
		}
	} else if n.get("expect").exists() {
		b.Expect = b.parseDataFile("expect")
	}
	for _, v := range slices.Concat(b.expectValues, n.get("values").elements()) {
		v.literal() // so that the names in it count as used
	}
	for _, key := range []string{"seed", "min", "max"} {
		n.get(key).literal()
	}
	if n.patternName() == "" {
		n.get("fill").literal()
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

func (b *Buffer) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return b.table.get(key).exists() })
}

// HasType reports whether the case says of what type the elements are.
func (b *Buffer) HasType() bool { return b.has("file", "type") }

// HasSize reports whether the case says how many elements there are.
func (b *Buffer) HasSize() bool { return b.has("file", "count", "shape", "values") }

// HasContents reports whether the case says anything about the contents before the launch.
func (b *Buffer) HasContents() bool { return b.HasSize() || b.has("fill") }

// Initial returns the contents before the launch. What the case leaves open is like e, and of the given shape, if any.
func (b *Buffer) Initial(e array.Element, shape []int) (contents array.Source, err error) {
	if b.File.Path != "" {
		return b.File.Read("", array.MaxBytes)
	}
	err = b.table.try(func() {
		if t := b.table.get("type"); t.exists() {
			e = parseType(t, t.text())
		}
		contents = b.generate(e, shape)
	})
	return contents, err
}

func (b *Buffer) generate(e array.Element, shape []int) array.Source {
	n := b.table
	if !n.get("values").exists() {
		shape = b.parseSizes(e.Size, shape)
		contents := b.parsePattern(e, array.Source{Shape: shape}.Count())
		contents.Shape = shape
		return contents
	}
	n.exclude("values", "count", "fill", "seed", "min", "max")
	contents := elementsOf(e, n.get("values").elements()...).Source()
	if given := contents.Count(); n.get("shape").exists() {
		if contents.Shape = b.parseSizes(e.Size, nil); contents.Count() != given {
			n.get("shape").fail("the shape has %d elements, but there are %d values", contents.Count(), given)
		}
	}
	return contents
}

func (b *Buffer) parseSizes(elementSize int, otherwise []int) []int {
	n, room := b.table, array.MaxBytes/elementSize
	if !b.HasSize() && otherwise != nil {
		return otherwise
	} else if !b.HasSize() {
		n.fail("%s needs a file, a count, a shape or values", n.key)
	}
	if !n.get("shape").exists() {
		return []int{n.get("count").integer(0, room)}
	}
	n.exclude("shape", "count")
	var shape []int
	for _, size := range n.get("shape").computed().oneOrMore() {
		shape = append(shape, size.integer(0, room))
		room /= max(shape[len(shape)-1], 1)
	}
	return shape
}

var patterns = []string{"zeros", "iota", "random"}

// patternName returns the word that a buffer's fill is, or "" if that is a value.
func (n node) patternName() string {
	fill := n.get("fill")
	word, isString := fill.value.(string)
	if word = fill.interpolate(word); !isString || slices.Contains(patterns, word) {
		return word
	}
	if identifier().MatchString(word) && n.scope.find(word) == nil {
		fill.fail("unknown fill %q%s", word, Suggest(word, patterns))
	}
	return ""
}

func (b *Buffer) parsePattern(e array.Element, count int) array.Source {
	n, name := b.table, b.table.patternName()
	for _, key := range []string{"seed", "min", "max"} {
		if name != "random" && n.get(key).exists() {
			n.get(key).fail(`%s needs fill = "random"`, key)
		}
	}
	switch t, uniform := e.Uniform(); {
	case !n.get("fill").exists(), name == "zeros":
	case name == "":
		return array.Repeat(elementsOf(e, n.get("fill")), count)
	case !uniform:
		n.get("fill").fail("fill = %q needs numbers of one type, and these are %s", name, e)
	case name == "iota":
		return array.Generate(e, count, array.Iota(e))
	default:
		return array.Generate(e, count, b.parseRandom(t))
	}
	return array.Repeat(array.Array{Element: e, Data: make([]byte, e.Size)}, count)
}

func (b *Buffer) parseRandom(t array.Type) func(int) array.Number {
	n, name := b.table, fnv.New64a()
	name.Write([]byte(b.Name))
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
		least.fail("min, %v, is not at most max, %v", least.literal(), greatest.literal())
	}
	return array.Random(seed, from, to)
}

// HasReference reports whether the case says what the buffer must hold after the launch.
func (b *Buffer) HasReference() bool { return b.Expect.Path != "" || b.expectValues != nil }

// Reference returns the contents that the case expects after the launch. A list holds elements like e.
func (b *Buffer) Reference(e array.Element) (want array.Source, err error) {
	if b.expectValues == nil {
		return b.Expect.Read("; --update records it", math.MaxInt)
	}
	err = b.table.try(func() { want = elementsOf(e, b.expectValues...).Source() })
	return want, err
}

package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"gpu2cpu/internal/lazy"
)

// Recipe returns the text from which the runtime makes a module's unit of a tracefile; cudart/core/abi.h describes it.
// Only the files that have versions are covered, and they must not have changed.
func (m *Mapping) Recipe(output string, versions Versions) ([]byte, error) {
	c := compiler{
		formulas: formulas{first: value(1 + m.counters), known: map[formula]value{}}, unit: New(),
		sources: map[string]source{}, functions: map[string][]span{}, lines: map[bodyLine]value{},
	}
	c.unit.Versions = versions
	for _, f := range m.functions {
		for _, b := range f.bodies {
			if err := c.load(b.path); err != nil {
				return nil, err
			}
		}
		own := f.bodies[0]
		c.functions[own.path] = append(c.functions[own.path], own.extent())
	}
	for path, extents := range c.functions {
		slices.SortFunc(extents, span.outerFirst)
		c.functions[path] = slices.Compact(extents)
	}
	for _, f := range m.functions {
		c.addFunction(&instance{mappedFunction: f, formulas: &c.formulas, values: map[term]value{}})
	}
	c.combineBodies()
	steps, unit := c.format(), c.unit.format(slotMark)
	return fmt.Appendf(nil, "%s\n%d %d\n%s%s%s\n%s",
		output, m.counters, len(c.list), steps, unitMark, digest(slices.Concat(steps, unit)), unit), nil
}

// slotMark stands in a recipe where the runtime puts a number.
const slotMark = "\x01"

// compiler fills in a tracefile that has values in the place of counts.
type compiler struct {
	formulas
	unit      *Tracefile
	sources   map[string]source
	functions map[string][]span // the extents of each file's, in order
	lines     map[bodyLine]value
}

// bodyLine is a line as part of one function or macro. A line with a lambda is part of two.
type bodyLine struct {
	path   string
	line   int
	extent span
}

func (c *compiler) load(path string) (err error) {
	if c.sources[path] == nil {
		c.sources[path], err = c.unit.Versions.scan(path)
	}
	return err
}

var lambdaSymbol = lazy.Regexp(`(Ul.*E\d*_|\$_\d+)cl`)

// isDeviceCode reports whether device code is meant to call a function. Clang takes any lambda or constexpr function for
// that, though it may be the host's or have run in the compiler.
func (c *compiler) isDeviceCode(f *instance) bool {
	path, extent := f.bodies[0].path, f.bodies[0].extent()
	if f.firstCounter != 0 {
		return true
	}
	head := c.sources[path].headOf(extent.start)
	if lambdaSymbol().MatchString(f.symbol) {
		return strings.Contains(head, "__device__") || slices.ContainsFunc(c.functions[path], func(outer span) bool {
			return outer.start.compare(extent.start) < 0 && outer.end.compare(extent.end) > 0
		})
	}
	return !strings.Contains(head, "constexpr") && !strings.Contains(head, "consteval")
}

func (c *compiler) addFunction(f *instance) {
	own := f.bodies[0]
	if line := own.extent().start.line; line < len(c.sources[own.path]) {
		if !c.isDeviceCode(f) {
			return
		}
		accumulate(c, c.unit.file(own.path).Functions, Function{line, f.symbol}, f.entered(0))
	}
	for i, b := range f.bodies {
		// A macro that is one expression or statement tells nothing that its uses do not.
		if extent := b.extent(); extent.end.line < len(c.sources[b.path]) && (i == 0 || len(b.regions) > 1 || extent.end.line > extent.start.line) {
			c.addBranches(f, b)
			c.addLines(f, i)
		}
	}
}

func accumulate[K comparable](c *compiler, counts map[K]int64, key K, v value) {
	counts[key] = int64(c.apply(sum, value(counts[key]), v))
}

func (c *compiler) addBranches(f *instance, b body) {
	next := map[place]int{} // conditions may start at one place
	for _, r := range b.regions {
		if r.kind != branchRegion {
			continue
		}
		for _, count := range armsOf(r, c.sources[b.path][r.start.line].code) {
			accumulate(c, c.unit.file(b.path).Branches, Branch{r.start.line, r.start.column, next[r.start]}, f.valueOf(count))
			next[r.start]++
		}
	}
}

var (
	atLabel     = lazy.Regexp(`^(case|default)\b`)
	afterSwitch = lazy.Regexp(`\bswitch\s*\(\s*$`)
)

// armsOf returns the counts of the ways that a branch on a line can go. Clang gives two to each label of a switch, and
// to its having no default, in an order that depends on its version.
func armsOf(r region, code string) []term {
	column := min(r.start.column-1, len(code))
	arms := []term{r.count, r.otherwise}
	switch {
	case atLabel().MatchString(code[column:]):
		return arms[:1]
	case r.count.tag() == zeroTag || r.otherwise.tag() == zeroTag: // the condition is a constant
		return nil
	case afterSwitch().MatchString(code[:column]) && r.count.tag() != r.otherwise.tag():
		return slices.DeleteFunc(arms, func(count term) bool { return count.tag() != differenceTag })
	}
	return arms
}

// addLines gives each line the highest count of the code on it.
func (c *compiler) addLines(f *instance, index int) {
	b := f.bodies[index]
	extent, source, ahead := b.extent(), c.sources[b.path], c.regionsOf(b)
	opening := source[extent.start.line]
	var around []region // innermost last
	for number := extent.start.line; number <= extent.end.line; number++ {
		line := source[number]
		// Clang does not say what the preprocessor skips in a function that nothing calls.
		if line.first == 0 || line.inDefine != opening.inDefine || f.firstCounter == 0 && !line.isSurelyPartOf(opening) {
			continue
		}
		first, last := place{number, line.first}, place{number, line.last}
		for ; len(ahead) > 0 && ahead[0].start.compare(first) <= 0; ahead = ahead[1:] {
			around = append(around, ahead[0])
		}
		for len(around) > 0 && around[len(around)-1].end.compare(first) <= 0 {
			around = around[:len(around)-1]
		}
		var counts []value
		if number == extent.start.line {
			counts = append(counts, f.entered(index))
		}
		if n := len(around); n > 0 && around[n-1].kind != skippedRegion {
			counts = append(counts, f.countOf(around[n-1]))
		}
		for i := 0; i < len(ahead) && ahead[i].start.compare(last) <= 0; i++ {
			if r := ahead[i]; r.kind == codeRegion || r.kind == expansionRegion {
				counts = append(counts, f.countOf(r))
			}
		}
		if len(counts) > 0 {
			key := bodyLine{b.path, number, extent}
			c.lines[key] = c.apply(sum, c.lines[key], c.highest(counts))
		}
	}
}

// regionsOf returns the regions that count lines, outer ones first. The functions within the body are skipped.
func (c *compiler) regionsOf(b body) []region {
	regions := slices.DeleteFunc(slices.Clone(b.regions), func(r region) bool { return r.kind == branchRegion })
	extent, functions := b.extent(), c.functions[b.path]
	// Clang says nothing of a lambda that is never called. Any other is also among the functions.
	for _, lambda := range c.sources[b.path].lambdasIn(extent) {
		regions = append(regions, region{span: lambda, kind: gapRegion})
	}
	i, _ := slices.BinarySearchFunc(functions, extent, span.outerFirst)
	for ; i < len(functions) && functions[i].end.compare(extent.end) <= 0; i++ {
		if functions[i] != extent {
			regions = append(regions, region{span: functions[i], kind: skippedRegion})
		}
	}
	slices.SortStableFunc(regions, func(a, b region) int { return a.outerFirst(b.span) })
	return regions
}

func (c *compiler) combineBodies() {
	for _, key := range slices.SortedFunc(maps.Keys(c.lines), func(a, b bodyLine) int {
		return cmp.Or(strings.Compare(a.path, b.path), a.line-b.line, a.extent.outerFirst(b.extent))
	}) {
		lines := c.unit.file(key.path).Lines
		lines[key.line] = int64(c.apply(maximum, value(lines[key.line]), c.lines[key]))
	}
}

func (b body) extent() (s span) {
	for i, r := range b.regions {
		if i == 0 {
			s = r.span
		} else if r.end.compare(s.end) > 0 {
			s.end = r.end
		}
	}
	return s
}

func (s span) outerFirst(other span) int {
	return cmp.Or(s.start.compare(other.start), other.end.compare(s.end))
}

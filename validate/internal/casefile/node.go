package casefile

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/parallel"
)

// node is a value in a document, or the absence of one. Reading it as the wrong type records an error in the
// document and gives a harmless value, so that a parser need check only once, at the end.
type node struct {
	*document
	key   string // for an element of a list, that of the list
	value any
	place *place // its own, or else that of the nearest value that holds it
	scope *scope
	// buffers is where the buffers that it declares go. It is nil where there may be none.
	buffers *[]*Buffer
}

func (n node) exists() bool      { return n.value != nil }
func (n node) pos() parallel.Pos { return n.position(n.place.offset) }

// fail records an error, unless there is an earlier one.
func (n node) fail(format string, args ...any) {
	if n.err == nil {
		n.err = diag.Errorf(n.pos(), format, args...)
	}
}

// try returns the error of some reading that is left until after the parse. The error is no other case's.
func (n node) try(read func()) error {
	n.spent = 0
	read()
	err := n.err
	if n.err = nil; err != nil {
		return err
	}
	return nil
}

// maxValues bounds the work of reading a file, which sweeps multiply. A file without any cannot reach it.
const maxValues = 4 * MaxBytes

func (n node) spend(values int) {
	if n.spent += values; n.spent > maxValues {
		n.fail("the sweeps of this file make it too large; split it, or put data in .npy files")
	}
}

func (n node) mistyped(want string) {
	have := "a date or time"
	switch v := n.value.(type) {
	case string:
		have = fmt.Sprintf("the string %q", v)
	case int64, uint64, bool:
		have = fmt.Sprint(v)
	case float64:
		have = fmt.Sprint("the float ", v)
	case []any:
		have = "a list"
	case map[string]any:
		have = "a table"
	}
	n.fail("%s must be %s, not %s", n.key, want, have)
}

func as[T any](n node, want string) T {
	v, ok := n.value.(T)
	if !ok && n.exists() {
		n.mistyped(want)
	}
	return v
}

func (n node) table() map[string]any { return as[map[string]any](n, "a table") }
func (n node) keys() []string        { return slices.Sorted(maps.Keys(n.table())) }
func (n node) text() string          { return n.interpolate(as[string](n, "a string")) }
func (n node) boolean() bool         { return as[bool](n.computed(), "true or false") }

func (n node) keysAsWritten() []string {
	return slices.SortedStableFunc(slices.Values(n.keys()), func(a, b string) int { return n.get(a).place.offset - n.get(b).place.offset })
}

func (n node) get(key string) node {
	n.spend(1)
	n.key, n.value, n.place = key, n.table()[key], cmp.Or(n.place.keys[key], &place{offset: n.place.offset})
	return n
}

// computed replaces an expression by its value.
func (n node) computed() node {
	if text, ok := n.value.(string); ok {
		n.value = n.evaluate(text).plain()
	}
	return n
}

func (n node) require(key string) node {
	if !n.get(key).exists() {
		n.fail("%s has no %s", n.key, key)
	}
	return n.get(key)
}

func (n node) elements() []node {
	var elements []node
	for i, v := range as[[]any](n, "a list") {
		n.spend(1)
		element := n
		element.value, element.place = v, &place{offset: n.place.offset}
		if i < len(n.place.elements) {
			element.place = n.place.elements[i]
		}
		elements = append(elements, element)
	}
	return elements
}

// oneOrMore returns the elements of a list, or else the node itself.
func (n node) oneOrMore() []node {
	if _, isList := n.value.([]any); isList {
		return n.elements()
	}
	return []node{n}
}

// tables returns the elements of a list that is meant to be written [[key]].
func (n node) tables() []node {
	if _, single := n.value.(map[string]any); single {
		n.fail("write [[%s]], with two brackets", n.key)
	}
	return n.elements()
}

// word returns a string that is not empty.
func (n node) word() string {
	if n.value == "" {
		n.fail("%s is empty", n.key)
	}
	return n.text()
}

func (n node) words() []string {
	var words []string
	for _, element := range n.elements() {
		words = append(words, element.word())
	}
	return words
}

// filePath returns a path, which is relative to the case file unless it is absolute.
func (n node) filePath() string {
	path := n.beside(n.word())
	if _, err := os.Lstat(path); err != nil { // then a backslash is no part of a name, but typed on Windows
		return n.beside(strings.ReplaceAll(n.word(), `\`, "/"))
	}
	return path
}

func (n node) beside(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	dir := filepath.Dir(n.file)
	short := filepath.Join(dir, name)
	if exact := outfile.Resolve(dir + "/" + name); exact != outfile.Resolve(short) { // Join has folded link/.. away
		return exact
	}
	return short
}

func (n node) integer(least, greatest int) int {
	v := as[int64](n.computed(), "an integer")
	if v < int64(least) || v > int64(greatest) {
		n.fail("%s must be from %d to %d, not %d", n.key, least, greatest, v)
		return least
	}
	return int(v)
}

func (n node) number(least, greatest float64) float64 {
	n = n.computed()
	if whole, ok := n.value.(int64); ok {
		n.value = float64(whole)
	}
	v := as[float64](n, "a number")
	if v >= least && v <= greatest {
		return v
	}
	n.fail("%s must be from %g to %g, not %g", n.key, least, greatest, v)
	return least
}

// allow fails on any other key.
func (n node) allow(known ...string) {
	for _, key := range n.keys() {
		if !slices.Contains(known, key) && n.err == nil {
			n.get(key).fail("unknown key %q%s", key, Suggest(key, known))
		}
	}
}

// exclude fails on any of the others, which cannot go with the first key.
func (n node) exclude(key string, others ...string) {
	for _, other := range others {
		if other != key && n.get(other).exists() {
			n.get(other).fail("%s cannot go with %s", other, key)
		}
	}
}

func (n node) only(key string) { n.exclude(key, n.keys()...) }

// Suggest returns the end of a message about a word that is not among the choices: the nearest, or else a list.
func Suggest(word string, choices []string) string {
	const longestWord, longestList = 200, 16
	best, bestDistance := "", max(len(word)/3, min(len(word)/2, 2))+1
	for _, choice := range choices {
		if len(word) > longestWord {
			break
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(choice)); d < bestDistance {
			best, bestDistance = choice, d
		}
	}
	switch {
	case best != "":
		return fmt.Sprintf("; did you mean %q?", best)
	case len(choices) == 0 || len(choices) > longestList:
		return ""
	}
	return "; the choices are " + strings.Join(choices, ", ")
}

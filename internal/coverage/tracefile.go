// Package coverage says which device code ran.
//
// A Mapping is what clang knows of a module's counters, and compiles to a recipe from which the runtime writes a
// tracefile in lcov's format. A Tracefile is one or more of those, read and added up.
package coverage

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"gpu2cpu/internal/files/outfile"
)

// DefaultName is where counts go unless the user names a file.
const DefaultName = "device-coverage.info"

// Variable is the environment variable that gives a built program another file.
const Variable = "GPU2CPU_COVERAGE"

// A tracefile is a run of units, each of which starts with unitMark and lists its sources behind sourceMark. To other
// tools those lines are comments.
const (
	unitMark   = "TN:\n# gpu2cpu unit "
	sourceMark = "# source "
)

// Kind is what a tracefile may replace.
var Kind = outfile.Prefixed("a tracefile of gpu2cpu's", unitMark)

// Tracefile holds counts by source file.
type Tracefile struct {
	Files    map[string]*File // by absolute path
	Versions Versions
}

// File holds the counts of one source file.
type File struct {
	Functions map[Function]int64
	Branches  map[Branch]int64
	Lines     map[int]int64
}

// Function is a kernel or device function, or an instance of a template.
type Function struct {
	Line   int
	Symbol string
}

// Branch is one way out of a condition. The column stands where lcov has the number of a block.
type Branch struct{ Line, Column, Arm int }

// New returns a tracefile with no counts.
func New() *Tracefile { return &Tracefile{Files: map[string]*File{}, Versions: Versions{}} }

func (t *Tracefile) file(path string) *File {
	if t.Files[path] == nil {
		t.Files[path] = &File{map[Function]int64{}, map[Branch]int64{}, map[int]int64{}}
	}
	return t.Files[path]
}

// Merge adds the counts of another tracefile. It fails if they are for another version of some source.
func (t *Tracefile) Merge(other *Tracefile) error {
	if err := t.Versions.Merge(other.Versions); err != nil {
		return err
	}
	for path, from := range other.Files {
		to := t.file(path)
		addAll(to.Functions, from.Functions)
		addAll(to.Branches, from.Branches)
		addAll(to.Lines, from.Lines)
	}
	return nil
}

func addAll[K comparable](to, from map[K]int64) {
	for key, n := range from {
		to[key] += n
	}
}

// Bytes returns the tracefile as text, with one record for each source file.
func (t *Tracefile) Bytes() []byte { return append([]byte(unitMark+"merged\n"), t.format("")...) }

// format returns a unit without its first lines. The mark goes before each count, and stands alone for each number of
// hits if it is not empty.
func (t *Tracefile) format(mark string) (text []byte) {
	for _, path := range slices.Sorted(maps.Keys(t.Versions)) {
		text = fmt.Appendf(text, "%s%s %s\n", sourceMark, t.Versions[path], path)
	}
	total := func(kind string, r Ratio) {
		text = fmt.Appendf(text, "%sF:%d\n%[1]sH:%[3]s\n", kind, r.Found, cmp.Or(mark, fmt.Sprint(r.Hit)))
	}
	for _, path := range slices.Sorted(maps.Keys(t.Files)) {
		f := t.Files[path]
		text = fmt.Appendf(text, "SF:%s\n", path)
		functions := slices.SortedFunc(maps.Keys(f.Functions), Function.compare)
		for _, fn := range functions {
			text = fmt.Appendf(text, "FN:%d,%s\n", fn.Line, fn.Symbol)
		}
		for _, fn := range functions {
			text = fmt.Appendf(text, "FNDA:%s%d,%s\n", mark, f.Functions[fn], fn.Symbol)
		}
		total("FN", ratioOf(f.Functions))
		for _, b := range slices.SortedFunc(maps.Keys(f.Branches), Branch.compare) {
			text = fmt.Appendf(text, "BRDA:%d,%d,%d,%s%d\n", b.Line, b.Column, b.Arm, mark, f.Branches[b])
		}
		total("BR", ratioOf(f.Branches))
		for _, line := range slices.Sorted(maps.Keys(f.Lines)) {
			text = fmt.Appendf(text, "DA:%d,%s%d\n", line, mark, f.Lines[line])
		}
		total("L", ratioOf(f.Lines))
		text = append(text, "end_of_record\n"...)
	}
	return text
}

func (f Function) compare(other Function) int {
	return cmp.Or(cmp.Compare(f.Line, other.Line), cmp.Compare(f.Symbol, other.Symbol))
}

func (b Branch) compare(other Branch) int {
	return cmp.Or(cmp.Compare(b.Line, other.Line), cmp.Compare(b.Column, other.Column), cmp.Compare(b.Arm, other.Arm))
}

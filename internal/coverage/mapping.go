package coverage

import (
	"bytes"
	"cmp"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"io"
	"math"
	"path/filepath"
)

// This file reads LLVM's code coverage mapping format, from version 6 on.

// Mapping ties the counters of a module to its source.
type Mapping struct {
	counters  int
	functions []mappedFunction
}

// mappedFunction is a function or an instance of a template.
type mappedFunction struct {
	symbol       string
	firstCounter int // 0 if nothing calls it, so that it has no code and no counters
	// bodies holds the function's own text, and then that of each macro or file which is expanded in it.
	bodies      []body
	expressions [][2]term
}

type body struct {
	path    string
	regions []region
}

// term is 0, a counter, or the difference or sum of an expression's two terms. Its lowest bits say which.
type term uint64

const (
	zeroTag term = iota
	counterTag
	differenceTag
	sumTag
)

func (t term) tag() term  { return t & 3 }
func (t term) index() int { return int(t >> 2) }

type regionKind int

const (
	codeRegion regionKind = iota
	expansionRegion
	skippedRegion
	gapRegion // between statements, with the count of what follows
	branchRegion
)

type region struct {
	span
	kind             regionKind
	count, otherwise term // a branch has both
	expands          int  // which body
}

type span struct{ start, end place }

type place struct{ line, column int }

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.line, other.line), cmp.Compare(p.column, other.column))
}

// Allocate returns the first of n new counters. Counters are numbered from 1.
func (m *Mapping) Allocate(n int) int {
	m.counters += n
	return m.counters - n + 1
}

var errUnknownFormat = errors.New("its coverage mapping has an unknown format")

// Filenames decodes the table of files that the functions of one source refer to.
func Filenames(encoded []byte) ([]string, error) {
	d := decoder{data: encoded}
	count, _, compressed := d.number(), d.number(), d.number()
	if compressed > 0 {
		inflated, err := zlib.NewReader(bytes.NewReader(d.data))
		if err == nil {
			d.data, err = io.ReadAll(inflated)
		}
		if err != nil {
			return nil, errUnknownFormat
		}
	}
	var paths []string
	for i := 0; i < count && d.err == nil; i++ {
		path := string(d.bytes(d.number()))
		if i > 0 && !filepath.IsAbs(path) { // the first is the compiler's working directory
			path = filepath.Join(paths[0], path)
		}
		paths = append(paths, Canonical(path))
	}
	return paths, d.err
}

// Add decodes the regions of a function, whose counters start at one that Allocate returned, or at 0 if it has none.
func (m *Mapping) Add(symbol string, firstCounter int, filenames []string, encoded []byte) error {
	d, f := decoder{data: encoded}, mappedFunction{symbol: symbol, firstCounter: firstCounter}
	for range d.length() {
		file := d.number()
		if file >= len(filenames) {
			return errUnknownFormat
		}
		f.bodies = append(f.bodies, body{path: filenames[file]})
	}
	for range d.length() {
		f.expressions = append(f.expressions, [2]term{term(d.number()), term(d.number())})
	}
	for i := range f.bodies {
		line := 0
		for range d.length() {
			r := d.region(line)
			f.bodies[i].regions, line = append(f.bodies[i].regions, r), r.start.line
		}
	}
	if d.err != nil || len(d.data) > 0 {
		return errUnknownFormat
	}
	if len(f.bodies) > 0 && len(f.bodies[0].regions) > 0 {
		m.functions = append(m.functions, f)
	}
	return nil
}

type decoder struct {
	data []byte
	err  error
}

func (d *decoder) bytes(n int) []byte {
	if n > len(d.data) {
		d.err, n = errUnknownFormat, 0
	}
	taken := d.data[:n]
	d.data = d.data[n:]
	return taken
}

func (d *decoder) number() int {
	n, size := binary.Uvarint(d.data)
	if size <= 0 || n > math.MaxUint32 {
		d.err = errUnknownFormat
		return 0
	}
	d.data = d.data[size:]
	return int(n)
}

// length reads how many items follow.
func (d *decoder) length() int { return min(d.number(), len(d.data)) }

// region reads the region that follows one which started at a line.
func (d *decoder) region(line int) (r region) {
	const expands, gap = 1 << 2, 1 << 31
	switch header := d.number(); {
	case term(header).tag() != zeroTag:
		r.count = term(header)
	case header&expands != 0:
		r.kind, r.expands = expansionRegion, header>>3
	case regionKind(header>>3) == branchRegion:
		r.kind, r.count, r.otherwise = branchRegion, term(d.number()), term(d.number())
	case regionKind(header>>3) > branchRegion:
		d.err = errUnknownFormat
	default:
		r.kind = regionKind(header >> 3)
	}
	r.start = place{line + d.number(), d.number()}
	r.end = place{r.start.line + d.number(), d.number()}
	if r.end.column&gap != 0 {
		r.kind, r.end.column = gapRegion, r.end.column&^gap
	}
	if r.start.column == 0 && r.end.column == 0 { // whole lines
		r.end.column = math.MaxInt
	}
	return r
}

// Package casefile reads the TOML files that say how to launch kernels and what they must give.
// docs/validate.md describes the format. Every error is a *diag.Diagnostic at the offending key.
package casefile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/launch"
)

const (
	// version is the newest version of the format.
	version = 1
	// MaxBytes is the size of the largest case file. Large data belongs in .npy files.
	MaxBytes = 4 << 20
	// maxSharedBytes is far above what a launch accepts, and keeps a slip from exhausting memory.
	maxSharedBytes = 16 << 20
)

// File is a case file.
type File struct {
	Source    string // the path of the CUDA file
	SourcePos parallel.Pos
	Defines   []string // NAME or NAME=VALUE
	Includes  []string // paths of folders
	Cases     []*Case
}

// Case is a launch of a kernel or, if it names none, a run of the whole program.
type Case struct {
	Name    string
	Pos     parallel.Pos
	Timeout time.Duration // 0 for the default
	XFail   string        // why it is expected to give a wrong result, or empty
	Fault   launch.Fault  // how a kernel is expected to fail, or 0

	Kernel      string
	KernelPos   parallel.Pos
	Grid, Block [3]int
	SharedBytes int
	Args        []*Arg
	SkipBounds  bool // leave out the run that checks every access

	CommandLine []string // of a whole program
}

// Read reads the case file at path.
func Read(path string) (*File, error) {
	text, err := infile.ReadText(path, MaxBytes)
	if errors.Is(err, infile.ErrTooLarge) {
		err = fmt.Errorf("it is over the limit of %d MiB for a case file; put data in .npy files", MaxBytes>>20)
	}
	if err != nil {
		return nil, diag.Errorf(parallel.Pos{File: path}, "%v", err)
	}
	return Parse(path, text)
}

// Parse reads the decoded text of a case file. It opens none of the files that the text names.
func Parse(path string, text []byte) (*File, error) {
	root, err := parseDocument(path, text)
	if err != nil {
		return nil, err
	}
	if v := root.get("version"); v.exists() && v.integer(1, math.MaxInt) > version {
		v.fail("this is version %d of the format; the newest that this gpu2cpu reads is %d", v.value, version)
	}
	root.allow("version", "source", "define", "include", "case", "program")
	f := &File{Source: strings.TrimSuffix(path, filepath.Ext(path)) + ".cu", SourcePos: root.pos()}
	if v := root.get("source"); v.exists() {
		f.Source, f.SourcePos = v.filePath(), v.pos()
	}
	for _, v := range root.get("define").elements() {
		f.Defines = append(f.Defines, v.word())
	}
	for _, v := range root.get("include").elements() {
		f.Includes = append(f.Includes, v.filePath())
	}
	var nodes []node
	for _, v := range root.get("case").tables() {
		nodes, f.Cases = append(nodes, v), append(f.Cases, parseLaunch(v))
	}
	for _, v := range root.get("program").tables() {
		nodes, f.Cases = append(nodes, v), append(f.Cases, parseProgram(v))
	}
	if nameCases(f.Cases, nodes); len(f.Cases) == 0 {
		root.fail("there is no [[case]] or [[program]]")
	}
	if root.err != nil {
		return nil, root.err
	}
	return f, nil
}

func parseCommon(n node) *Case {
	const day = 24 * 60 * 60
	c := &Case{Pos: n.pos()}
	if v := n.get("timeout"); v.exists() {
		c.Timeout = time.Duration(v.number(0.001, day) * float64(time.Second))
	}
	if v := n.get("xfail"); v.exists() {
		c.XFail = v.word()
	}
	if v := n.get("fault"); v.exists() {
		if c.Fault = launch.Faults[v.word()]; c.Fault == 0 {
			v.fail("unknown fault %q%s", v.value, Suggest(v.word(), slices.Sorted(maps.Keys(launch.Faults))))
		}
	}
	return c
}

func parseLaunch(n node) *Case {
	n.allow("name", "kernel", "grid", "block", "shared", "args", "timeout", "xfail", "fault", "check_bounds")
	c := parseCommon(n)
	c.Kernel, c.KernelPos = n.require("kernel").word(), n.get("kernel").pos()
	c.Grid = parseShape(n.require("grid"), [3]int{math.MaxInt32, math.MaxUint16, math.MaxUint16})
	c.Block = parseShape(n.require("block"), [3]int{parallel.MaxBlockThreads, parallel.MaxBlockThreads, 64})
	if threads := c.Block[0] * c.Block[1] * c.Block[2]; threads > parallel.MaxBlockThreads {
		n.get("block").fail("a block has at most %d threads, not %d", parallel.MaxBlockThreads, threads)
	}
	if v := n.get("shared"); v.exists() {
		c.SharedBytes = v.integer(0, maxSharedBytes)
	}
	if v := n.get("check_bounds"); v.exists() {
		c.SkipBounds = !v.boolean()
	}
	c.Args = parseArgs(n.get("args"))
	for _, arg := range c.Args {
		if c.Fault != 0 && arg.Buffer != nil && arg.Buffer.HasReference() {
			n.get("args").get(arg.Name).get("expect").fail("expect cannot go with fault, after which buffers are undefined")
		}
	}
	return c
}

func parseProgram(n node) *Case {
	n.allow("name", "args", "timeout", "xfail", "fault")
	c := parseCommon(n)
	for _, v := range n.get("args").elements() {
		c.CommandLine = append(c.CommandLine, v.text())
	}
	return c
}

// parseShape takes one size, or a list of one to three.
func parseShape(n node, limits [3]int) [3]int {
	shape, sizes := [3]int{1, 1, 1}, []node{n}
	if _, isList := n.value.([]any); isList {
		sizes = n.elements()
	}
	if len(sizes) < 1 || len(sizes) > len(shape) {
		n.fail("%s takes 1 to 3 sizes, not %d", n.key, len(sizes))
		return shape
	}
	for axis, size := range sizes {
		shape[axis] = size.integer(1, limits[axis])
	}
	return shape
}

// nameCases gives a case with no name that of its kernel, numbered from the second on.
func nameCases(cases []*Case, nodes []node) {
	taken, unnamed := map[string]bool{}, map[string]int{}
	for i, c := range cases {
		if v := nodes[i].get("name"); v.exists() {
			c.Name = v.word()
		} else {
			c.Name = cmp.Or(c.Kernel, "main")
			if unnamed[c.Name]++; unnamed[c.Name] > 1 {
				c.Name = fmt.Sprintf("%s#%d", c.Name, unnamed[c.Name])
			}
		}
		if taken[c.Name] {
			nodes[i].get("name").fail("an earlier case is named %q too", c.Name)
		}
		taken[c.Name] = true
	}
}

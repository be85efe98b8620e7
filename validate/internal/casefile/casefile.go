// Package casefile reads the TOML files that say how to launch kernels and what they must give.
// docs/case-files.md describes the format. Every error is a *diag.Diagnostic at the offending key.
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

	"github.com/pelletier/go-toml/v2"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/launch"
)

const (
	// version is the newest version of the format. Each has only added to the last.
	version = 2
	// MaxBytes is the size of the largest case file. Large data belongs in .npy files.
	MaxBytes = 4 << 20
	// MaxCases is the most that one table sweeps over.
	MaxCases = 10_000
)

// File is a case file.
type File struct {
	Source    string // the path of the CUDA file
	SourcePos parallel.Pos
	Defines   []string // NAME or NAME=VALUE
	Includes  []string // paths of folders
	Cases     []*Case
}

// Case is one point of the sweep of a [[case]], which launches kernels, or of a [[program]], which runs main.
type Case struct {
	Name    string
	Pos     parallel.Pos
	Defines []string      // besides the file's
	Timeout time.Duration // 0 for the default
	XFail   string        // why it is expected to give a wrong result, or empty
	Fault   launch.Fault  // how a kernel is expected to fail, or 0

	Launches   []*Launch
	Buffers    []*Buffer
	Variables  []*Value
	SkipBounds bool // leave out the run that checks every access

	CommandLine []string
	// Inputs holds the files and folders that a program reads. It is nil if the case does not say.
	Inputs []string

	table node
	point point
	swept *scope
	loops [][]*scope // the rounds of each launch's each
}

// IsProgram reports whether the case runs the source's own main.
func (c *Case) IsProgram() bool { return c.table.key != "case" }

// Text returns all that the file says about the case, in a form that comments, layout and the other points of its sweep
// do not change.
func (c *Case) Text() (string, error) {
	table, swept := maps.Clone(c.table.table()), map[string]any{}
	for _, n := range c.point {
		swept[n.key] = n.value
	}
	table["sweep"] = swept
	text, err := toml.Marshal(table) // unlike fmt, it tells 2.0 from 2
	return string(text), err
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
	f.Defines = root.get("define").words()
	for _, v := range root.get("include").elements() {
		f.Includes = append(f.Includes, v.filePath())
	}
	names := namer{taken: map[string]bool{}, unnamed: map[string]int{}}
	for _, table := range slices.Concat(root.get("case").tables(), root.get("program").tables()) {
		cases := parseCases(table)
		names.give(cases)
		f.Cases = append(f.Cases, cases...)
	}
	if len(f.Cases) == 0 {
		root.fail("there is no [[case]] or [[program]]")
	}
	if root.err != nil {
		return nil, root.err
	}
	return f, nil
}

func parseCases(table node) []*Case {
	var cases []*Case
	for _, p := range parseSweep(table.get("sweep")) {
		if table.err != nil {
			break
		}
		c := &Case{Pos: table.pos(), point: p, swept: p.scope(nil)}
		if c.table = table.in(c.swept); c.IsProgram() {
			c.parseProgram()
		} else {
			c.parseKernels()
		}
		if cases = append(cases, c); table.err != nil && p != nil {
			table.err.Message += ", at " + p.String()
		}
	}
	return cases
}

var commonKeys = []string{"name", "args", "sweep", "define", "timeout", "xfail", "fault"}

func (c *Case) parseCommon() {
	const day = 24 * 60 * 60
	n := c.table
	c.Name = n.get("name").word()
	c.Defines = n.get("define").words()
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
}

func (c *Case) parseKernels() {
	n := c.table
	n.allow(slices.Concat(commonKeys, launchKeys, []string{"launch", "variables", "check_bounds"})...)
	n.scope.interpolates = n.scope.interpolates || n.get("launch").exists()
	args, variables := n.get("args"), n.get("variables")
	args.buffers, variables.buffers = &c.Buffers, &c.Buffers
	names := n.scope.define(args)
	for _, swept := range c.swept.names {
		swept.scope = names // it may name a buffer
	}
	n = n.in(names)
	c.table = n
	c.parseCommon()
	if n.get("launch").exists() {
		n.exclude("launch", launchKeys...)
		if c.addSteps(n.get("launch")); len(c.Launches) == 0 {
			n.get("launch").fail("the case makes no launch")
		}
	} else {
		c.Launches = []*Launch{parseLaunch(n)}
	}
	if v := n.get("check_bounds"); v.exists() {
		c.SkipBounds = !v.boolean()
	}
	for _, name := range args.keys() {
		names.names[name].evaluate()
	}
	for _, name := range variables.keys() {
		c.Variables = append(c.Variables, variables.in(names).get(name).parseValue(name))
	}
	for _, b := range c.Buffers {
		if c.Fault != 0 && b.HasReference() {
			b.table.get("expect").fail("expect cannot go with fault, after which buffers are undefined")
		}
	}
}

func (c *Case) parseProgram() {
	c.table.allow(append([]string{"inputs"}, commonKeys...)...)
	c.parseCommon()
	for _, v := range c.table.get("args").elements() {
		c.CommandLine = append(c.CommandLine, v.text())
	}
	if v := c.table.get("inputs"); v.exists() {
		c.Inputs = []string{}
		for _, input := range v.elements() {
			c.Inputs = append(c.Inputs, input.filePath())
		}
	}
	c.checkSweepIsUsed()
}

// CheckUse reports an arg, or a name of the sweep or of an each, that is not mentioned in the file and that Launch.Arg
// was not asked for.
func (c *Case) CheckUse(parameters []string) error {
	return c.table.try(func() {
		args, owner := c.table.get("args"), c.Launches[0].Kernel+" has no"
		if len(c.Launches) > 1 {
			owner = "no launch has a"
		}
		for _, rounds := range c.loops {
			checkEachIsUsed(rounds, parameters)
		}
		for _, name := range args.keys() {
			if !c.table.scope.names[name].mentioned {
				args.get(name).fail("%s parameter %q%s", owner, name, Suggest(name, parameters))
			}
		}
		c.checkSweepIsUsed()
	})
}

// checkSweepIsUsed keeps a sweep from seeming to test what it does not.
func (c *Case) checkSweepIsUsed() {
	for _, n := range c.point {
		if !c.swept.names[n.key].mentioned {
			n.fail(`nothing uses %s; to make it a macro, add define = ["%[1]s={%[1]s}"]`, n.key)
		}
	}
}

// namer gives a table with no name that of its first kernel, numbered from the second on.
type namer struct {
	taken   map[string]bool
	unnamed map[string]int
}

func (m namer) give(cases []*Case) {
	if len(cases) == 0 || cases[0].table.err != nil {
		return
	}
	usual := "main"
	if first := cases[0]; !first.IsProgram() {
		if usual = first.Launches[0].Kernel; first.table.scope.interpolates {
			usual, _, _ = strings.Cut(usual, "<")
		}
	}
	if !cases[0].table.get("name").exists() {
		if m.unnamed[usual]++; m.unnamed[usual] > 1 {
			usual = fmt.Sprintf("%s#%d", usual, m.unnamed[usual])
		}
	}
	for _, c := range cases {
		if c.Name = cmp.Or(c.Name, usual) + c.point.String(); m.taken[c.Name] {
			c.table.get("name").fail("an earlier case is named %q too", c.Name)
		}
		m.taken[c.Name] = true
	}
}

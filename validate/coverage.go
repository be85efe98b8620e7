package validate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/iter"

	"gpu2cpu/driver"
	"gpu2cpu/internal/coverage"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
)

// Coverage says which device code the cases ran. Each case counts once, with the first method on the first machine.
type Coverage struct {
	coverage.Summary
	// UnrunKernels holds the kernels that no case ran, and the kernel templates that have no instance.
	UnrunKernels []UnrunKernel `json:"unrun_kernels"`
	// Uncounted holds the sources whose lines are missing from the totals.
	Uncounted []NotRun `json:"uncounted,omitempty"`
	// Shortfall says how the run has missed Options.MinCoverage, if it has.
	Shortfall string `json:"shortfall,omitempty"`

	trace *coverage.Tracefile
}

// UnrunKernel is a kernel and where it is defined.
type UnrunKernel struct {
	Kernel string `json:"kernel"`
	File   string `json:"file"`
	Line   int    `json:"line"`
}

// Tracefile returns the counts in lcov's format.
func (c *Coverage) Tracefile() ([]byte, error) { return c.trace.Bytes(), nil }

// Print writes the table of files, and names what is not tested at all.
func (c *Coverage) Print(w io.Writer) {
	c.Summary.Print(w)
	for _, k := range c.UnrunKernels {
		fmt.Fprintf(w, "%s:%d: no case runs the kernel %s\n", k.File, k.Line, k.Kernel)
	}
	for _, source := range c.Uncounted {
		fmt.Fprintf(w, "%s is not counted: %s\n", source.File, source.Reason)
	}
}

// tally adds up the coverage of a run's builders.
type tally struct {
	dir   string // for their tracefiles
	mutex sync.Mutex
	files int

	trace     *coverage.Tracefile
	kernels   map[string]bool         // by symbol
	templates map[driver.Template]int // the instances of each, by the template without that number
	uncounted map[string]string       // reasons, by source
}

func newTally() (*tally, error) {
	dir, err := os.MkdirTemp("", "gpu2cpu-coverage-")
	if err == nil {
		dir, err = filepath.Abs(dir) // programs run in other folders
	}
	return &tally{
		dir: dir, trace: coverage.New(), kernels: map[string]bool{}, templates: map[driver.Template]int{}, uncounted: map[string]string{},
	}, err
}

// tracefileOf returns where the processes of a variant are to put their counts, if they have any.
func (b *builder) tracefileOf(v variant) string {
	if !v.counted {
		return ""
	}
	if b.tracefile == "" {
		b.tally.mutex.Lock()
		defer b.tally.mutex.Unlock()
		b.tally.files++
		b.tracefile = filepath.Join(b.tally.dir, strconv.Itoa(b.tally.files))
	}
	return b.tracefile
}

// addCoverage takes in all the device code of a builder whose cases are over, and the counts that they have left.
func (b *builder) addCoverage(ctx context.Context) {
	if b.tally == nil {
		return
	}
	if err := b.tryAddCoverage(ctx); err != nil {
		b.tally.mutex.Lock()
		defer b.tally.mutex.Unlock()
		b.tally.uncounted[b.Source], _, _ = strings.Cut(describe(err), "\n")
	}
}

func (b *builder) tryAddCoverage(ctx context.Context) error {
	v := b.variants()[0]
	imported, err := b.module(ctx, v)
	if err != nil {
		return err
	}
	templates, err := b.build(v).Templates(ctx, b.Source, imported)
	if err != nil {
		return err
	}
	own, err := coverage.BeforeRunning(imported.Module.Global(parallel.CoverageRecipe).Init)
	if err != nil {
		return err
	}
	if _, err := os.Stat(b.tracefile); !errors.Is(err, fs.ErrNotExist) {
		counts, err := coverage.Read(b.tracefile)
		if err == nil {
			err = own.Merge(counts)
		}
		if err != nil {
			return err
		}
	}

	t := b.tally
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, versions := range imported.Module.Kernels() {
		t.kernels[versions[0].Kernel.Symbol] = true
	}
	for _, found := range templates {
		pos := parallel.Pos{File: coverage.Canonical(found.Pos.File), Line: found.Pos.Line}
		t.templates[driver.Template{Name: found.Name, Parameters: found.Parameters, Pos: pos}] += found.Instances
	}
	return t.trace.Merge(own)
}

// finishCoverage adds the sources that have no case, which the shards share out, and sums up.
func (o *Options) finishCoverage(ctx context.Context, found []*suite) (*Coverage, error) {
	untested := slices.DeleteFunc(slices.Clone(found), func(s *suite) bool { return s.notRun != noMain })
	iter.Iterator[*suite]{MaxGoroutines: max(o.Jobs, 1)}.ForEachIdx(untested, func(i int, s **suite) {
		if o.InShard == nil || o.InShard(i) {
			newBuilder(&suiteRun{suite: *s, Options: o}, nil).addCoverage(ctx)
		}
	})
	t := o.tally
	unrun, err := t.unrunKernels()
	c := &Coverage{Summary: t.trace.Summary(), UnrunKernels: unrun, trace: t.trace}
	for source, reason := range t.uncounted {
		c.Uncounted = append(c.Uncounted, NotRun{source, reason})
	}
	slices.SortFunc(c.Uncounted, func(a, b NotRun) int { return strings.Compare(a.File, b.File) })
	if shortfall := c.Require(o.MinCoverage); shortfall != nil {
		c.Shortfall = shortfall.Error()
	} else if o.MinCoverage > 0 && c.Uncounted != nil {
		c.Shortfall = fmt.Sprintf("%s could not be counted towards the minimum; --exclude leaves it out", c.Uncounted[0].File)
	}
	return c, cmp.Or(ctx.Err(), err)
}

// unrunKernels also adds the lines of the templates among them, which the compiler has not counted.
func (t *tally) unrunKernels() ([]UnrunKernel, error) {
	unrun := []UnrunKernel{}
	for path, file := range t.trace.Files {
		for f, entered := range file.Functions {
			if entered == 0 && t.kernels[f.Symbol] {
				unrun = append(unrun, UnrunKernel{signature.Name(f.Symbol), coverage.Shorten(path), f.Line})
			}
		}
	}
	for template, instances := range t.templates {
		if at := template.Pos; instances == 0 {
			unrun = append(unrun, UnrunKernel{template.Name + "<" + template.Parameters + ">", coverage.Shorten(at.File), at.Line})
			if err := t.trace.AddTemplate(at.File, at.Line); err != nil {
				return nil, err
			}
		}
	}
	slices.SortFunc(unrun, func(a, b UnrunKernel) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line, strings.Compare(a.Kernel, b.Kernel))
	})
	return unrun, nil
}

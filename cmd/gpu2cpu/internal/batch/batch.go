// Package batch translates many files of kernels, each to a module and a C header, in parallel and through the cache.
package batch

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/sourcegraph/conc/pool"

	"gpu2cpu/driver"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/internal/files/outfile"
)

// Format is the kind of file that a module is written as.
type Format string

// The formats.
const (
	LLVM   Format = "ll"
	Object Format = "obj"
	Shared Format = "shared"
)

// Batch is the translation of a list of files.
type Batch struct {
	Build  *driver.Build
	Output string
	Format Format
	// Instances gives the kernel templates to instantiate in each source.
	Instances map[string][]string
	// Depfiles asks for a rule for make or ninja beside each module.
	Depfiles bool
	// Qualify starts the name of each entry with its file's path, for trees in which kernels share names.
	Qualify bool
	Jobs    int

	onlyInstances bool // leave out the kernels that Instances does not name
}

// Result is what became of one file.
type Result struct {
	Source  string   `json:"source"`
	Status  Status   `json:"status"`
	Outputs []string `json:"outputs,omitempty"`
	Contents
	// Messages holds its errors, warnings and remarks.
	Messages string `json:"messages,omitempty"`
}

// Status says whether a file was translated.
type Status string

// The statuses.
const (
	Translated Status = "translated"
	Unchanged  Status = "unchanged" // taken from the cache
	Failed     Status = "failed"
)

// Run translates the units and returns their results in the same order. A file that fails does not stop the others.
// done hears of each file as it ends, one at a time.
//
// The outputs are added to plan, and are written last: only then is it known that no file includes one of them.
func (b *Batch) Run(ctx context.Context, units []Unit, plan *outfile.Plan, done func(Result)) ([]Result, error) {
	if err := b.plan(plan, units); err != nil {
		return nil, err
	}
	runtime, err := b.Build.Runtime(ctx, b.Build.Machine)
	if err != nil {
		return nil, err
	}
	defer b.Build.Cache.Snapshot()()
	translations := make([]*translation, len(units))
	defer func() {
		for _, t := range translations {
			if t != nil && t.entry != nil {
				t.entry.Release()
			}
		}
	}()
	var reporting sync.Mutex
	jobs := pool.New().WithMaxGoroutines(max(b.Jobs, 1))
	for i, unit := range units {
		if ctx.Err() != nil {
			break
		}
		jobs.Go(func() {
			translations[i] = b.translate(ctx, unit)
			reporting.Lock()
			defer reporting.Unlock()
			if ctx.Err() == nil {
				done(translations[i].Result)
			}
		})
	}
	jobs.Wait()
	if err := cmp.Or(ctx.Err(), planIncludes(plan, translations)); err != nil {
		return nil, err
	}
	return b.write(runtime, units, translations)
}

// AssignInstances returns the template instances to make in each source: all of them if there is one source, and
// otherwise those whose kernel it declares.
func AssignInstances(instances []string, units []Unit) (map[string][]string, error) {
	if len(units) == 1 {
		return map[string][]string{units[0].Source: instances}, nil
	}
	assigned := map[string][]string{}
	for _, instance := range instances {
		name, _, _ := strings.Cut(instance, "<")
		name = strings.TrimSpace(name[strings.LastIndex(name, ":")+1:])
		declaration, err := regexp.Compile(`__global__[^;{}]*\b` + regexp.QuoteMeta(name) + `\s*\(`)
		if err != nil {
			return nil, fmt.Errorf("--instantiate %q: this is not the name of a kernel", instance)
		}
		found := false
		for _, unit := range units {
			if text, _ := infile.ReadText(unit.Source, driver.MaxSourceBytes); declaration.Match(text) {
				assigned[unit.Source], found = append(assigned[unit.Source], instance), true
			}
		}
		if !found {
			return nil, fmt.Errorf("--instantiate %q: no source declares a kernel called %s; "+
				"if a header does, translate one file at a time", instance, name)
		}
	}
	return assigned, nil
}

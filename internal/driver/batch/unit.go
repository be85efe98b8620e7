package batch

import (
	"bytes"
	"context"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/emit"
	"gpu2cpu/internal/ctype"
	"gpu2cpu/internal/depfile"
	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/outfile"
	"gpu2cpu/parallel"
)

// The files of a unit's entry in the cache.
const (
	moduleFile  = "module"
	summaryFile = "summary"
)

type summary struct {
	Header       []byte
	Kernels      []Kernel
	Dependencies []string
}

func (b *Batch) translate(ctx context.Context, unit Unit) Result {
	var messages strings.Builder
	build := *b.Build
	build.Log, build.Instantiate = &messages, b.Instances[unit.Source]
	result := Result{Source: unit.Source}
	err := unit.Problem
	if err == nil {
		err = build.Guard("translate", unit.Source, func() error { return b.deliver(ctx, &build, unit, &result) })
	}
	if err != nil {
		result = Result{Source: unit.Source, Status: Failed}
		messages.WriteString(driver.Describe(err) + "\n")
	}
	result.Messages = messages.String()
	return result
}

// deliver copies a unit's files from the cache to the output folder.
func (b *Batch) deliver(ctx context.Context, build *driver.Build, unit Unit, result *Result) error {
	key := build.Key("module", build.Options, driver.Verifying(), unit.Source, unit.Stem, b.Format, b.Qualify)
	entry, err := build.Cached(ctx, key, func(build *driver.Build, dir string) ([]string, error) {
		return b.fill(ctx, build, unit, dir)
	})
	if err != nil {
		return err
	}
	defer entry.Release()
	var made summary
	encoded, err := os.ReadFile(entry.Path(summaryFile))
	if err != nil {
		return err
	}
	if err := gob.NewDecoder(bytes.NewReader(encoded)).Decode(&made); err != nil {
		return err
	}

	stem := filepath.Join(b.Output, unit.Stem)
	module, header := stem+extensions[b.Format], stem+".h"
	namesakes := slices.DeleteFunc(slices.Clone(made.Dependencies), func(path string) bool {
		return filepath.Base(path) != filepath.Base(header)
	})
	if outfile.Replaces(header, namesakes) {
		return fmt.Errorf("%s includes %s, which its generated header would replace; choose another output folder", unit.Source, header)
	}
	if err := os.MkdirAll(filepath.Dir(stem), 0o777); err != nil {
		return err
	}
	if err := outfile.Update(header, made.Header); err != nil {
		return err
	}
	if err := update(module, entry.Path(moduleFile)); err != nil {
		return err
	}
	result.Status, result.Kernels, result.Outputs = Translated, made.Kernels, []string{module, header}
	if entry.Hit {
		result.Status = Unchanged
	}
	if !b.Depfiles {
		return nil
	}
	result.Outputs = append(result.Outputs, stem+".d")
	if err := outfile.Update(stem+".d", depfile.Format(depfile.Target(module), made.Dependencies, true)); err != nil {
		return err
	}
	now := time.Now() // make has to see a module that came out the same as newer than its source
	return os.Chtimes(module, now, now)
}

// fill translates a unit into its cache entry.
func (b *Batch) fill(ctx context.Context, build *driver.Build, unit Unit, dir string) (inputs []string, err error) {
	imported, err := build.Import(ctx, unit.Source)
	if err != nil {
		return nil, err
	}
	m := imported.Module
	id := driver.ModuleID([]byte(unit.Stem), []byte(m.String()))
	if err := build.Cpuify(m, nil); err != nil {
		return nil, err
	}
	entries := emit.DefaultEntries(m)
	if b.Qualify {
		for i := range entries {
			entries[i].Name = identifier(unit.Stem) + "_" + entries[i].Name
		}
	}
	text, err := build.Emit(m, id, entries)
	if err != nil {
		return nil, err
	}
	if err := b.writeModule(ctx, build, text, filepath.Join(dir, moduleFile)); err != nil {
		return nil, err
	}
	guard := unit.Stem + "_" + driver.ModuleID([]byte(unit.Stem))[:8] // a/b and a_b need different ones
	var encoded bytes.Buffer
	err = gob.NewEncoder(&encoded).Encode(summary{emit.Header(m, entries, guard), describeKernels(m, entries), imported.Dependencies})
	if err != nil {
		return nil, err
	}
	return build.CacheInputs(imported.Dependencies), os.WriteFile(filepath.Join(dir, summaryFile), encoded.Bytes(), 0o666)
}

func (b *Batch) writeModule(ctx context.Context, build *driver.Build, text []byte, path string) error {
	switch b.Format {
	case Object:
		return build.Assemble(ctx, text, path)
	case Shared:
		object := path + ".o"
		defer os.Remove(object)
		if err := build.Assemble(ctx, text, object); err != nil {
			return err
		}
		return build.Link(ctx, driver.Link{Output: path, Inputs: []string{object}, Shared: true})
	default:
		return os.WriteFile(path, text, 0o666)
	}
}

func describeKernels(m *parallel.Module, entries []emit.Entry) []Kernel {
	bySymbol := map[string]*parallel.Func{}
	for _, f := range m.Funcs {
		if f.Kernel != nil {
			bySymbol[f.Kernel.Symbol] = f
		}
	}
	var kernels []Kernel
	for _, entry := range entries {
		kernels = append(kernels, Kernel{
			Name:   demangle.Filter(entry.Kernel),
			Symbol: entry.Kernel,
			Entry:  entry.Name + "_launch",
			Method: string(bySymbol[entry.Kernel].Kernel.Method),

			Parameters: ctype.Parameters(bySymbol[entry.Kernel]),
		})
	}
	return kernels
}

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

// identifier turns a path into a name in C.
func identifier(path string) string {
	name := notInIdentifier.ReplaceAllString(path, "_")
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}

package batch

import (
	"bytes"
	"context"
	"encoding/gob"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/driver"
	"gpu2cpu/emit"
	"gpu2cpu/internal/cache"
	"gpu2cpu/internal/signature"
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

// translation is a unit whose files wait in the cache.
type translation struct {
	Result
	summary
	entry *cache.Entry // nil if it failed
}

func (b *Batch) translate(ctx context.Context, unit Unit) *translation {
	var messages strings.Builder
	build := *b.Build
	build.Log, build.Instantiate = &messages, b.Instances[unit.Source]
	t := &translation{Result: Result{Source: unit.Source, Status: Failed}}
	err := unit.Problem
	if err == nil {
		err = build.Guard("translate", unit.Source, func() error { return b.fetch(ctx, &build, unit, t) })
	}
	if err != nil {
		messages.WriteString(driver.Describe(err) + "\n")
	}
	t.Messages = messages.String()
	return t
}

// fetch gives t the unit's entry in the cache.
func (b *Batch) fetch(ctx context.Context, build *driver.Build, unit Unit, t *translation) error {
	key := build.Key("module", build.Options, driver.Verifying(), unit.Source, unit.Stem, b.Format, b.Qualify)
	entry, err := build.Cached(ctx, key, func(build *driver.Build, dir string) ([]string, error) {
		return nil, b.fill(ctx, build, unit, dir)
	})
	if err != nil {
		return err
	}
	encoded, err := os.ReadFile(entry.Path(summaryFile))
	if err == nil {
		err = gob.NewDecoder(bytes.NewReader(encoded)).Decode(&t.summary)
	}
	if err != nil {
		entry.Release()
		return err
	}
	t.entry, t.Status, t.Result.Kernels = entry, Translated, t.summary.Kernels
	if entry.Hit {
		t.Status = Unchanged
	}
	return nil
}

// fill translates a unit into its cache entry.
func (b *Batch) fill(ctx context.Context, build *driver.Build, unit Unit, dir string) error {
	imported, err := build.Import(ctx, unit.Source)
	if err != nil {
		return err
	}
	m := imported.Module
	id := driver.ModuleID([]byte(unit.Stem), []byte(m.String()))
	if err := build.Cpuify(m, nil); err != nil {
		return err
	}
	entries := emit.DefaultEntries(m)
	if b.Qualify {
		for i := range entries {
			entries[i].Name = identifier(unit.Stem) + "_" + entries[i].Name
		}
	}
	text, err := build.Emit(m, id, entries)
	if err != nil {
		return err
	}
	if err := b.writeModule(ctx, build, text, filepath.Join(dir, moduleFile)); err != nil {
		return err
	}
	guard := unit.Stem + "_" + driver.ModuleID([]byte(unit.Stem))[:8] // a/b and a_b need different ones
	var encoded bytes.Buffer
	err = gob.NewEncoder(&encoded).Encode(summary{emit.Header(m, entries, guard), describeKernels(m, entries), imported.Dependencies})
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, summaryFile), encoded.Bytes(), 0o666)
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

			Parameters: signature.Parameters(bySymbol[entry.Kernel]),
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

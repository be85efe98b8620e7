package batch

import (
	"bytes"
	"context"
	"encoding/gob"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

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
	Described    Contents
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
	t.Messages = messages.String() + t.notes(unit.Source)
	return t
}

// fetch gives t the unit's entry in the cache.
func (b *Batch) fetch(ctx context.Context, build *driver.Build, unit Unit, t *translation) error {
	key := build.Key("module", build.Options, driver.Verifying(), unit.Source, unit.Stem, unit.Name, b.Format, b.Qualify, b.onlyInstances)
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
	for i, kernel := range t.Described.Kernels { // gob has made an empty list nil, which JSON would show as null
		t.Described.Kernels[i].Parameters = append([]signature.Argument{}, kernel.Parameters...)
	}
	t.entry, t.Status, t.Contents = entry, Translated, t.Described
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
	var templates []driver.Template
	if b.onlyInstances {
		symbols := slices.Collect(maps.Values(imported.Instances))
		m.Funcs = slices.DeleteFunc(m.Funcs, func(f *parallel.Func) bool { return f.Kernel != nil && !slices.Contains(symbols, f.Kernel.Symbol) })
	} else if templates, err = build.Templates(ctx, unit.Source, imported); err != nil {
		return err
	}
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
	header := emit.GuardedHeader(m, entries, unit.Name, unit.uniqueName())
	var encoded bytes.Buffer
	err = gob.NewEncoder(&encoded).Encode(summary{header, describe(m, entries, templates), imported.Dependencies})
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

var notInIdentifier = regexp.MustCompile(`[^A-Za-z0-9]+`)

// identifier turns a path into a name in C.
func identifier(path string) string {
	name := notInIdentifier.ReplaceAllString(path, "_")
	if name == "" || name[0] <= '9' {
		return "_" + name
	}
	return name
}

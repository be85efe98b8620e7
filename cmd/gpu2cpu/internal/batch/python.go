package batch

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"gpu2cpu/driver"
	"gpu2cpu/internal/files/outfile"
)

// Request asks for a module that the Python package can load.
type Request struct {
	Source string
	Text   []byte // if not nil, it takes the place of the source's file
	// Instance, if set, is the only kernel to build.
	Instance string
	Output   string // an empty folder
}

// Loadable is what a Request made.
type Loadable struct {
	Contents
	Source       string   `json:"source"`
	Dependencies []string `json:"dependencies"`
	Library      string   `json:"library"`
	// Runtime is a library with no kernels. If that one serves, the code of any other can be stopped.
	Runtime string `json:"runtime"`
}

// Build writes the module and the runtime to the output folder.
func (r Request) Build(ctx context.Context, shared *driver.Build) (*Loadable, error) {
	build := *shared
	// The instances of a template are separate libraries, which have to agree on every variable.
	build.ExposeVariables, build.Relocatable = true, false
	build.Language = append(slices.Clip(build.Language), "-Wno-pragma-once-outside-header") // kernels are often in headers
	if r.Instance != "" {
		build.Instantiate = []string{r.Instance}
	}
	made := &Loadable{Source: r.Source, Library: filepath.Join(r.Output, "module.so"), Runtime: filepath.Join(r.Output, driver.SharedRuntimeName)}
	if r.Text != nil {
		const name = "source.cu"
		entry, err := build.Cached(ctx, build.Key("source", string(r.Text)), func(_ *driver.Build, dir string) ([]string, error) {
			return nil, os.WriteFile(filepath.Join(dir, name), r.Text, 0o666)
		})
		if err != nil {
			return nil, err
		}
		defer entry.Release()
		made.Source = entry.Path(name)
	}
	b, t := Batch{Format: Shared, onlyInstances: r.Instance != ""}, &translation{}
	if err := b.fetch(ctx, &build, Unit{Source: made.Source, Stem: "module", Name: "module"}, t); err != nil {
		return nil, err
	}
	defer t.entry.Release()
	made.Contents, made.Dependencies = t.Contents, t.Dependencies
	if err := outfile.Copy(made.Library, t.entry.Path(moduleFile)); err != nil {
		return nil, err
	}
	return made, copyRuntime(ctx, &build, made.Runtime)
}

func copyRuntime(ctx context.Context, build *driver.Build, path string) error {
	archive, err := build.Runtime(ctx, build.Machine)
	if err != nil {
		return err
	}
	entry, err := build.Cached(ctx, build.Key("library", archive), func(build *driver.Build, dir string) ([]string, error) {
		library, err := build.SharedRuntime(ctx, build.Machine)
		if err != nil {
			return nil, err
		}
		return nil, os.WriteFile(filepath.Join(dir, driver.SharedRuntimeName), library, 0o777)
	})
	if err != nil {
		return err
	}
	defer entry.Release()
	return outfile.Copy(path, entry.Path(driver.SharedRuntimeName))
}

package driver

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"gpu2cpu/driver/internal/lookup"
	"gpu2cpu/internal/cache"
)

// inputs gathers everything outside the cache that the steps of one cached build depend on. A nil one gathers nothing.
type inputs struct {
	mutex    sync.Mutex
	compiled lookup.Compilation
	linked   lookup.Link
	others   lookup.Set // need not exist
}

func newInputs() *inputs {
	return &inputs{
		compiled: lookup.Compilation{
			Files: lookup.Set{}, Folders: lookup.Set{}, System: lookup.Set{}, Flags: lookup.Set{},
			FixedTime: os.Getenv(fixedTimeVariable) != "",
		},
		linked: lookup.Link{Files: lookup.Set{}, Folders: lookup.Set{}},
		others: lookup.Set{},
	}
}

const fixedTimeVariable = "SOURCE_DATE_EPOCH"

// add notes inputs in the form that a cache.Builder returns them.
func (in *inputs) add(paths ...string) {
	if in != nil {
		in.mutex.Lock()
		defer in.mutex.Unlock()
		in.others.Add(paths...)
	}
}

// addCompilation notes that a compiler read files, searching the given folders and those of its flags and its own.
func (in *inputs) addCompilation(ctx context.Context, t *Toolchain, compiler, flags, folders, files []string) error {
	if in == nil {
		return nil
	}
	own, decisive, err := t.ownIncludeFolders(ctx, compiler)
	in.add(decisive...)
	in.mutex.Lock()
	defer in.mutex.Unlock()
	c := &in.compiled
	c.Files.Add(files...)
	c.System.Add(own...)
	c.Flags.Add(flags...)
	c.Folders.Add(slices.Concat(folders, includeFolders(flags), own)...)
	c.Precompiled = c.Precompiled || compiler[0] != t.Clang.Path
	return err
}

// addLink notes that a link with these arguments read files, searching the given folders and those of its flags.
func (in *inputs) addLink(args, folders, files []string) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	in.linked.Args = append(in.linked.Args, args...)
	in.linked.Folders.Add(folders...)
	in.linked.Files.Add(files...)
}

// list returns the inputs of the entry that is being made in dir, in the form that a cache.Builder does.
func (in *inputs) list(dir string) []string {
	all := maps.Clone(in.others)
	for _, read := range []lookup.Set{in.compiled.Files, in.linked.Files} {
		for path := range read {
			switch {
			case exists(path):
				all.Add(path)
			case strings.HasPrefix(path, dir) || wasScratch(path):
				delete(read, path)
			default:
				all.Add(cache.Unknown) // it has just gone, or make's syntax could not spell its name
			}
		}
	}
	maps.Copy(all, in.compiled.Headers())
	maps.Copy(all, in.linked.Libraries())
	return slices.Sorted(maps.Keys(all))
}

// wasScratch reports whether path was in a temporary folder of ours, which has been removed.
func wasScratch(path string) bool {
	prefix := lookup.Join(os.TempDir(), scratchPrefix)
	rest, ok := strings.CutPrefix(filepath.Clean(path), filepath.Clean(prefix))
	name, _, _ := strings.Cut(rest, "/")
	return ok && !exists(prefix+name)
}

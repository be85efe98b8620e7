package driver

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/internal/cache"
	"gpu2cpu/internal/depfile"
)

// listInputs returns the files that a compiler reads. run has to pass it the given flags.
func listInputs(omitSystem bool, run func(flags []string) error) (inputs []string, err error) {
	mode := "-MD"
	if omitSystem {
		mode = "-MMD"
	}
	err = withScratch(func(dir string) error {
		path := filepath.Join(dir, "inputs.d")
		if err := run([]string{mode, "-MT", "output", "-MF", path}); err != nil {
			return err
		}
		text, err := os.ReadFile(path)
		inputs = depfile.Parse(string(text))
		return err
	})
	return inputs, err
}

// parseCUDA is listInputs for one of clang's passes over a CUDA source. It may call run several times.
func (o *Options) parseCUDA(run func(flags []string) error) (inputs []string, err error) {
	return listInputs(o.OmitSystemHeaders, func(depend []string) error {
		return withJoinedChevrons(func(repairs []string) error { return run(slices.Concat(depend, repairs)) })
	})
}

// dependencies returns source, and then each of the other inputs once. Our own headers are left out: they live in
// the cache, and make would stop when they had gone.
func (b *Build) dependencies(ctx context.Context, source string, inputs ...[]string) ([]string, error) {
	files, err := b.unpacked(ctx)
	if err != nil {
		return nil, err
	}
	list := []string{source}
	seen := map[string]bool{filepath.Clean(source): true}
	for _, path := range slices.Concat(inputs...) {
		if !seen[filepath.Clean(path)] && !strings.HasPrefix(path, files.Dir) {
			seen[filepath.Clean(path)] = true
			list = append(list, path)
		}
	}
	return list, nil
}

// CacheInputs returns the files that decide whether a cached product of these dependencies is up to date. Besides
// the dependencies, they are the places where a new header would hide one of them.
func (o *Options) CacheInputs(dependencies []string) []string {
	folders := []string{filepath.Dir(dependencies[0])}
	for _, flag := range o.Preprocessor {
		if dir, ok := includeFolder(flag); ok {
			folders = append(folders, dir)
		}
	}
	inputs := slices.Clone(dependencies)
	for _, path := range dependencies[1:] {
		if !exists(path) {
			return []string{cache.Unknown} // make's syntax cannot spell every name
		}
		for _, folder := range folders {
			if name, err := filepath.Rel(folder, path); err == nil && filepath.IsLocal(name) {
				for _, other := range folders {
					inputs = append(inputs, filepath.Join(other, name))
				}
			}
		}
	}
	slices.Sort(inputs)
	return slices.Compact(inputs)
}

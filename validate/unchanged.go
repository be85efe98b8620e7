package validate

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

// A pass is an empty entry of the cache, which knows when the files that it was made from change.

var errNotPassed = errors.New("the case did not pass")

// runIfChanged runs a case, unless it has passed with all its inputs as they are now.
func (b *builder) runIfChanged(ctx context.Context, c *casefile.Case) []Result {
	run := func() []Result { return b.runCase(ctx, c) }
	text, err := c.Text()
	if err != nil || c.IsProgram() && c.Inputs == nil { // it may read any file
		return run()
	}
	var builds []any
	var programs []string
	for _, v := range b.variants() {
		var token string
		if c.IsProgram() {
			var program launch.Program
			program, err = b.program(ctx, v)
			programs = append(programs, program.Path)
		} else {
			token, err = b.token(ctx, v)
		}
		if err != nil {
			return run() // which reports it
		}
		builds = append(builds, token, b.build(v).Options)
	}
	var results []Result
	key := b.build(b.variants()[0]).Key("passed", b.path, text, builds, programs, b.timeout(c), runtimeSettings())
	entry, err := b.Tools.Cache.Get(ctx, key, func(string) ([]string, error) {
		if results = run(); slices.ContainsFunc(results, func(r Result) bool { return r.Status != Passed }) {
			return nil, errNotPassed
		}
		return append(dataOf(c), programs...), nil
	})
	if err == nil {
		entry.Release()
	}
	switch {
	case results != nil:
	case err != nil:
		return run()
	default:
		for _, v := range b.variants() {
			results = append(results, b.resultIn(v, b.newResult(c)))
			results[len(results)-1].Status = Unchanged
		}
	}
	return results
}

// token returns a text that stays the same for as long as all that the source reads, or looks for, does.
func (b *builder) token(ctx context.Context, v variant) (string, error) {
	v.method = ""
	return b.tokens.get(v, func() (string, error) {
		const name = "token"
		build := b.build(v)
		entry, err := build.Cached(ctx, build.Key(name, b.Source, build.Options), func(build *driver.Build, dir string) ([]string, error) {
			imported, failure := b.importWith(ctx, build)
			_, err := b.modules.get(v, func() (*driver.Imported, error) { return imported, failure })
			return nil, errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(rand.Text()), 0o666))
		})
		if err != nil {
			return "", err
		}
		defer entry.Release()
		text, err := os.ReadFile(entry.Path(name))
		return string(text), err
	})
}

func runtimeSettings() []string {
	return slices.Sorted(slices.Values(slices.DeleteFunc(os.Environ(), func(setting string) bool {
		return !strings.HasPrefix(setting, "GPU2CPU_") && !strings.HasPrefix(setting, "CUDA_")
	})))
}

// dataOf lists the files that a case reads as it runs, in the form that a cache.Builder does.
func dataOf(c *casefile.Case) []string {
	var files []string
	for _, b := range c.Buffers {
		files = append(files, b.File.Path, b.Expect.Path)
	}
	visited := map[string]bool{}
	for pending := slices.Clone(c.Inputs); len(pending) > 0; pending = pending[1:] {
		path := pending[0]
		entries, err := os.ReadDir(path)
		if resolved, _ := filepath.EvalSymlinks(path); err != nil {
			files = append(files, path)
		} else if !visited[resolved] {
			visited[resolved], files = true, append(files, path+"/")
			for _, entry := range entries {
				pending = append(pending, filepath.Join(path, entry.Name()))
			}
		}
	}
	return slices.DeleteFunc(files, func(path string) bool { return path == "" })
}

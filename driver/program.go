package driver

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"gpu2cpu/internal/cache"
)

// Program is an executable in the cache.
type Program struct {
	Path  string
	entry *cache.Entry
}

// Release lets the cache remove the program.
func (p *Program) Release() { p.entry.Release() }

// Program links the inputs, as Link does, unless the cache has the result.
func (b *Build) Program(ctx context.Context, inputs ...string) (*Program, error) {
	name := "program"
	if i := slices.IndexFunc(inputs, func(input string) bool { return LanguageOf(input) != "" }); i >= 0 {
		name = filepath.Base(inputs[i])
	}
	name = strings.TrimSuffix(name, filepath.Ext(name)) + ".out"

	entry, err := b.Cached(ctx, b.Key("program", b.Options, Verifying(), LibOMP(b.Machine), inputs), func(b *Build, dir string) ([]string, error) {
		return nil, b.Link(ctx, Link{Output: filepath.Join(dir, name), Inputs: inputs})
	})
	if err != nil {
		return nil, err
	}
	return &Program{Path: entry.Path(name), entry: entry}, nil
}

// Exec closes the toolchain and replaces this process with a program, which so gets its signals and exit status.
func (b *Build) Exec(path string, args []string) error {
	file, err := syscall.Open(path, syscall.O_RDONLY, 0)
	if err != nil {
		return err
	}
	b.Close()
	if exists(path) {
		_ = syscall.Close(file)
	} else { // the cache was a temporary one
		path = "/proc/self/fd/" + strconv.Itoa(file)
	}
	line, err := b.Machine.CommandLine(path, args...)
	if err != nil {
		return err
	}
	return fmt.Errorf("cannot start %s: %w", line[0], syscall.Exec(line[0], line, os.Environ()))
}

// Cached returns the cache entry for key, which build fills if need be. What the Build that it is given logs is kept
// with the entry and shown on every use, and what that Build reads or looks for is an input of the entry. build returns
// any others.
func (b *Build) Cached(ctx context.Context, key cache.Key, build func(b *Build, dir string) (inputs []string, err error)) (*cache.Entry, error) {
	const logName = ".log"
	var log bytes.Buffer
	recording := *b
	recording.Log, recording.inputs = &log, newInputs()
	entry, err := b.Cache.Get(ctx, key, func(dir string) ([]string, error) {
		others, err := build(&recording, dir)
		if err == nil && log.Len() > 0 {
			err = os.WriteFile(filepath.Join(dir, logName), log.Bytes(), 0o666)
		}
		if err != nil {
			return nil, err
		}
		return append(recording.inputs.list(dir), others...), nil
	})
	if err == nil && entry.Hit {
		recorded, _ := os.ReadFile(entry.Path(logName)) // there is none if nothing was logged
		log.Write(recorded)
	}
	b.log(log.String())
	return entry, err
}

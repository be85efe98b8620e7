// Package clang finds the clang that parses C++ and generates machine code for gpu2cpu, and runs it.
package clang

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"time"
)

// Oldest is the first supported major version. Earlier ones move shared-memory loads across barriers.
const Oldest = 19

// tested lists the versions that the tests run with, in order of preference.
var tested = []int{19, 22}

// Newest is the last supported major version. Each release changes the LLVM text that the frontend reads, and a change
// that is misread would give wrong results.
const Newest = 22

// Compiler is one installation of clang.
type Compiler struct {
	Path  string
	Major int
}

// Find returns the clang that GPU2CPU_CLANG names, or else a supported one on PATH.
func Find() (*Compiler, error) {
	if name := os.Getenv("GPU2CPU_CLANG"); name != "" {
		c, err := Open(name)
		if err != nil {
			return nil, fmt.Errorf("GPU2CPU_CLANG: %w", err)
		}
		return c, nil
	}
	reason := errors.New("none is on PATH")
	for _, name := range candidates() {
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		c, err := Open(name)
		if err == nil {
			return c, nil
		}
		reason = err
	}
	return nil, fmt.Errorf("a clang from %d to %d is needed, but %w; `gpu2cpu doctor` says how to install it", Oldest, Newest, reason)
}

// Supported returns the major versions in order of preference.
func Supported() []int {
	majors := slices.Clone(tested)
	for major := Newest; major >= Oldest; major-- {
		if !slices.Contains(majors, major) {
			majors = append(majors, major)
		}
	}
	return majors
}

func candidates() []string {
	var names []string
	for _, major := range Supported() {
		names = append(names, fmt.Sprintf("clang-%d", major))
	}
	return append(names, "clang")
}

// ErrTooNew is the cause for refusing a version after Newest.
var ErrTooNew = fmt.Errorf("this gpu2cpu reads the output of versions up to %d", Newest)

// Open returns the clang with the given path or name, if its version is supported.
func Open(name string) (*Compiler, error) {
	path, err := exec.LookPath(name)
	if err != nil {
		return nil, fmt.Errorf("%s is not a program that can be run", name)
	}
	c := &Compiler{Path: path}
	if c.Major, err = c.version(); err != nil {
		return nil, err
	}
	if c.Major < Oldest {
		return nil, fmt.Errorf("%s is clang %d, and versions before %d miscompile barriers", path, c.Major, Oldest)
	}
	if c.Major > Newest {
		return nil, fmt.Errorf("%s is clang %d, and %w", path, c.Major, ErrTooNew)
	}
	return c, nil
}

var (
	versionInName   = regexp.MustCompile(`/clang(?:\+\+)?-(\d+)$`)
	versionInBanner = regexp.MustCompile(`clang version (\d+)\.`)
)

// version trusts a versioned name, because starting clang would be most of the time of a cached build.
func (c *Compiler) version() (int, error) {
	if match := versionInName.FindStringSubmatch(c.Path); match != nil {
		return strconv.Atoi(match[1])
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	banner, _, err := c.Run(ctx, nil, "--version")
	match := versionInBanner.FindSubmatch(banner)
	if err != nil || match == nil {
		return 0, fmt.Errorf("%s does not say that it is clang", c.Path)
	}
	return strconv.Atoi(string(match[1]))
}

// Environment returns the conda environment of the clang that Find would take, or "". It has C and C++ libraries of its
// own, and what its clang compiles must not be linked with the system's.
func Environment() string {
	names := candidates()
	if name := os.Getenv("GPU2CPU_CLANG"); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			path, _ = filepath.EvalSymlinks(path)
			prefix := filepath.Dir(filepath.Dir(path))
			if _, err := os.Stat(filepath.Join(prefix, "conda-meta")); err == nil {
				return prefix
			}
			break
		}
	}
	return ""
}

// Identity returns a text that changes when the installation does.
func (c *Compiler) Identity() string {
	info, err := os.Stat(c.Path)
	if err != nil {
		return c.Path
	}
	return fmt.Sprint(c.Path, " ", info.Size(), " ", info.ModTime().UnixNano())
}

// Package clang finds the clang that parses C++ and generates machine code for gpu2cpu, and runs it.
package clang

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"time"
)

// Oldest is the first supported major version. Earlier ones move shared-memory loads across barriers.
const Oldest = 19

// tested lists the versions that the tests run with, in order of preference.
var tested = []int{19, 22}

// newest bounds the versioned names that Find looks for.
const newest = 40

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
	reason := "none is on PATH"
	for _, name := range candidates() {
		if _, err := exec.LookPath(name); err != nil {
			continue
		}
		c, err := Open(name)
		if err == nil {
			return c, nil
		}
		reason = err.Error()
	}
	return nil, fmt.Errorf("clang %d or later is needed, but %s; `gpu2cpu doctor` says how to install it", Oldest, reason)
}

func candidates() []string {
	var names []string
	for _, major := range tested {
		names = append(names, fmt.Sprintf("clang-%d", major))
	}
	for major := newest; major >= Oldest; major-- {
		names = append(names, fmt.Sprintf("clang-%d", major))
	}
	return append(names, "clang")
}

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

// Identity returns a text that changes when the installation does.
func (c *Compiler) Identity() string {
	info, err := os.Stat(c.Path)
	if err != nil {
		return c.Path
	}
	return fmt.Sprint(c.Path, " ", info.Size(), " ", info.ModTime().UnixNano())
}

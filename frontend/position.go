package frontend

import (
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/frontend/internal/llvm"
	"gpu2cpu/parallel"
)

// locator finds the user's line behind a piece of code.
type locator struct {
	source     *llvm.Module
	systemDirs []string
	known      map[string]parallel.Pos
}

func newLocator(source *llvm.Module, cfg Config) *locator {
	l := &locator{source: source, systemDirs: []string{"/usr/include/", "/usr/lib/"}, known: map[string]parallel.Pos{}}
	if cfg.IncludeDir != "" {
		l.systemDirs = append(l.systemDirs, filepath.Clean(cfg.IncludeDir)+"/")
	}
	return l
}

// find returns the innermost place in a chain of inlined calls that is the user's, or the zero Pos.
func (l *locator) find(node string) parallel.Pos {
	pos, ok := l.known[node]
	if ok || node == "" {
		return pos
	}
	l.known[node] = pos // ends a chain that is a cycle
	if at := l.source.Location(node); at.Line != 0 && !l.isSystem(at.File) {
		pos = parallel.Pos{File: at.File, Line: at.Line, Col: at.Col}
	} else {
		pos = l.find(at.InlinedAt)
	}
	l.known[node] = pos
	return pos
}

// ofFunc returns where a function is defined, even if that is in a system header.
func (l *locator) ofFunc(f *llvm.Func) parallel.Pos {
	if at := l.source.Location(f.Debug); at.Line != 0 {
		return parallel.Pos{File: at.File, Line: at.Line}
	}
	return parallel.Pos{File: l.source.Source}
}

func (l *locator) isSystem(file string) bool {
	if file == l.source.Source {
		return false
	}
	file = filepath.Clean(file)
	return strings.Contains(file, "/lib/clang/") || strings.Contains(file, "/include/c++/") ||
		slices.ContainsFunc(l.systemDirs, func(dir string) bool { return strings.HasPrefix(file, dir) })
}

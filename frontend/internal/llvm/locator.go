package llvm

import (
	"cmp"

	"gpu2cpu/parallel"
)

// Locator finds the user's line behind a piece of code.
type Locator struct {
	file      *File
	isLibrary func(path string) bool
	known     map[string]parallel.Pos
}

// NewLocator returns a locator for which code in a library's files stands at the line that it was inlined into.
func NewLocator(f *File, isLibrary func(path string) bool) *Locator {
	return &Locator{f, isLibrary, map[string]parallel.Pos{}}
}

// Find returns the innermost place in a chain of inlined calls that is the user's, or the zero Pos.
func (l *Locator) Find(node string) parallel.Pos {
	pos, ok := l.known[node]
	if ok || node == "" {
		return pos
	}
	l.known[node] = pos // ends a chain that is a cycle
	if at := l.file.Location(node); at.Line != 0 && (at.File == l.file.Source || !l.isLibrary(at.File)) {
		pos = parallel.Pos{File: at.File, Line: at.Line, Col: at.Col}
	} else {
		pos = l.Find(at.InlinedAt)
	}
	l.known[node] = pos
	return pos
}

// OfFunc returns where a function is defined, even if that is in a library.
func (l *Locator) OfFunc(f *Func) parallel.Pos {
	if at := l.file.Location(f.Debug); at.Line != 0 {
		return parallel.Pos{File: at.File, Line: at.Line}
	}
	return parallel.Pos{File: l.file.Source}
}

// OfInstr returns the best place for an error about an instruction of f.
func (l *Locator) OfInstr(f *Func, in *Instr) parallel.Pos {
	return cmp.Or(l.Find(in.Debug), l.OfFunc(f))
}

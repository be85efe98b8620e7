// Package respell rewrites what nvcc accepts and clang does not, in a copy of the source that only clang reads.
//
// Clang's errors lead: each rule in rules.go answers one message, and edits the tokens at its place. So code that clang
// accepts costs nothing and is never touched. Every token keeps its line and, outside directives, its column.
package respell

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// File is a source file and the edits that have been made to it.
type File struct {
	written, joined []byte
	tokens, code    []*token // all, and those outside directives; read on first use
	renumbered      bool     // by a #line of its own, so that clang's places are not those of the text
	ours            bool
	hidden          []string // the macros that do not reach it
}

// NewFile takes text in UTF-8 whose lines end in \n, and whether it is one of gpu2cpu's headers.
func NewFile(text []byte, ours bool) *File { return &File{written: text, joined: text, ours: ours} }

// Text returns what clang should read.
func (f *File) Text() []byte {
	var text bytes.Buffer
	for _, macro := range f.hidden {
		fmt.Fprintf(&text, "#pragma push_macro(%q)\n#undef %[1]s\n#line 1\n", macro)
	}
	done := 0
	for _, t := range f.tokens {
		if !t.edited() {
			continue
		}
		text.Write(f.joined[done:t.offset])
		done = t.offset + len(t.text)
		if text.WriteString(t.before); t.before != "" {
			t.resume(&text, 0)
		}
		if fmt.Fprintf(&text, "%-*s", len(t.text), t.spelling+t.after); t.overhang() > 0 {
			t.resume(&text, len(t.text))
		}
	}
	text.Write(f.joined[done:])
	for _, macro := range f.hidden {
		fmt.Fprintf(&text, "#pragma pop_macro(%q)\n", macro)
	}
	return text.Bytes()
}

func (t *token) edited() bool  { return t.before != "" || t.spelling != t.text || t.after != "" }
func (t *token) overhang() int { return max(len(t.spelling)+len(t.after)-len(t.text), 0) }

// resume goes back to the line of t, some columns after its start. A directive cannot be broken like that.
func (t *token) resume(text *bytes.Buffer, columns int) {
	if t.directive == nil {
		fmt.Fprintf(text, "\n#line %d\n%*s", t.line, t.column-1+columns, "")
	}
}

// at returns the token that covers a place in Text.
func (f *File) at(line, column int) (c cursor, ok bool) {
	f.read()
	first, _ := slices.BinarySearchFunc(f.tokens, line, func(t *token, line int) int { return cmp.Compare(t.line, line) })
	for _, t := range f.tokens[first:] {
		if t.directive != nil && t.edited() {
			column -= len(t.before) + t.overhang()
		}
		if t.line != line || f.renumbered {
			break
		}
		if column < t.column+len(t.text) {
			return f.cursorOn(t), true
		}
	}
	return cursor{}, false
}

func (f *File) cursorOn(t *token) cursor {
	tokens := f.code
	if t.directive != nil {
		tokens = *t.directive
	}
	return cursor{tokens, indexOf(t, tokens)}
}

func indexOf(t *token, tokens []*token) int {
	index, _ := slices.BinarySearchFunc(tokens, t, func(a, b *token) int { return cmp.Compare(a.offset, b.offset) })
	return index
}

func (f *File) read() {
	if f.tokens != nil {
		return
	}
	f.tokens = lex(f.joined)
	for _, t := range f.tokens {
		if t.directive == nil {
			f.code = append(f.code, t)
		} else if name := (cursor{*t.directive, 1}); name.valid() && (name.is("line") || !name.isName()) {
			f.renumbered = true
		}
	}
}

// writtenLine returns a line as the user wrote it, if any of it has been edited.
func (f *File) writtenLine(line int) (text string, edited bool) {
	first, ok := f.at(line, 1)
	if !ok || !slices.ContainsFunc(f.tokens, func(t *token) bool { return t.line == line && t.edited() }) {
		return "", false
	}
	t := first.token()
	text, _, _ = strings.Cut(string(f.written[t.offset-t.column+1:]), "\n")
	return text, true
}

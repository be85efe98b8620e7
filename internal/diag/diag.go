// Package diag describes what went wrong, or what the optimiser did, at a place in the user's source.
package diag

import (
	"fmt"
	"strings"

	"gpu2cpu/parallel"
)

// Error is a fault in the user's input.
type Error struct {
	Pos     parallel.Pos
	Message string
	Notes   []Note
}

// Note points at another place that helps to explain an error.
type Note struct {
	Pos     parallel.Pos
	Message string
}

// Errorf returns an error at pos.
func Errorf(pos parallel.Pos, format string, args ...any) *Error {
	return &Error{Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// WithNote adds a note and returns e.
func (e *Error) WithNote(pos parallel.Pos, format string, args ...any) *Error {
	e.Notes = append(e.Notes, Note{pos, fmt.Sprintf(format, args...)})
	return e
}

// Error returns `file:line:col: error: message`, and a line for each note.
func (e *Error) Error() string {
	lines := []string{Line(e.Pos, "error", e.Message)}
	for _, note := range e.Notes {
		lines = append(lines, Line(note.Pos, "note", note.Message))
	}
	return strings.Join(lines, "\n")
}

// Line formats one diagnostic as compilers do.
func Line(pos parallel.Pos, severity, message string) string {
	if pos.File == "" {
		return severity + ": " + message
	}
	return fmt.Sprintf("%s: %s: %s", pos, severity, message)
}

// Internal is a fault in gpu2cpu itself.
type Internal struct {
	Stage  string // the pass or other step that failed
	Kernel string
	Cause  string
	// Input is IR text that repeats the fault when the stage is run on it, if there is any.
	Input string
}

func (e *Internal) Error() string {
	return fmt.Sprintf("internal error in %s, on %s: %s", e.Stage, e.Kernel, e.Cause)
}

// Package diag holds the one record for all that gpu2cpu tells a user: errors in the input, the sanitizer's findings
// and the optimiser's remarks.
package diag

import (
	"fmt"
	"strings"

	"gpu2cpu/parallel"
)

// Severity says how much a diagnostic matters.
type Severity int

// The severities. A diagnostic that is given none is a remark.
const (
	SeverityRemark Severity = iota
	SeverityNote
	SeverityWarning
	SeverityError
)

var severityNames = []string{SeverityRemark: "remark", SeverityNote: "note", SeverityWarning: "warning", SeverityError: "error"}

func (s Severity) String() string { return severityNames[s] }

// Diagnostic is one message about a place in the user's source. A pointer to one is an error.
type Diagnostic struct {
	Severity Severity
	Topic    Topic
	Pos      parallel.Pos // with no file, the message is about the run as a whole
	Message  string
	Excerpt  string       // lines that quote the source at Pos, if any
	Notes    []Diagnostic // other places that help to explain it

	// Remarks have these too.
	Func   string // the name of the version of the kernel in the IR
	Kernel string // the kernel's symbol
	Amount int64  // bytes per thread for Spill, lanes for Vectorised
}

// Errorf returns an error at pos.
func Errorf(pos parallel.Pos, format string, args ...any) *Diagnostic {
	return &Diagnostic{Severity: SeverityError, Pos: pos, Message: fmt.Sprintf(format, args...)}
}

// Warningf returns a warning about the run as a whole.
func Warningf(format string, args ...any) Diagnostic {
	return Diagnostic{Severity: SeverityWarning, Message: fmt.Sprintf(format, args...)}
}

// WithNote adds a note and returns d.
func (d *Diagnostic) WithNote(pos parallel.Pos, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, Diagnostic{Severity: SeverityNote, Pos: pos, Message: fmt.Sprintf(format, args...)})
	return d
}

// IsError reports whether d fails a build or a run.
func (d Diagnostic) IsError() bool { return d.Severity == SeverityError }

// program stands in a message for a place that is not known.
const program = "gpu2cpu"

// String returns `file:line:col: severity: message`, then the excerpt and the notes, with no final newline.
func (d Diagnostic) String() string {
	place := program
	if d.Pos.File != "" {
		place = d.Pos.String()
	}
	lines := []string{fmt.Sprintf("%s: %s: %s", place, d.Severity, d.Message)}
	if d.Excerpt != "" {
		lines = append(lines, d.Excerpt)
	}
	for _, note := range d.Notes {
		lines = append(lines, note.String())
	}
	return strings.Join(lines, "\n")
}

// Error is String without the program's name in front.
func (d *Diagnostic) Error() string {
	if d.Pos.File == "" {
		return strings.TrimPrefix(d.String(), program+": ")
	}
	return d.String()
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

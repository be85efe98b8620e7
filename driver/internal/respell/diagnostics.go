package respell

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gpu2cpu/internal/lazy"
)

// Flags make clang report every error in the form that Mend reads. Report gives its output the usual length again.
var Flags = []string{"-ferror-limit=0", "-fmacro-backtrace-limit=0", "-Wno-fatal-errors", "-fno-color-diagnostics"}

// Open returns the file that clang knows by a path, or nil if it cannot be read.
type Open func(path string) *File

type place struct {
	path         string
	line, column int
}

// diagnostic is an error or one of its notes.
type diagnostic struct {
	message string
	// places has one for each macro that the token came through, the innermost first, and then its place in the code.
	places []place
	notes  []*diagnostic
}

var (
	diagnosticLine = lazy.Regexp(`^(.+?):(\d+):(\d+): (?:fatal )?(error|warning|note): (.*)`)
	colour         = lazy.Regexp("\x1b\\[[\\d;]*m")
)

// parseLine returns no kind for a line that starts no diagnostic.
func parseLine(line string) (at place, kind, message string) {
	match := diagnosticLine().FindStringSubmatch(colour().ReplaceAllString(line, ""))
	if match == nil {
		return place{}, "", ""
	}
	at.path = match[1]
	at.line, _ = strconv.Atoi(match[2])
	at.column, _ = strconv.Atoi(match[3])
	return at, match[4], match[5]
}

func parseErrors(output string) (errors []*diagnostic) {
	parent := &diagnostic{}
	last := parent
	for line := range strings.Lines(output) {
		at, kind, message := parseLine(line)
		d := &diagnostic{message: message, places: []place{at}}
		switch {
		case kind == "":
		case kind != "note":
			if parent, last = d, d; kind == "error" {
				errors = append(errors, d)
			}
		case strings.HasPrefix(message, "expanded from "):
			last.places = slices.Insert(last.places, 0, at)
		default:
			parent.notes, last = append(parent.notes, d), d
		}
	}
	return errors
}

// note returns the last of the error's notes that starts in one of some ways, or one with no places.
func (d *diagnostic) note(starts ...string) *diagnostic {
	for _, note := range slices.Backward(d.notes) {
		if slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(note.message, start) }) {
			return note
		}
	}
	return &diagnostic{}
}

// maxErrors is clang's own limit.
const maxErrors = 20

var quotedLine = lazy.Regexp(`^ *\d+ \| `)

// Report returns clang's output for the user: it quotes the lines as they were written, and ends after maxErrors.
func Report(output string, open Open) string {
	var report strings.Builder
	var quoted place
	errors := 0
	for line := range strings.Lines(output) {
		at, kind, _ := parseLine(line)
		if kind == "error" {
			if errors++; errors > maxErrors {
				return report.String() + "fatal error: too many errors emitted, stopping now\n"
			}
		}
		if margin := quotedLine().FindString(line); margin != "" && quoted.path != "" {
			if f := open(quoted.path); f != nil && f.tokens != nil {
				if text, edited := f.writtenLine(quoted.line); edited {
					line = margin + strings.ReplaceAll(text, "\t", " ") + "\n"
				}
			}
		}
		report.WriteString(line)
		quoted = at
	}
	return report.String() + advice(output, open)
}

var (
	callOfOtherSide = lazy.Regexp(`^reference to __(host|device)__ function .* in __host__ __device__ function`)
	incompleteType  = lazy.Regexp(`incomplete (\w+ )?type`)
)

// advice says how to write what nvcc accepts and no rule can mend, for the first such error.
func advice(output string, open Open) (note string) {
	for _, d := range parseErrors(output) {
		switch side := callOfOtherSide().FindStringSubmatch(d.message); {
		case side != nil:
			test := map[string]string{"host": "#ifndef", "device": "#ifdef"}[side[1]]
			note = "nvcc lets this call pass, though it cannot be made; put it under " + test + " __CUDA_ARCH__"
		case incompleteType().MatchString(d.message) && site{open: open}.try(d, func(s site) bool { return s.step(-1).inTemplate() }):
			note = "if the class is defined further down, move the template below it"
		default:
			continue
		}
		at := d.places[len(d.places)-1]
		return fmt.Sprintf("%s:%d:%d: note: %s\n", at.path, at.line, at.column, note)
	}
	return ""
}

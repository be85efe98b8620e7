package lookup

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"gpu2cpu/internal/files/infile"
)

// source is what the text of a file says about the files that it needs. All branches of a conditional count.
type source struct {
	quoted, angled []string // the names that it includes
	computed       bool     // it also includes by a macro
	directives     []string // the conditions and definitions, from after the #
	date, time     bool     // it uses the clock
	opaque         bool     // it uses a file's time, or a file that only the assembler reads
}

// Includes returns the names that a text includes literally.
func Includes(text []byte) []string {
	s := scan(text)
	return append(s.quoted, s.angled...)
}

func scanFile(path string) source {
	const limit = 64 << 20
	text, err := infile.ReadText(path, limit)
	s := scan(text)
	s.opaque = s.opaque || errors.Is(err, infile.ErrTooLarge)
	return s
}

var systemScans sync.Map

// scanSystemFile is scanFile for a header that every file of a batch includes.
func scanSystemFile(path string) source {
	info, err := os.Stat(path)
	if err != nil {
		return source{}
	}
	key := fmt.Sprint(path, " ", info.Size(), info.ModTime().UnixNano())
	known, ok := systemScans.Load(key)
	if !ok {
		known, _ = systemScans.LoadOrStore(key, scanFile(path))
	}
	s, _ := known.(source)
	return s
}

// only drops the includes of files with other names than these. In the system's headers, they are in skipped branches.
func (s source) only(names Set) source {
	other := func(name string) bool { return !names[filepath.Base(name)] }
	s.quoted, s.angled = slices.DeleteFunc(slices.Clone(s.quoted), other), slices.DeleteFunc(slices.Clone(s.angled), other)
	return s
}

// scan takes text as infile.Decode gives it. It sees megabytes of the system's headers, so few lines meet a pattern.
func scan(text []byte) (s source) {
	text = bytes.ReplaceAll(text, []byte("\\\n"), nil)
	s.date, s.time = mentions(text, "__DATE__"), mentions(text, "__TIME__")
	s.opaque = mentions(text, "__TIMESTAMP__") || mentions(text, ".incbin") || mentions(text, `.include \"`)
	for line := range bytes.Lines(text) {
		before, directive, found := bytes.Cut(line, []byte("#"))
		if before = bytes.TrimSpace(before); !found || len(before) > 0 && !bytes.HasSuffix(before, []byte("*/")) {
			continue
		}
		s.add(strings.TrimSpace(withoutComments(string(directive))))
	}
	return s
}

func (s *source) add(directive string) {
	switch keyword, operand := identifier(directive); keyword {
	case "if", "elif", "define":
		s.directives = append(s.directives, directive)
	case "include", "include_next", "import", "embed":
		switch name, ok := headerName(operand); {
		case !ok:
			s.computed = true
		case operand[0] == '"':
			s.quoted = append(s.quoted, name)
		default:
			s.angled = append(s.angled, name)
		}
	}
}

var commentOrString = regexp.MustCompile(`"[^"]*"|<[\w./+-]+>|/\*.*?(?:\*/|\n|$)|//.*`)

func withoutComments(line string) string {
	if !strings.Contains(line, "include") || !strings.Contains(line, "/*") && !strings.Contains(line, "//") {
		return line
	}
	return commentOrString.ReplaceAllStringFunc(line, func(match string) string {
		if match[0] == '/' {
			return " "
		}
		return match
	})
}

// mentions reports whether word is in text, other than on a line that is plainly a comment.
func mentions(text []byte, word string) bool {
	for from := 0; ; {
		i := bytes.Index(text[from:], []byte(word))
		if i < 0 {
			return false
		}
		i += from
		before := string(bytes.TrimSpace(text[bytes.LastIndexByte(text[:i], '\n')+1 : i]))
		if !strings.HasPrefix(before, "//") && (!strings.HasPrefix(before, "/*") || strings.Contains(before, "*/")) {
			return true
		}
		if from = i + bytes.IndexByte(text[i:], '\n'); from < i {
			return false
		}
	}
}

func inIdentifier(c rune) bool {
	return c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}

// identifier splits the identifier that text starts with, if any, from the rest.
func identifier(text string) (name, rest string) {
	rest = strings.TrimLeftFunc(text, inIdentifier)
	return text[:len(text)-len(rest)], strings.TrimSpace(rest)
}

// headerName returns the name in the quotes or angle brackets that text starts with.
func headerName(text string) (name string, ok bool) {
	switch {
	case strings.HasPrefix(text, `"`):
		name, _, ok = strings.Cut(text[1:], `"`)
	case strings.HasPrefix(text, "<"):
		name, _, ok = strings.Cut(text[1:], ">")
	}
	return name, ok && name != ""
}

package coverage

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/internal/files/infile"
)

// Versions holds a digest of each source that some counts depend on, by its Canonical path.
type Versions map[string]string

// Canonical returns the one name that tracefiles have for a file.
func Canonical(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

// VersionsOf reads the files as they are now.
func VersionsOf(paths []string) (Versions, error) {
	versions := Versions{}
	for _, path := range paths {
		path = Canonical(path)
		text, err := readSource(path)
		if err != nil {
			return nil, err
		}
		versions[path] = digest(text)
	}
	return versions, nil
}

func readSource(path string) ([]byte, error) {
	if strings.ContainsFunc(path, func(r rune) bool { return r < ' ' }) {
		return nil, fmt.Errorf("a tracefile cannot name %q", path)
	}
	text, err := infile.ReadText(path, MaxBytes)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s for its coverage: %w", path, err)
	}
	return text, nil
}

func digest(text []byte) string { return fmt.Sprintf("%.8x", sha256.Sum256(text)) }

// Merge takes in other versions, unless they differ for some file.
func (v Versions) Merge(other Versions) error {
	for _, path := range slices.Sorted(maps.Keys(other)) {
		if own, known := v[path]; known && own != other[path] {
			return fmt.Errorf("these counts are for another version of %s", path)
		}
	}
	maps.Copy(v, other)
	return nil
}

// sourceLine says where a line has code. Comments, brackets and directives other than #define are none.
type sourceLine struct {
	code        string // with spaces for comments
	first, last int    // columns, or 0 if it has none
	inDefine    bool   // it is part of a #define
	group       int    // the line of the innermost #if or #else that it is under, or 0
	// constexpr says that the keyword comes between the last statement or brace before the line, and the line's end.
	constexpr bool
}

// scanSource returns the lines of a text by their numbers.
func scanSource(text string) []sourceLine {
	lines, groups := []sourceLine{{}}, []int{0}
	var directive string
	var constexpr bool
	for code := range strings.Lines(withoutComments(text)) {
		code = strings.TrimRight(code, " \t\n")
		if rest, ok := strings.CutPrefix(strings.TrimLeft(code, " \t"), "#"); ok && directive == "" {
			directive = "#" + strings.TrimLeft(rest, " \t")
			if len(groups) > 1 && (strings.HasPrefix(directive, "#el") || strings.HasPrefix(directive, "#endif")) {
				groups = groups[:len(groups)-1]
			}
			if strings.HasPrefix(directive, "#if") || strings.HasPrefix(directive, "#el") {
				groups = append(groups, len(lines))
			}
		}
		line := sourceLine{code: code, inDefine: strings.HasPrefix(directive, "#define"), group: groups[len(groups)-1]}
		line.constexpr = constexpr || strings.Contains(code, "constexpr") || strings.Contains(code, "consteval")
		constexpr = line.constexpr && !strings.ContainsAny(code, ";{}")
		if directive == "" || line.inDefine {
			isCode := func(r rune) bool { return !strings.ContainsRune(" \t\f\v{}();,\\", r) }
			line.first, line.last = 1+strings.IndexFunc(code, isCode), 1+strings.LastIndexFunc(code, isCode)
		}
		if lines = append(lines, line); !strings.HasSuffix(code, `\`) {
			directive = ""
		}
	}
	return lines
}

// withoutComments puts spaces in the place of comments.
func withoutComments(text string) string {
	blanked := []byte(text)
	for at := 0; at < len(text); at++ {
		length := 0
		switch rest := text[at:]; {
		case strings.HasPrefix(rest, "//"):
			length = lengthThrough(rest, 2, "\n")
		case strings.HasPrefix(rest, "/*"):
			length = lengthThrough(rest, 2, "*/")
		case rest[0] == '"' || rest[0] == '\'':
			at += literalLength(rest) - 1
		}
		for end := at + length; at < end; at++ {
			if text[at] != '\n' {
				blanked[at] = ' '
			}
		}
		if length > 0 {
			at--
		}
	}
	return string(blanked)
}

func lengthThrough(text string, from int, closer string) int {
	if i := strings.Index(text[from:], closer); i >= 0 {
		return from + i + len(closer)
	}
	return len(text)
}

// literalLength returns the length of the string or character that text starts with. It is 1 for a quote that its line
// does not close, such as a digit separator.
func literalLength(text string) int {
	for i := 1; i < len(text) && text[i] != '\n'; i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 1
}

// Package depfile reads and writes the dependency rules that compilers give to make and ninja.
package depfile

import (
	"bytes"
	"regexp"
	"strings"

	"gpu2cpu/internal/files/outfile"
)

// Kind is a file of rules as a compiler writes it, which a makefile with recipes or variables is not.
var Kind = outfile.Kind{Name: "a dependency file", Starts: startsRules}

func startsRules(start []byte) bool {
	if string(start) == "# dummy\n" { // automake makes these in advance
		return true
	}
	// The first prerequisite is a source, or else stands on a line of its own.
	if !regexp.MustCompile(`(?i)\A(?:.*\\\n)*.+:(?: \\\n +\S|[ \t]+(?:\\ |\S)+\.(?:cuh?|cc?|cp?p|cxx|c\+\+)\s)`).Match(start) {
		return false
	}
	text := bytes.ReplaceAll(start[:bytes.LastIndexByte(start, '\n')+1], []byte("\\\n"), nil)
	return regexp.MustCompile(`\A(?:(?:[^\t\n#].*?:(?:[ \t][^\n;]*)?)?(?:\n|\z))*\z`).Match(text) && !bytes.Contains(text, []byte(" = "))
}

// Parse returns the prerequisites of the one rule in text, whose target holds no colon.
func Parse(text string) []string {
	_, text, _ = strings.Cut(text, ":")
	var paths []string
	var path strings.Builder
	flush := func() {
		if path.Len() > 0 {
			paths = append(paths, path.String())
			path.Reset()
		}
	}
	for i := 0; i < len(text); i++ {
		switch rest := text[i:]; {
		case strings.HasPrefix(rest, "\\\n"), rest[0] == ' ', rest[0] == '\n':
			flush()
		case strings.HasPrefix(rest, `\ `), strings.HasPrefix(rest, `\#`), strings.HasPrefix(rest, `\:`),
			strings.HasPrefix(rest, "$$"):
			i++
			path.WriteByte(text[i])
		default:
			path.WriteByte(text[i])
		}
	}
	flush()
	return paths
}

var escaper = strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$", ":", `\:`)

// Target returns path as the target of a rule, where a bare % would make a pattern.
func Target(path string) string { return strings.ReplaceAll(escaper.Replace(path), "%", `\%`) }

// Format returns a rule. The target is taken as it is, so that it may name several files or a make variable. With
// phony set, each prerequisite but the first gets an empty rule, and make goes on when a header is deleted.
func Format(target string, prerequisites []string, phony bool) []byte {
	var b strings.Builder
	b.WriteString(target + ":")
	for _, path := range prerequisites {
		b.WriteString(" \\\n  " + escaper.Replace(path))
	}
	b.WriteString("\n")
	for i, path := range prerequisites {
		if phony && i > 0 {
			b.WriteString("\n" + Target(path) + ":\n")
		}
	}
	return []byte(b.String())
}

package explain

import (
	"strings"
	"unicode"

	"gpu2cpu/internal/files/infile"
	"gpu2cpu/parallel"
)

const maxSourceBytes = 64 << 20

// sources holds the lines of the files that have been read.
type sources map[string][]string

// line returns the text of the line at pos, or "" if it cannot be read.
func (s sources) line(pos parallel.Pos) string {
	lines, known := s[pos.File]
	if !known {
		lines = readLines(pos.File)
		s[pos.File] = lines
	}
	if pos.Line < 1 || pos.Line > len(lines) {
		return ""
	}
	return printable(strings.TrimRight(lines[pos.Line-1], "\t "))
}

// readLines takes any name, since #line can give one that is no file, or is a device.
func readLines(path string) []string {
	text, _ := infile.ReadText(path, maxSourceBytes)
	return strings.Split(string(text), "\n")
}

// printable replaces the characters that a terminal would obey, and bytes that are not UTF-8.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// lineOf returns pos without its column.
func lineOf(pos parallel.Pos) parallel.Pos { return parallel.Pos{File: pos.File, Line: pos.Line} }

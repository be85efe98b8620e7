package diag

import (
	"strings"

	"gpu2cpu/internal/files/infile"
	"gpu2cpu/parallel"
)

// Sources holds the lines of the files that messages have quoted so far.
type Sources map[string][]string

// Line returns the text at pos, or nothing if there is none that would fit in a message.
func (s Sources) Line(pos parallel.Pos) string {
	const longest, largestFile = 400, 64 << 20
	if _, read := s[pos.File]; !read {
		text, _ := infile.ReadText(pos.File, largestFile) // a #line directive may name any file, such as a pipe
		s[pos.File] = strings.Split(string(text), "\n")
	}
	if lines := s[pos.File]; 0 < pos.Line && pos.Line <= len(lines) && len(lines[pos.Line-1]) <= longest {
		return lines[pos.Line-1]
	}
	return ""
}

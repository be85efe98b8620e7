package outfile

import (
	"bytes"
	"io"
	"os"
	"regexp"
	"slices"
)

// Kind is a kind of file that an output may replace. An empty file, such as mktemp leaves, is of every kind.
type Kind struct {
	// Name completes "x is not …", such as "a static library".
	Name string
	// Starts reports whether a file that starts with these bytes is of the kind.
	Starts func(start []byte) bool
}

// StartBytes is the most that a Kind sees of a file.
const StartBytes = 64 << 10

// Prefixed returns the kind of file that starts with one of the prefixes.
func Prefixed(name string, prefixes ...string) Kind {
	return Kind{name, func(start []byte) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return bytes.HasPrefix(start, []byte(prefix)) })
	}}
}

// Matching returns the kind of text whose start has a match for a regular expression, which is compiled only if there
// is a file to look at.
func Matching(name, pattern string) Kind {
	return Kind{name, func(start []byte) bool { return regexp.MustCompile(pattern).Match(start) }}
}

// Archive is a static library, whoever wrote it.
var Archive = Prefixed("a static library", "!<arch>\n", "!<thin>\n")

func (k Kind) holds(path string, size int64) (bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	start := make([]byte, min(size, StartBytes))
	_, err = io.ReadFull(file, start)
	return err == nil && k.Starts(start), err
}

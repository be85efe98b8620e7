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

// scan reads a file that has a version, and must not have changed. Any other has no lines.
func (v Versions) scan(path string) (source, error) {
	if v[path] == "" {
		return nil, nil
	}
	text, err := readSource(path)
	if err == nil && digest(text) != v[path] {
		err = fmt.Errorf("%s has changed since it was compiled for coverage; compile it again", path)
	}
	return scanSource(string(text)), err
}

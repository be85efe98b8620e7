// Package tree walks the folders that users name.
package tree

import (
	"io/fs"
	"iter"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Entry is a file, or a folder that was left out or could not be read.
type Entry struct {
	Path    string
	Name    string // the path within the root, with slashes
	LeftOut string // why, if it was
	Err     error
}

// Walk yields what is under root, in the order of the names. It follows symbolic links, except those to a folder
// that it is already inside. It leaves out hidden names and those that exclude Matches, and passes over the folders
// below root that enters refuses.
func Walk(root string, exclude []string, enters func(dir string) bool) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		info, _ := os.Stat(root) // listing it fails too
		walker{exclude, enters, yield}.walk(root, "", []fs.FileInfo{info})
	}
}

type walker struct {
	exclude []string
	enters  func(dir string) bool
	yield   func(Entry) bool
}

func (w walker) walk(dir, inside string, above []fs.FileInfo) (more bool) {
	listing, err := os.ReadDir(dir)
	more = err == nil || w.yield(Entry{Path: dir, Name: inside, Err: err})
	for i := 0; more && i < len(listing); i++ {
		base := listing[i].Name()
		entry := Entry{Path: filepath.Join(dir, base), Name: path.Join(inside, base)}
		if strings.HasPrefix(base, ".") {
			entry.LeftOut = "it is hidden"
		} else if Matches(w.exclude, entry.Name) {
			entry.LeftOut = "--exclude matches it"
		}
		info, err := os.Stat(entry.Path)
		isThis := func(other fs.FileInfo) bool { return os.SameFile(info, other) }
		switch {
		case entry.LeftOut != "" || err != nil || !info.IsDir():
			more = w.yield(entry)
		case !slices.ContainsFunc(above, isThis) && w.enters(entry.Path):
			more = w.walk(entry.Path, entry.Name, append(above, info))
		}
	}
	return more
}

// Matches reports whether a pattern matches name or a folder above it. One with a slash is matched against the
// whole path, and one without against each name in it.
func Matches(patterns []string, name string) bool {
	for ; name != "."; name = path.Dir(name) {
		for _, pattern := range patterns {
			pattern = strings.TrimSuffix(pattern, "/")
			subject := name
			if !strings.Contains(pattern, "/") {
				subject = path.Base(name)
			}
			if doublestar.MatchUnvalidated(strings.TrimPrefix(pattern, "./"), subject) {
				return true
			}
		}
	}
	return false
}

// Package lookup works out where a compiler and a linker looked for files. They report only what they found, but a file
// that appears at any of these places may change what they make.
//
// The answers err on the side of too many places. Paths are joined and never cleaned, since link/.. is not ".".
package lookup

import (
	"path/filepath"
	"strings"
)

// Set is a set of paths or names.
type Set map[string]bool

// Add adds items to the set.
func (s Set) Add(items ...string) {
	for _, item := range items {
		s[item] = true
	}
}

// addEach adds each of the names in each of the folders.
func (s Set) addEach(folders, names Set) {
	for name := range names {
		for folder := range folders {
			s.Add(Join(folder, name))
		}
	}
}

// Join returns the path that a compiler tries for a name in a folder.
func Join(folder, name string) string {
	if filepath.IsAbs(name) || folder == "" || folder == "." {
		return name
	}
	return strings.TrimSuffix(folder, "/") + "/" + name
}

// Folder returns the folder of a file, for Join.
func Folder(path string) string {
	folder, _ := filepath.Split(path)
	return folder
}

package outfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// location is where a path leads.
type location struct {
	resolved string      // absolute and free of symbolic links, even if its last parts do not exist yet
	info     fs.FileInfo // nil if nothing is there
}

// descriptor returns the number of the open file of this process that the path names, as /dev/stdout does.
func (l location) descriptor() (int, bool) {
	name, ok := strings.CutPrefix(l.resolved, ownDescriptors)
	if !ok {
		return 0, false
	}
	number, err := strconv.Atoi(name)
	return number, err == nil
}

var ownDescriptors = "/proc/" + strconv.Itoa(os.Getpid()) + "/fd/"

// stream reports whether the file is written to and not replaced.
func (l location) stream() bool { return l.info != nil && !l.info.Mode().IsRegular() }

// Resolve returns the one name that all paths to a file have in common, whether or not it exists.
func Resolve(path string) string { return resolver{}.locate(path).resolved }

// resolver remembers folders, since thousands of headers share a few.
type resolver map[string]string

func (r resolver) locate(path string) location {
	const maxLinks = 40 // as in Linux
	return r.follow(path, maxLinks)
}

func (r resolver) follow(path string, links int) location {
	dir, name := filepath.Split(path)
	l := location{resolved: filepath.Join(r.folder(dir, links), name)}
	l.info, _ = os.Lstat(l.resolved)
	if _, open := l.descriptor(); open || l.info == nil || l.info.Mode()&fs.ModeSymlink == 0 || links == 0 {
		return l
	}
	target, err := os.Readlink(l.resolved)
	if err != nil {
		return l
	}
	if !filepath.IsAbs(target) {
		target = filepath.Dir(l.resolved) + "/" + target // Join would fold link/.. away
	}
	return r.follow(target, links-1)
}

func (r resolver) folder(dir string, links int) string {
	resolved, known := r[dir]
	switch trimmed := strings.TrimRight(dir, "/"); {
	case known:
		return resolved
	case dir == "":
		resolved, _ = syscall.Getwd() // os.Getwd may answer with a link
	case trimmed == "":
		resolved = "/"
	default:
		resolved = r.follow(trimmed, links).resolved
	}
	r[dir] = resolved
	return resolved
}

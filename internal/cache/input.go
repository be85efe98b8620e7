package cache

import (
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// Inputs that are no paths.
const (
	// Unknown says that the inputs are not all known. The entry is then used only once.
	Unknown = ""
	// Today says that the entry holds the date.
	Today = "\x00today"
)

// input is a file, a folder's list of names if the path ends in a slash, or Today.
type input struct {
	Path   string
	Stamp  stamp // zero if there is no such file
	Digest [sha256.Size]byte
}

// absence stands for the paths below one folder that lead to nothing. A search leaves thousands of them, and as long as
// the folder is unchanged none needs a look.
type absence struct {
	Folder string // empty, or with a final slash
	Stamp  stamp
	Names  string // with a zero byte between them
}

// stamp changes whenever a file or folder does, and sometimes when it does not.
type stamp struct {
	Size, Modified, Changed int64
	Device, Inode           uint64
}

// doubtful equals the stamp of no file.
var doubtful = stamp{Size: -1}

func isFolder(path string) bool { return path == "" || strings.HasSuffix(path, "/") }

func stampOf(path string) stamp {
	kind := uint32(syscall.S_IFREG)
	if isFolder(path) {
		path, kind = path+".", syscall.S_IFDIR
	}
	var stat syscall.Stat_t
	if syscall.Stat(path, &stat) != nil || stat.Mode&syscall.S_IFMT != kind {
		return stamp{}
	}
	return stamp{Size: stat.Size, Modified: stat.Mtim.Nano(), Changed: stat.Ctim.Nano(), Device: stat.Dev, Inode: stat.Ino}
}

// changedSince allows for a file system that keeps only whole seconds, or even ones.
func (s stamp) changedSince(t time.Time) bool {
	if s.Changed%int64(time.Second) == 0 {
		t = t.Add(-2 * time.Second)
	}
	return s.Changed > t.UnixNano()
}

// observe returns the present state of an input. Many entries share the system's headers, so each is read once.
func (c *Cache) observe(path string) input {
	if path == Today {
		return input{Path: path, Stamp: doubtful, Digest: sha256.Sum256([]byte(time.Now().Format(time.DateOnly)))}
	}
	in := input{Path: path, Stamp: stampOf(path)}
	if in.Stamp == (stamp{}) {
		return in
	}
	if known, ok := c.digests.Load(in.Stamp); ok {
		in.Digest, _ = known.([sha256.Size]byte)
	} else if content, err := contentOf(path); err == nil {
		in.Digest = sha256.Sum256(content)
		c.digests.Store(in.Stamp, in.Digest)
	}
	return in
}

func contentOf(path string) (content []byte, err error) {
	if !isFolder(path) {
		return os.ReadFile(path)
	}
	listing, err := os.ReadDir(path)
	for _, entry := range listing {
		content = append(content, entry.Name()+"/"...)
	}
	return content, err
}

// Snapshot has lookups share one look at each input until end is called, as if they had all been made at its start. The
// files of a batch have most of their headers in common.
func (c *Cache) Snapshot() (end func()) {
	c.stamps.Store(&sync.Map{})
	return func() { c.stamps.Store(nil) }
}

// recentStamp is stampOf for a lookup.
func (c *Cache) recentStamp(path string) stamp {
	stamps := c.stamps.Load()
	if stamps == nil {
		return stampOf(path)
	}
	known, ok := stamps.Load(path)
	if !ok {
		known, _ = stamps.LoadOrStore(path, stampOf(path))
	}
	s, _ := known.(stamp)
	return s
}

func (c *Cache) unchanged(in input) bool {
	return c.recentStamp(in.Path) == in.Stamp || c.observe(in.Path).Digest == in.Digest
}

func (a absence) paths() []string {
	paths := strings.Split(a.Names, "\x00")
	for i, name := range paths {
		paths[i] = a.Folder + name
	}
	return paths
}

func (c *Cache) stillAbsent(a absence) bool {
	return c.recentStamp(a.Folder) == a.Stamp ||
		!slices.ContainsFunc(a.paths(), func(path string) bool { return c.recentStamp(path) != stamp{} })
}

// survey remembers the folders on the way to many paths.
type survey map[string]surveyed

type surveyed struct {
	stamp stamp // taken before anything in the folder is looked at
	// If the folder is not there, what missingFrom says of it.
	from    string
	missing bool
}

// missingFrom returns the folder that lacks the next part of path. It fails if path exists, or is held up by something
// that could change while its folder does not, such as a link to nothing.
func (s survey) missingFrom(path string) (folder string, ok bool) {
	path = strings.TrimRight(path, "/")
	folder, _ = filepath.Split(path)
	above, known := s[folder]
	if !known {
		if above.stamp = stampOf(folder); above.stamp == (stamp{}) && strings.Trim(folder, "/") != "" {
			above.from, above.missing = s.missingFrom(folder)
		}
		s[folder] = above
	}
	if above.stamp == (stamp{}) {
		return above.from, above.missing
	}
	_, err := os.Lstat(path)
	return folder, errors.Is(err, fs.ErrNotExist)
}

// record notes in m the state of the inputs of a build.
func (c *Cache) record(m *manifest, paths []string, started time.Time) {
	s := survey{}
	absent := map[string][]string{}
	for _, path := range paths {
		if path == Unknown || path == Today && started.YearDay() != time.Now().YearDay() {
			m.Torn = true
			continue
		}
		if strings.HasPrefix(path, c.dir+"/") { // the keys of other entries are part of this one's
			continue
		}
		if folder, ok := s.missingFrom(path); ok {
			absent[folder] = append(absent[folder], path[len(folder):])
			continue
		}
		in := c.observe(path)
		m.Inputs = append(m.Inputs, in)
		m.Torn = m.Torn || in.Stamp.changedSince(started)
	}
	for _, folder := range slices.Sorted(maps.Keys(absent)) {
		a := absence{folder, s[folder].stamp, strings.Join(absent[folder], "\x00")}
		if a.Stamp.changedSince(started) { // it may change again within the same tick of the clock
			a.Stamp = doubtful
		}
		m.Absences = append(m.Absences, a)
	}
}

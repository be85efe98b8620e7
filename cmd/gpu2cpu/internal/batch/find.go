package batch

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"gpu2cpu/driver"
	"gpu2cpu/internal/files/tree"
)

// Unit is one source file of a batch.
type Unit struct {
	Source string
	// Stem is the path of its outputs in the output folder, without an extension.
	Stem string
	// Name is what C calls its module, without _module.
	Name string
	// Problem, if set, is why it cannot be translated.
	Problem error
}

// Selection says which files a batch has.
type Selection struct {
	Paths []string
	// Include and Exclude hold patterns for files in the folders among Paths. One with a slash is matched against the
	// path inside the folder, and one without against each name in that path.
	Include, Exclude []string
}

// Shard is the Index-th of Count parts, counting from 1. The zero Shard is the whole.
type Shard struct{ Index, Count int }

// Set reads "i/n".
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	s.Index, _ = strconv.Atoi(index)
	s.Count, _ = strconv.Atoi(count)
	if s.Index < 1 || s.Index > s.Count {
		return fmt.Errorf("%q is not i/n with i from 1 to n", text)
	}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the value in help.
func (*Shard) Type() string { return "i/n" }

// Select returns the units of this part. Neighbours, which tend to be alike in size, go to different parts.
func (s *Shard) Select(units []Unit) []Unit {
	var selected []Unit
	for i := max(s.Index-1, 0); i < len(units); i += max(s.Count, 1) {
		selected = append(selected, units[i])
	}
	return selected
}

// Check reports a malformed pattern.
func (s *Selection) Check() error {
	for _, pattern := range slices.Concat(s.Include, s.Exclude) {
		if !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid pattern", pattern)
		}
	}
	return nil
}

// Find lists the units in a fixed order. It does not look inside the output folder.
func (s *Selection) Find(output string) []Unit {
	w := walker{Selection: s, owners: map[string]string{}}
	w.output, _ = os.Stat(output)
	for _, root := range s.Paths {
		switch info, err := os.Stat(root); {
		case err == nil && info.IsDir():
			w.walk(root)
		case filepath.IsLocal(root):
			w.add(root, filepath.Clean(root))
		default:
			w.add(root, filepath.Base(root))
		}
	}
	nameModules(w.units)
	return w.units
}

// nameModules gives a suffix to the names that several stems would have, such as a/b and a_b.
func nameModules(units []Unit) {
	count := map[string]int{}
	for _, unit := range units {
		count[identifier(unit.Stem)]++
	}
	for i, unit := range units {
		if units[i].Name = identifier(unit.Stem); count[units[i].Name] > 1 {
			units[i].Name = unit.uniqueName()
		}
	}
}

func (u Unit) uniqueName() string { return u.Stem + "_" + driver.ModuleID([]byte(u.Stem))[:8] }

type walker struct {
	*Selection
	output fs.FileInfo
	units  []Unit
	owners map[string]string // the source of each stem
}

func (w *walker) add(source, name string) {
	unit := Unit{Source: source, Stem: strings.TrimSuffix(name, filepath.Ext(name))}
	switch owner, taken := w.owners[unit.Stem]; {
	case !taken:
		w.owners[unit.Stem] = source
	case filepath.Clean(owner) == filepath.Clean(source):
		return
	default:
		unit.Problem = fmt.Errorf("%s and %s would both be written to %s.*", owner, source, unit.Stem)
	}
	w.units = append(w.units, unit)
}

func (w *walker) walk(root string) {
	for entry := range tree.Walk(root, w.Exclude, w.enters) {
		switch {
		case entry.Err != nil:
			w.units = append(w.units, Unit{Source: entry.Path, Problem: entry.Err})
		case entry.LeftOut == "" && w.wants(entry.Name):
			w.add(entry.Path, entry.Name)
		}
	}
}

func (w *walker) enters(dir string) bool {
	info, _ := os.Stat(dir) // the walk reports a folder that it cannot read
	return !os.SameFile(info, w.output)
}

// wants takes .cu files, and headers only where a pattern names their extension.
func (w *walker) wants(name string) bool {
	if strings.EqualFold(path.Ext(name), ".cu") {
		return len(w.Include) == 0 || tree.Matches(w.Include, name)
	}
	return driver.LanguageOf(name) == driver.CUDA && slices.ContainsFunc(w.Include, func(pattern string) bool {
		return path.Ext(pattern) == path.Ext(name) && tree.Matches([]string{pattern}, name)
	})
}

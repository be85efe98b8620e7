package validate

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/internal/files/outfile"
	"gpu2cpu/internal/files/tree"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/casefile"
)

// suite is a case file, or a source that has none and may be a program.
type suite struct {
	path string
	*casefile.File
	err   error // why it cannot be run
	named bool  // the user gave its path, so it has to hold something
	// all holds its cases, and cases those that this run takes.
	all, cases []*casefile.Case
	notRun     string // why this run takes none
}

// finder collects suites, and the other .cu and .toml files, each once however many paths or links lead to it.
type finder struct {
	exclude []string
	suites  []*suite
	others  []NotRun
	visited map[string]bool
}

func discover(paths, exclude []string) (*finder, error) {
	f := &finder{exclude: exclude, visited: map[string]bool{}}
	for _, path := range paths {
		if err := f.named(filepath.Clean(path)); err != nil {
			return nil, err
		}
	}
	// A source that a case file describes is run only as that says.
	described := map[string]bool{}
	for _, s := range f.suites {
		if isTOML(s.path) && s.File != nil {
			described[outfile.Resolve(s.Source)] = true
		}
	}
	f.suites = slices.DeleteFunc(f.suites, func(s *suite) bool { return !isTOML(s.path) && described[outfile.Resolve(s.path)] })
	f.others = slices.DeleteFunc(f.others, func(other NotRun) bool {
		id := outfile.Resolve(other.File)
		return described[id] || f.visited[id]
	})
	return f, nil
}

func isTOML(path string) bool { return strings.EqualFold(filepath.Ext(path), ".toml") }
func isCUDA(path string) bool { return strings.EqualFold(filepath.Ext(path), ".cu") }

// sibling returns the file that differs from path only in having the given extension, in either case, or "".
func sibling(path, extension string) string {
	for _, spelling := range []string{extension, strings.ToUpper(extension)} {
		other := strings.TrimSuffix(path, filepath.Ext(path)) + spelling
		if _, err := os.Stat(other); err == nil {
			return other
		}
	}
	return ""
}

func (f *finder) isNew(path string) bool {
	id := outfile.Resolve(path)
	seen := f.visited[id]
	f.visited[id] = true
	return !seen
}

// named takes a path that the user gave.
func (f *finder) named(path string) error {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return fmt.Errorf("cannot read %s: %w", path, infile.Cause(err))
	case info.IsDir():
		return f.folder(path)
	case isTOML(path):
		f.caseFile(path)
	case !isCUDA(path):
		return fmt.Errorf("%s is not a case file (.toml) or a program (.cu)", path)
	default:
		if cases := sibling(path, ".toml"); cases != "" {
			f.caseFile(cases)
		}
		f.source(path, true)
	}
	return nil
}

func (f *finder) folder(dir string) error {
	if !f.isNew(dir) {
		return nil
	}
	for entry := range tree.Walk(dir, f.exclude, f.isNew) {
		switch file := entry.Path; {
		case entry.Err != nil:
			return entry.Err
		case entry.LeftOut != "":
			f.leaveOut(file, entry.LeftOut)
		case isTOML(file) && mayHoldCases(file):
			f.caseFile(file)
		case isTOML(file):
			f.others = append(f.others, NotRun{file, "it has no [[case]] or [[program]]"})
		case isCUDA(file):
			f.source(file, false)
		}
	}
	return nil
}

// leaveOut counts a file, or those in a folder, as not run.
func (f *finder) leaveOut(root, reason string) {
	_ = filepath.WalkDir(root, func(file string, entry fs.DirEntry, err error) error { // the function returns no error
		if err == nil && !entry.IsDir() && (isTOML(file) || isCUDA(file)) {
			f.others = append(f.others, NotRun{file, reason})
		}
		return nil
	})
}

// caseFileLine matches a line that only a case file has, even a faulty one.
var caseFileLine = regexp.MustCompile(
	`(?im)^[\s\pZ]*(\[+\s*["']?(case|program)s?["']?\s*[\].]|(case|program)\s*=|source\s*=.*\.cu\b)`)

// mayHoldCases tells a case file from the settings of another tool. A file that cannot be read is taken, to fail.
func mayHoldCases(path string) bool {
	text, err := infile.ReadText(path, driver.MaxSourceBytes)
	return err != nil || sibling(path, ".cu") != "" || caseFileLine.Match(text)
}

func (f *finder) caseFile(path string) {
	s, id := readSuite(path), outfile.Resolve(path)
	key := id
	if s.File != nil { // links to one case file may each have a source of their own
		key += "\x00" + outfile.Resolve(s.Source)
	}
	if !f.visited[key] {
		f.suites = append(f.suites, s)
	}
	f.visited[id], f.visited[key] = true, true
}

func readSuite(path string) *suite {
	s := &suite{path: path}
	if s.File, s.err = casefile.Read(path); s.err != nil {
		return s
	}
	if _, err := os.Stat(s.Source); err != nil {
		if other := sibling(s.Source, ".cu"); other != "" {
			s.Source = other
		} else {
			s.err = diag.Errorf(s.SourcePos, "its source, %s, does not exist", s.Source)
		}
	}
	s.all = s.Cases
	return s
}

func (f *finder) source(path string, named bool) {
	if cases := sibling(path, ".toml"); cases != "" {
		switch s := readSuite(cases); {
		case s.File == nil:
			f.others = append(f.others, NotRun{path, "its case file, " + cases + ", has a mistake"})
			return
		case outfile.Resolve(s.Source) == outfile.Resolve(path):
			f.others = append(f.others, NotRun{path, "its case file, " + cases + ", is left out"}) // unless that is found
			return
		}
	}
	if f.isNew(path) {
		main := []*casefile.Case{{Name: "main", Pos: parallel.Pos{File: path}}}
		f.suites = append(f.suites, &suite{path: path, File: &casefile.File{Source: path}, named: named, all: main})
	}
}

// neighbours returns the case files that were left out or lie beside those found, since they may use the same data.
func (f *finder) neighbours() []*suite {
	var candidates []string
	for _, other := range f.others {
		candidates = append(candidates, other.File)
	}
	listed := map[string]bool{}
	for _, s := range f.suites {
		if dir := filepath.Dir(s.path); !listed[dir] {
			listed[dir] = true
			entries, _ := os.ReadDir(dir) // the run itself needs no listing
			for _, entry := range entries {
				candidates = append(candidates, filepath.Join(dir, entry.Name()))
			}
		}
	}
	var suites []*suite
	for _, file := range candidates {
		if isTOML(file) && f.isNew(file) {
			if s := readSuite(file); s.File != nil {
				suites = append(suites, s)
			}
		}
	}
	return suites
}

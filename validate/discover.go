package validate

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/infile"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/casefile"
)

// finder collects suites, each once however many paths or links lead to it.
type finder struct {
	suites  []*suite
	visited map[string]bool
}

func discover(paths []string) ([]*suite, error) {
	f := &finder{visited: map[string]bool{}}
	for _, path := range paths {
		if err := f.named(filepath.Clean(path)); err != nil {
			return nil, err
		}
	}
	// A source that a case file describes is run only as that says.
	described := map[string]bool{}
	for _, s := range f.suites {
		if isTOML(s.path) && s.err == nil {
			described[identity(s.Source)] = true
		}
	}
	return slices.DeleteFunc(f.suites, func(s *suite) bool { return !isTOML(s.path) && described[identity(s.path)] }), nil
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

func identity(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

func (f *finder) isNew(path string) bool {
	id := identity(path)
	seen := f.visited[id]
	f.visited[id] = true
	return !seen
}

// named takes a path that the user gave, and so has to hold something.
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
	case sibling(path, ".toml") != "":
		f.caseFile(sibling(path, ".toml"))
	case !f.program(path):
		return fmt.Errorf("%s has no main, and no case file beside it", path)
	}
	return nil
}

func (f *finder) folder(dir string) error {
	if !f.isNew(dir) {
		return nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(path); {
		case strings.HasPrefix(entry.Name(), "."):
		case err == nil && info.IsDir():
			if err := f.folder(path); err != nil {
				return err
			}
		case isTOML(path):
			if mayHoldCases(path) {
				f.caseFile(path)
			}
		case isCUDA(path) && sibling(path, ".toml") == "":
			f.program(path)
		}
	}
	return nil
}

var caseHeading = regexp.MustCompile(`(?m)(^\x{FEFF}?|\r)[\s\pZ]*(\[+\s*["']?(cases?|program)["']?\s*\]|(case|program)\s*=)`)

// mayHoldCases tells a case file from the settings of another tool. A file that cannot be read is taken, to fail.
func mayHoldCases(path string) bool {
	text, err := infile.ReadStart(path, driver.MaxSourceBytes)
	return err != nil || infile.CheckText(text) != nil || sibling(path, ".cu") != "" || caseHeading.Match(text)
}

func (f *finder) caseFile(path string) {
	if !f.isNew(path) {
		return
	}
	s := &suite{path: path}
	if s.File, s.err = casefile.Read(path); s.err == nil {
		if _, err := os.Stat(s.Source); err != nil {
			if other := sibling(s.Source, ".cu"); other != "" {
				s.Source = other
			} else {
				s.err = diag.Errorf(s.SourcePos, "its source, %s, does not exist", s.Source)
			}
		}
	}
	f.suites = append(f.suites, s)
}

var (
	commentOrString = regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'`)
	mainFunction    = regexp.MustCompile(`\b(int|auto)\s+main\s*\(`)
)

// program reports whether a source has a main, and adds it if so. One that cannot be read is added too, to fail.
func (f *finder) program(path string) bool {
	var text []byte
	err := driver.CheckSource(path)
	if err == nil {
		text, err = os.ReadFile(path)
	}
	if err == nil && !mainFunction.Match(commentOrString.ReplaceAll(text, []byte(" "))) {
		return false
	}
	if f.isNew(path) {
		main := &casefile.Case{Name: "main", Pos: parallel.Pos{File: path}}
		f.suites = append(f.suites, &suite{path, &casefile.File{Source: path, Cases: []*casefile.Case{main}}, err})
	}
	return true
}

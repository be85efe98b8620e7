package driver

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/driver/internal/lookup"
	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/internal/shell"
)

// Some files are replaced, for clang alone, by copies that it can read: those in UTF-16, and those with spaces in the
// brackets of a launch. The copy keeps the file's name and lines.

var (
	fileWithError = lazy.Regexp(`(?m)^(.+):\d+:\d+: error: `)
	fileInUTF16   = lazy.Regexp(`UTF-16 \(.E\) byte order mark detected in '(.+)', but`)
)

// repairs holds the copies made for one run of clang.
type repairs struct {
	folders []string          // the user's include folders
	texts   map[string][]byte // by the path of the original
	order   []string          // of two spellings of one file, clang takes the later
	walked  lookup.Set
}

// withRepairs calls run, which passes the given flags to clang, until no repair of a file that it refuses is left.
func (b *Build) withRepairs(source string, run func(flags []string) error) error {
	r := repairs{texts: map[string][]byte{}, walked: lookup.Set{}}
	r.folders = append(includeFolders(b.Preprocessor), foldersIn(includeVariables...)...)
	// Clang itself would count a byte-order mark as columns, and keep a lone CR in a raw string.
	if !strings.Contains(source, ";") { // -remap-file cannot spell that
		r.repair(shell.Operand(source), bytes.Clone)
	}
	for {
		err := r.try(run)
		failure, refused := errors.AsType[*clang.Error](err)
		if !refused {
			return err
		}
		progress := false
		for _, path := range slices.Compact(captures(fileWithError, failure.Output)) {
			progress = r.repair(path, joinChevrons) || progress
		}
		for _, path := range captures(fileInUTF16, failure.Output) {
			progress = r.repair(path, bytes.Clone) || progress
			// Clang stops at the first such file, and a project may have hundreds.
			r.decodeIncluded(source)
			r.decodeIncluded(path)
		}
		if !progress {
			return err
		}
	}
}

// repair decodes and edits a file, and reports whether clang will now see another text.
func (r *repairs) repair(path string, edit func([]byte) []byte) bool {
	text, repaired := r.texts[path]
	before := text
	if !repaired {
		var err error
		if before, err = infile.ReadStart(path, MaxSourceBytes+1); err != nil || len(before) > MaxSourceBytes {
			return false
		}
		if text, err = infile.Decode(before); err != nil {
			return false
		}
	}
	if text = edit(text); bytes.Equal(text, before) {
		return false
	}
	r.texts[path], r.order = text, append(r.order, path)
	return true
}

// decodeIncluded repairs the files in UTF-16 that path may include, directly or not.
func (r *repairs) decodeIncluded(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || r.walked[resolved] {
		return
	}
	r.walked.Add(resolved)
	if inUTF16(path) {
		r.repair(path, bytes.Clone)
	}
	text, _ := infile.ReadText(path, MaxSourceBytes)
	for _, name := range lookup.Includes(text) {
		for _, folder := range append([]string{lookup.Folder(path)}, r.folders...) {
			r.decodeIncluded(lookup.Join(folder, name))
		}
	}
}

func (r *repairs) try(run func(flags []string) error) error {
	if len(r.texts) == 0 {
		return run(nil)
	}
	return withScratch(func(dir string) error {
		var flags []string
		for _, path := range r.order {
			repaired := filepath.Join(dir, fmt.Sprint(len(flags)))
			if err := os.WriteFile(repaired, r.texts[path], 0o666); err != nil {
				return err
			}
			flags = append(flags, "-Xclang", "-remap-file", "-Xclang", path+";"+repaired)
		}
		return run(flags)
	})
}

// inUTF16 reports whether a file is text that only our decoding makes readable.
func inUTF16(path string) bool {
	start, _ := infile.ReadStart(path, 64)
	_, err := infile.Decode(start)
	return err == nil && bytes.IndexByte(start, 0) >= 0
}

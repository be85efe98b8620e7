package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/driver/internal/lookup"
	"gpu2cpu/driver/internal/respell"
	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/internal/lazy"
	"gpu2cpu/internal/shell"
)

// Some files are replaced, for clang alone, by copies that it can read: those in UTF-16, and those in nvcc's dialect.
// The copy keeps the file's name and lines.

var (
	fileWithError = lazy.Regexp(`(?m)^(.+):\d+:\d+: error: `)
	// A header that is precompiled cannot be repaired.
	precompiledChanged = lazy.Regexp(`error: file .*(since the|from the) (precompiled header|AST file|PCH)`)
	fileInUTF16        = lazy.Regexp(`UTF-16 \(.E\) byte order mark detected in '(.+)', but`)
)

// deviceCallInHostCode is an error of the device pass alone when the call stands under #ifdef __CUDA_ARCH__. nvcc lets it
// pass, and so does clang with deferErrors, as that pass generates no host code. The first run has checked the
// precompiled header, which differs in nothing else.
const deviceCallInHostCode = "call to __device__ function from __host__ function"

var deferErrors = []string{"-Xarch_device", "-fgpu-defer-diag", "-Xclang", "-fno-validate-pch", "-Qunused-arguments"}

// repairs holds the copies made for one run of clang.
type repairs struct {
	includeDir string   // ours
	folders    []string // the user's include folders
	files      []*repaired
	byPath     map[string]*repaired // nil for a file that cannot be read
	walked     lookup.Set
}

type repaired struct {
	*respell.File
	path     string
	identity os.FileInfo
	original []byte
	given    []byte // to clang's last run
}

// withRepairs calls run, which passes the given flags to clang, until no repair of a file that it refuses is left.
func (b *Build) withRepairs(ctx context.Context, source string, run func(flags []string) error) error {
	includeDir, err := b.includeDir(ctx)
	if err != nil {
		return err
	}
	r := repairs{includeDir: includeDir, byPath: map[string]*repaired{}, walked: lookup.Set{}}
	r.folders = append(includeFolders(b.Preprocessor), foldersIn(includeVariables...)...)
	// Clang itself would count a byte-order mark as columns, and keep a lone CR in a raw string.
	r.open(shell.Operand(source))
	r.update()
	var flags []string
	var previous, beforeEmptying error
	for deferred := false; ; {
		err := r.try(flags, run)
		failure, refused := errors.AsType[*clang.Error](err)
		if !refused {
			return err
		}
		for _, path := range captures(fileInUTF16, failure.Output) {
			// Clang stops at the first such file, and a project may have hundreds.
			r.decodeIncluded(source)
			r.decodeIncluded(path)
		}
		if previous != nil && precompiledChanged().MatchString(failure.Output) {
			return cmp.Or(beforeEmptying, previous)
		}
		output := failure.Output
		previous = err
		failure.Output = respell.Report(output, r.open)
		respell.Mend(output, r.open)
		switch {
		case r.update():
		case !deferred && strings.Contains(output, deviceCallInHostCode):
			deferred = true
		case respell.EmptyTemplates(output, r.open) && r.update():
			beforeEmptying = cmp.Or(beforeEmptying, err)
		default:
			return cmp.Or(beforeEmptying, err)
		}
		if flags = respell.Flags; deferred {
			flags = slices.Concat(flags, deferErrors)
		}
	}
}

// open decodes a file. All the spellings of its path give the same one.
func (r *repairs) open(path string) *respell.File {
	file, known := r.byPath[path]
	if !known {
		file = r.read(path)
		r.byPath[path] = file
	}
	if file == nil {
		return nil
	}
	return file.File
}

func (r *repairs) read(path string) *repaired {
	identity, err := os.Stat(path)
	if err != nil || identity.Size() > MaxSourceBytes || strings.Contains(path, ";") { // -remap-file cannot spell that
		return nil
	}
	if i := slices.IndexFunc(r.files, func(f *repaired) bool { return os.SameFile(f.identity, identity) }); i >= 0 {
		return r.files[i]
	}
	original, errRead := infile.ReadStart(path, MaxSourceBytes)
	text, errDecode := infile.Decode(original)
	if errRead != nil || errDecode != nil {
		return nil
	}
	file := &repaired{respell.NewFile(text, strings.HasPrefix(path, r.includeDir+"/")), path, identity, original, original}
	r.files = append(r.files, file)
	return file
}

// update reports whether clang will now see another text.
func (r *repairs) update() (changed bool) {
	for _, file := range r.files {
		text := file.Text()
		changed, file.given = changed || !bytes.Equal(text, file.given), text
	}
	return changed
}

// decodeIncluded repairs the files in UTF-16 that path may include, directly or not.
func (r *repairs) decodeIncluded(path string) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || r.walked[resolved] {
		return
	}
	r.walked.Add(resolved)
	if inUTF16(path) {
		r.open(path)
	}
	text, _ := infile.ReadText(path, MaxSourceBytes)
	for _, name := range lookup.Includes(text) {
		for _, folder := range append([]string{lookup.Folder(path)}, r.folders...) {
			r.decodeIncluded(lookup.Join(folder, name))
		}
	}
}

func (r *repairs) try(flags []string, run func(flags []string) error) error {
	changed := slices.DeleteFunc(slices.Clone(r.files), func(f *repaired) bool { return bytes.Equal(f.given, f.original) })
	if len(changed) == 0 {
		return run(flags)
	}
	return withScratch(func(dir string) error {
		flags = slices.Clip(flags)
		for i, file := range changed {
			copied := filepath.Join(dir, fmt.Sprint(i))
			if err := os.WriteFile(copied, file.given, 0o666); err != nil {
				return err
			}
			flags = append(flags, "-Xclang", "-remap-file", "-Xclang", file.path+";"+copied)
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

package driver

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/internal/cache"
	"gpu2cpu/internal/clang"
	"gpu2cpu/internal/lazy"
)

// includeVariables add folders to the search for headers.
var includeVariables = []string{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH"}

// compilerVariables change, in some other way, what clang or gcc makes of a source.
var compilerVariables = []string{"CCC_OVERRIDE_OPTIONS", "COMPILER_PATH", "GCC_EXEC_PREFIX", "NIX_CFLAGS_COMPILE"}

// linkerVariables change a link.
var linkerVariables = []string{"LIBRARY_PATH", "LD_LIBRARY_PATH", "LD_RUN_PATH", "LDEMULATION", "GNUTARGET", "NIX_LDFLAGS"}

// settings returns NAME=VALUE for each of the variables that is set.
func settings(names ...[]string) (list []string) {
	for _, name := range slices.Concat(names...) {
		if value, ok := os.LookupEnv(name); ok {
			list = append(list, name+"="+value)
		}
	}
	return list
}

// foldersIn returns the folders of variables such as CPATH, in which an empty part is the working directory.
func foldersIn(variables ...string) (folders []string) {
	for _, name := range variables {
		for _, folder := range filepath.SplitList(os.Getenv(name)) {
			if folder == "" {
				folder = "."
			}
			folders = append(folders, folder)
		}
	}
	return folders
}

func includeFolder(flag string) (dir string, ok bool) {
	for _, prefix := range []string{"-I", "-isystem", "-iquote", "-idirafter"} {
		if dir, ok := strings.CutPrefix(flag, prefix); ok {
			return dir, true
		}
	}
	return "", false
}

func includeFolders(flags []string) (folders []string) {
	for _, flag := range flags {
		if folder, ok := includeFolder(flag); ok {
			folders = append(folders, folder)
		}
	}
	return folders
}

// toolIdentity returns a text that changes with the program that a name stands for. It covers every program of that
// name on PATH, since the first may be a wrapper such as ccache.
func toolIdentity(name string) (identity []any) {
	paths := []string{name}
	for _, folder := range foldersIn("PATH") {
		paths = append(paths, filepath.Join(folder, filepath.Base(name)))
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && strings.Contains(path, "/") {
			identity = append(identity, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	return identity
}

// ask returns what a tool prints about its own installation, which is asked once and then cached.
func (t *Toolchain) ask(ctx context.Context, line ...string) (string, error) {
	const name = "answer"
	key := cache.NewKey("search", line, toolIdentity(line[0]), settings(compilerVariables, []string{"LIBRARY_PATH"}))
	entry, err := t.hold(ctx, key, func(dir string) ([]string, error) {
		stdout, stderr, err := clang.RunToolWithout(ctx, slices.Concat(includeVariables, localeVariables), line[0], nil, line[1:]...)
		if err != nil {
			return nil, err
		}
		answer := slices.Concat(stdout, stderr)
		return installation(string(answer)), os.WriteFile(filepath.Join(dir, name), answer, 0o666)
	})
	if err != nil {
		return "", err
	}
	answer, err := os.ReadFile(entry.Path(name))
	return string(answer), err
}

var localeVariables = []string{"LANG", "LANGUAGE", "LC_ALL", "LC_MESSAGES"}

var (
	selectedGCC   = lazy.Regexp(`(?m)^Selected GCC installation: (.+/)`)
	configuration = lazy.Regexp(`(?m)^Configuration file: (.+)`)
	searchList    = lazy.Regexp(`(?s)search starts here:\n(.*)End of search list`)
	listedFolder  = lazy.Regexp(`(?m)^ (.+)`)
	ignoredFolder = lazy.Regexp(`(?m)^ignoring \w+ directory "(.+)"`)
	libraryList   = lazy.Regexp(`(?m)^libraries: =(.+)`)
	linkerFolder  = lazy.Regexp(`SEARCH_DIR\("=?([^"]+)"\)`)
)

func captures(pattern lazy.Pattern, text string) (list []string) {
	for _, match := range pattern().FindAllStringSubmatch(text, -1) {
		list = append(list, match[1])
	}
	return list
}

// installation returns the inputs that decide clang's answer: it takes the C++ library of the newest gcc it finds.
func installation(answer string) []string {
	return append(captures(selectedGCC, answer), captures(configuration, answer)...)
}

// ownIncludeFolders returns the folders that a compiler searches unasked, and the inputs that decide them.
func (t *Toolchain) ownIncludeFolders(ctx context.Context, compiler []string) (folders, inputs []string, err error) {
	answer, err := t.ask(ctx, slices.Concat(compiler, []string{"-E", "-v", "-x", "c++", os.DevNull})...)
	listed := captures(listedFolder, strings.Join(captures(searchList, answer), ""))
	if len(listed) == 0 {
		return nil, []string{cache.Unknown}, err
	}
	return append(listed, captures(ignoredFolder, answer)...), installation(answer), err
}

// ownLibraryFolders returns the folders in which a compiler and its linker look for libraries unasked.
func (b *Build) ownLibraryFolders(ctx context.Context, compiler []string) ([]string, error) {
	answer, err := b.ask(ctx, append(slices.Clone(compiler), "-print-search-dirs")...)
	folders := filepath.SplitList(strings.Join(captures(libraryList, answer), ""))
	if ld, missing := GNUTool(b.Machine, "ld"); missing == nil {
		script, _ := b.ask(ctx, ld, "--verbose") // only GNU's first linker has such folders, and answers
		folders = append(folders, captures(linkerFolder, script)...)
	}
	return append(folders, foldersIn("LIBRARY_PATH")...), err
}

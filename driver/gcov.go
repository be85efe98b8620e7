package driver

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// With -Xcompiler --coverage, host code is counted in gcov's way. Compilers name its notes and counts after their own
// output, which here is a temporary file.

func usesGcov(flags []string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		return slices.Contains([]string{"--coverage", "-coverage", "-fprofile-arcs", "-ftest-coverage"}, flag)
	})
}

// withGcovFiles returns a build that keeps the notes and counts of a source in stem.gcno and stem.gcda.
func (b *Build) withGcovFiles(stem string) *Build {
	if !usesGcov(b.Host.Flags) {
		return b
	}
	named := *b
	named.gcovStem, _ = filepath.Abs(stem)
	return &named
}

func withoutExtension(path string) string { return strings.TrimSuffix(path, filepath.Ext(path)) }

// gcovFlags returns the flags that name those files to a compiler.
func (b *Build) gcovFlags(compiler string) []string {
	switch {
	case b.gcovStem == "":
		return nil
	case strings.Contains(filepath.Base(compiler), "clang"):
		return []string{"-Xclang", "-coverage-notes-file=" + b.gcovStem + ".gcno", "-Xclang", "-coverage-data-file=" + b.gcovStem + ".gcda"}
	}
	return []string{"-dumpbase", b.gcovStem}
}

// gcovRuntime returns the library that writes the counts of clang's code, or "" if it is not installed.
func (b *Build) gcovRuntime(ctx context.Context) string {
	_, command, _ := b.runTool(ctx, append(b.clangCXX(b.Machine), "-###", "--coverage", "-x", "c", os.DevNull)...)
	for word := range strings.FieldsSeq(string(command)) {
		if path := strings.Trim(word, `"`); strings.Contains(path, "libclang_rt.profile") && exists(path) {
			return path
		}
	}
	return ""
}

package driver

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/files/infile"
	"gpu2cpu/parallel"
)

// Language is the language of a source file, by the name that -x gives it.
type Language string

// The languages. A file with none goes to the linker.
const (
	CUDA Language = "cu"
	CXX  Language = "c++"
	C    Language = "c"
)

// LanguageOf returns the language that a file's extension stands for, or "".
func LanguageOf(path string) Language {
	extension := filepath.Ext(path)
	if extension == ".c" {
		return C
	}
	switch strings.ToLower(extension) {
	case ".cu", ".cuh":
		return CUDA
	case ".c", ".cc", ".cp", ".cpp", ".cxx", ".c++":
		return CXX
	}
	return ""
}

// IsSourceOrHeader reports whether a file's extension is one of CUDA, C++ or C.
func IsSourceOrHeader(path string) bool {
	return LanguageOf(path) != "" || slices.Contains([]string{".h", ".hh", ".hpp", ".hxx"}, strings.ToLower(filepath.Ext(path)))
}

// MaxSourceBytes is the size of the largest source file that is accepted.
const MaxSourceBytes = 64 << 20

// CheckSource refuses, at once and by name, a file on which a compiler would hang or print pages of errors.
func CheckSource(path string) error {
	pos := parallel.Pos{File: path}
	if info, err := os.Stat(path); err == nil && info.Size() > MaxSourceBytes {
		megabytes := (info.Size()-1)>>20 + 1
		return diag.Errorf(pos, "the file has %d MiB, and the limit for a source is %d MiB", megabytes, MaxSourceBytes>>20)
	}
	start, err := infile.ReadStart(path, 4096)
	if err == nil {
		_, err = infile.Decode(start)
	}
	if err != nil {
		return diag.Errorf(pos, "%v", err)
	}
	return nil
}

package driver

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"gpu2cpu/internal/diag"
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

// MaxSourceBytes is the size of the largest source file that is accepted.
const MaxSourceBytes = 64 << 20

// CheckSource refuses, at once and by name, a file on which a compiler would hang or print pages of errors.
func CheckSource(path string) error {
	refuse := func(format string, args ...any) error { return diag.Errorf(parallel.Pos{File: path}, format, args...) }
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return refuse("%v", cause(err))
	case info.IsDir():
		return refuse("this is a folder, not a source file")
	case path == os.DevNull:
		return nil
	case !info.Mode().IsRegular():
		return refuse("this is not a regular file; a source is read more than once")
	case info.Size() > MaxSourceBytes:
		return refuse("the file has %d MB, and the limit for a source is %d MB", info.Size()>>20, MaxSourceBytes>>20)
	}
	file, err := os.Open(path)
	if err != nil {
		return refuse("%v", cause(err))
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 4096))
	switch {
	case err != nil:
		return refuse("%v", cause(err))
	case isUTF16(start):
		return refuse("the file is UTF-16; save it as UTF-8, for example with `iconv -f UTF-16 -t UTF-8`")
	case bytes.IndexByte(start, 0) >= 0:
		return refuse("the file is binary, not source text")
	}
	return nil
}

func isUTF16(start []byte) bool {
	if bytes.HasPrefix(start, []byte{0xff, 0xfe}) || bytes.HasPrefix(start, []byte{0xfe, 0xff}) {
		return true
	}
	// With no byte-order mark, ASCII text shows as a zero in every other byte.
	var zeros [2]int
	for i, c := range start {
		if c == 0 {
			zeros[i%2]++
		}
	}
	return min(zeros[0], zeros[1]) == 0 && max(zeros[0], zeros[1]) > len(start)/3
}

// cause strips the operation and the path from an error of the file system.
func cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

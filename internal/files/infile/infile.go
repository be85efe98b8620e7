// Package infile opens the files that users hand in, and names what is wrong with one that cannot be read as text.
// Its errors hold the cause alone, for the caller to put after the path.
package infile

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Open opens a file for reading. It refuses a pipe or a device, which could hang or give other bytes the second time.
func Open(path string) (*os.File, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, Cause(err)
	case info.IsDir():
		return nil, errors.New("this is a folder, not a file")
	case !info.Mode().IsRegular() && path != os.DevNull:
		return nil, errors.New("this is not a regular file")
	}
	file, err := os.Open(path)
	return file, Cause(err)
}

// ReadStart returns the first limit bytes of a file, or all of a shorter one.
func ReadStart(path string, limit int64) ([]byte, error) {
	file, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, limit))
	return start, Cause(err)
}

// ErrTooLarge is ReadText's error for a file beyond its limit.
var ErrTooLarge = errors.New("the file is too large")

// ReadText returns a file of at most limit bytes as Decode gives it.
func ReadText(path string, limit int64) ([]byte, error) {
	raw, err := ReadStart(path, limit+1)
	switch {
	case err != nil:
		return nil, err
	case int64(len(raw)) > limit:
		return nil, ErrTooLarge
	}
	return Decode(raw)
}

// Decode returns text as editors save it in the form that parsers expect: UTF-8 with no byte-order mark, and lines that
// end in \n. Bytes that are not UTF-8 stay, since comments may hold any.
func Decode(raw []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	if err != nil {
		return nil, err
	}
	if bytes.IndexByte(text[:min(len(text), 4096)], 0) >= 0 {
		return nil, errors.New("the file is binary, or UTF-16 with no byte-order mark; save it as UTF-8")
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

// Cause strips the operation and the path from an error of the file system.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	return err
}

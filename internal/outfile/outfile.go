// Package outfile writes output files whole or not at all.
package outfile

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// Write replaces the file at path with data.
func Write(path string, data []byte) error { return replace(path, bytes.NewReader(data), 0o666) }

// WriteExecutable is Write for a program.
func WriteExecutable(path string, data []byte) error {
	return replace(path, bytes.NewReader(data), 0o777)
}

// Copy replaces the file at path with a copy of another, which is executable if that is.
func Copy(path, from string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	info, err := in.Stat()
	if err != nil {
		return err
	}
	if info.Mode()&0o100 != 0 {
		return replace(path, in, 0o777)
	}
	return replace(path, in, 0o666)
}

// Update is Write, but leaves alone a file that already holds data, so that make sees no change.
func Update(path string, data []byte) error {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() == int64(len(data)) {
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, data) {
			return nil
		}
	}
	return Write(path, data)
}

func replace(path string, content io.Reader, mode fs.FileMode) error {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		// A device or a pipe, such as /dev/null, has to stay what it is.
		return describe(path, fill(path, os.O_WRONLY, mode, content))
	}
	destination := path
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		destination = resolved
	}
	dir, _ := filepath.Split(destination)
	temporary := dir + ".gpu2cpu-" + rand.Text()
	err := fill(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, content)
	if err == nil {
		err = os.Rename(temporary, destination)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return describe(path, err)
}

func fill(path string, flags int, mode fs.FileMode, content io.Reader) error {
	out, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, content)
	if closeErr := out.Close(); err == nil {
		err = closeErr
	}
	return err
}

// describe names the user's file in place of the temporary one.
func describe(path string, err error) error {
	if err == nil {
		return nil
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return fmt.Errorf("cannot write %s: %w", path, err)
}

// Replaces reports whether writing path would destroy one of the inputs.
func Replaces(path string, inputs []string) bool {
	existing, err := os.Stat(path)
	return err == nil && slices.ContainsFunc(inputs, func(input string) bool {
		info, err := os.Stat(input)
		return err == nil && os.SameFile(info, existing)
	})
}

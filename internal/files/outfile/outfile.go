// Package outfile writes output files whole or not at all, and keeps them from replacing what they must not: see Plan.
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

	"golang.org/x/sys/unix"
)

// Write replaces the file at path with data.
func Write(path string, data []byte) error { return replace(path, bytes.NewReader(data), 0o666) }

// WriteExecutable is Write for a program.
func WriteExecutable(path string, data []byte) error {
	return replace(path, bytes.NewReader(data), 0o777)
}

// WriteFrom is Write for contents that are too large to hold.
func WriteFrom(path string, produce func(io.Writer) error) error {
	in, out := io.Pipe()
	produced := make(chan struct{})
	go func() {
		defer close(produced)
		out.CloseWithError(produce(out))
	}()
	err := replace(path, in, 0o666)
	_ = in.Close() // it never fails
	<-produced
	return err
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

// Remove deletes the file that Write would replace, if there is one. Links to it, devices and pipes stay.
func Remove(path string) error {
	if l := (resolver{}).locate(path); l.info != nil && !l.stream() {
		return describe(path, os.Remove(l.resolved))
	}
	return nil
}

func replace(path string, content io.Reader, mode fs.FileMode) error {
	l := resolver{}.locate(path)
	if descriptor, ok := l.descriptor(); ok {
		// Opened anew, a file that the shell has redirected to would be written from its start.
		return describe(path, fillDescriptor(descriptor, content))
	}
	if l.stream() {
		// A device or a pipe, such as /dev/null, has to stay what it is.
		return describe(path, fillFile(path, os.O_WRONLY, mode, content))
	}
	temporary := filepath.Join(filepath.Dir(l.resolved), ".gpu2cpu-"+rand.Text())
	err := fillFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode, content)
	if err == nil {
		err = os.Rename(temporary, l.resolved)
	}
	if err != nil {
		_ = os.Remove(temporary)
	}
	return describe(path, err)
}

func fillDescriptor(descriptor int, content io.Reader) error {
	own, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return err
	}
	return fill(os.NewFile(uintptr(own), "output"), content)
}

func fillFile(path string, flags int, mode fs.FileMode, content io.Reader) error {
	out, err := os.OpenFile(path, flags, mode)
	if err != nil {
		return err
	}
	return fill(out, content)
}

func fill(out *os.File, content io.Reader) error {
	_, err := io.Copy(out, content)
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

package cache

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// The locks are flock's, which the kernel drops when their process dies.

const (
	lockSuffix = ".lock"
	workPrefix = "work-"
)

// lockFile waits until it alone holds the lock at path. Unlocking removes the file.
func lockFile(ctx context.Context, path string) (unlock func(), err error) {
	for {
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		if tryLock(file, syscall.LOCK_EX) && stillAt(file, path) {
			return func() {
				_ = os.Remove(path)
				_ = file.Close()
			}, nil
		}
		_ = file.Close()
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

var errInUse = errors.New("the cache entry is in use")

// holdFolder locks an entry: shared by those who use it, exclusively by one who removes it.
func holdFolder(path string, how int) (*os.File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if !tryLock(file, how) {
		_ = file.Close()
		return nil, errInUse
	}
	return file, nil
}

// tryLock succeeds on a file system that has no locks, where the worst outcome is work done twice.
func tryLock(file *os.File, how int) bool {
	return !errors.Is(syscall.Flock(int(file.Fd()), how|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func stillAt(file *os.File, path string) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	current, err := os.Stat(path)
	return err == nil && os.SameFile(opened, current)
}

func exchange(a, b string) error {
	return unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE)
}

package cache

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// added trims the cache about once for each sixteenth of the limit that is written. Chance does the counting, so that
// processes need share no counter.
func (c *Cache) added(size int64) {
	if rand.Int64N(c.limit/16+1) < size {
		_ = c.trim(c.limit) // what cannot be removed now is tried again next time
	}
}

// Clean removes every entry that no build is using.
func (c *Cache) Clean() error { return c.trim(-1) }

// Size returns the number of bytes in the cache.
func (c *Cache) Size() int64 { return sizeOf(c.dir) }

// trim removes what dead builds left behind, and then the entries used longest ago, until limit bytes remain.
func (c *Cache) trim(limit int64) error {
	listing, err := os.ReadDir(c.dir)
	if err != nil {
		return err
	}
	var files []fs.FileInfo
	for _, file := range listing {
		if info, err := file.Info(); err == nil && ownName.MatchString(file.Name()) {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })

	var total int64
	var failures []error
	for _, file := range files {
		path := filepath.Join(c.dir, file.Name())
		evict := false
		if strings.HasPrefix(file.Name(), workPrefix) || strings.HasSuffix(file.Name(), lockSuffix) {
			// A live build locks these just after it creates them.
			evict = limit < 0 || time.Since(file.ModTime()) > time.Minute
		} else {
			total += sizeOf(path)
			evict = total > limit
		}
		if evict {
			failures = append(failures, removeUnlessHeld(path))
		}
	}
	return errors.Join(failures...)
}

func removeUnlessHeld(path string) error {
	hold, err := holdFolder(path, syscall.LOCK_EX)
	if errors.Is(err, errInUse) || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer hold.Close()
	return os.RemoveAll(path)
}

func sizeOf(dir string) (size int64) {
	_ = filepath.WalkDir(dir, func(_ string, file fs.DirEntry, err error) error {
		if err == nil && !file.IsDir() {
			if info, err := file.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil // another process may be removing files
	})
	return size
}

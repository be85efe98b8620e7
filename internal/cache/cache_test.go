package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T, limit int64) *Cache {
	c, err := Open(t.TempDir(), limit)
	must(t, err)
	return c
}

func filling(size int, inputs ...string) Builder {
	return func(dir string) ([]string, error) {
		return inputs, os.WriteFile(filepath.Join(dir, "file"), make([]byte, size), 0o666)
	}
}

func get(t *testing.T, c *Cache, key Key, build Builder) *Entry {
	t.Helper()
	entry, err := c.Get(t.Context(), key, build)
	must(t, err)
	entry.Release()
	return entry
}

func TestWhatMakesAnEntryStale(t *testing.T) {
	write := func(path, text string) error { return os.WriteFile(path, []byte(text), 0o666) }
	for name, test := range map[string]struct {
		change func(input string, entry *Entry) error
		hit    bool
	}{
		"nothing":         {func(string, *Entry) error { return nil }, true},
		"same content":    {func(input string, _ *Entry) error { return write(input, "one") }, true},
		"new content":     {func(input string, _ *Entry) error { return write(input, "three") }, false},
		"input gone":      {func(input string, _ *Entry) error { return os.Remove(input) }, false},
		"input appears":   {func(input string, _ *Entry) error { return write(input+".absent", "") }, false},
		"file damaged":    {func(_ string, e *Entry) error { return write(e.Path("file"), "1234") }, false},
		"file gone":       {func(_ string, e *Entry) error { return os.Remove(e.Path("file")) }, false},
		"manifest broken": {func(_ string, e *Entry) error { return os.Truncate(e.Path(manifestName), 9) }, false},
	} {
		t.Run(name, func(t *testing.T) {
			c, input := open(t, DefaultLimit), filepath.Join(t.TempDir(), "input")
			must(t, write(input, "one"))
			build := filling(4, input, input+".absent")
			must(t, test.change(input, get(t, c, "key", build)))
			if entry := get(t, c, "key", build); entry.Hit != test.hit {
				t.Errorf("hit is %v", entry.Hit)
			}
			if !get(t, c, "key", build).Hit {
				t.Error("the entry did not heal")
			}
		})
	}
}

func TestInputThatChangesDuringTheBuild(t *testing.T) {
	c, input := open(t, DefaultLimit), filepath.Join(t.TempDir(), "input")
	get(t, c, "key", func(string) ([]string, error) {
		time.Sleep(30 * time.Millisecond) // the clock of files is coarse
		return []string{input}, os.WriteFile(input, []byte("late"), 0o666)
	})
	if get(t, c, "key", filling(1)).Hit {
		t.Error("an entry that may hold the old content was used")
	}
}

func TestFailedBuildLeavesNothing(t *testing.T) {
	c, failure := open(t, DefaultLimit), errors.New("no space left")
	_, err := c.Get(t.Context(), "key", func(dir string) ([]string, error) {
		_, _ = filling(10)(dir)
		return nil, failure
	})
	if left, _ := os.ReadDir(c.dir); !errors.Is(err, failure) || len(left) > 0 {
		t.Errorf("got %v, and %v is left", err, left)
	}
}

func TestOneOfManyBuilds(t *testing.T) {
	root := t.TempDir()
	var builds atomic.Int32
	var group sync.WaitGroup
	for range 8 {
		c, err := Open(root, DefaultLimit)
		must(t, err)
		group.Go(func() {
			_, err := c.Get(t.Context(), "key", func(dir string) ([]string, error) {
				builds.Add(1)
				time.Sleep(20 * time.Millisecond)
				return filling(1)(dir)
			})
			if err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if builds.Load() != 1 {
		t.Errorf("built %d times", builds.Load())
	}
}

func TestWaitingEndsWithTheContext(t *testing.T) {
	c := open(t, DefaultLimit)
	get(t, c, "key", func(string) ([]string, error) {
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		if _, err := c.Get(ctx, "key", filling(1)); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		return nil, nil
	})
}

func TestSizeIsBounded(t *testing.T) {
	const limit, size = 100_000, 10_000
	c := open(t, limit)
	held, err := c.Get(t.Context(), NewKey("held"), filling(size))
	must(t, err)
	defer held.Release()
	for i := range 50 {
		get(t, c, NewKey("filler", i), filling(size))
		if hit := get(t, c, NewKey("popular"), filling(size)).Hit; !hit && i > 0 {
			t.Fatal("an entry in constant use was evicted")
		}
	}
	if c.Size() > limit+2*size {
		t.Errorf("the cache has %d bytes", c.Size())
	}
	must(t, c.Clean())
	if left, _ := os.ReadDir(c.dir); len(left) != 1 || left[0].Name() != string(NewKey("held")) {
		t.Errorf("cleaning left %v", left)
	}
}

func TestOnlyAPrivateFolderIsUsed(t *testing.T) {
	root := t.TempDir()
	must(t, os.Symlink(t.TempDir(), filepath.Join(root, "entries")))
	if _, err := Open(root, DefaultLimit); err == nil {
		t.Error("a link was accepted")
	}
	c := open(t, DefaultLimit)
	must(t, os.Chmod(c.dir, 0o777))
	_, err := Open(filepath.Dir(c.dir), DefaultLimit)
	must(t, err)
	if info, _ := os.Stat(c.dir); info.Mode().Perm() != 0o700 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestAbsentInputs(t *testing.T) {
	create := func(path string) error {
		return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, nil, 0o666))
	}
	for name, test := range map[string]struct {
		input, created string
		hit            bool
	}{
		"a neighbour":          {"real/x.h", "real/y.h", true},
		"a folder with others": {"a/b/x.h", "a/b/y.h", true},
		"in a new folder":      {"a/b/x.h", "a/b/x.h", false},
		"behind a dead link":   {"dead", "real/target", false},
		"below a dead link":    {"dead/x.h", "real/target/x.h", false},
		"above a link":         {"deep/../x.h", "real/x.h", false},
		"in a listed folder":   {"real/", "real/y.h", false},
		"today":                {Today, "y.h", true},
		"unknown":              {Unknown, "y.h", false},
	} {
		t.Run(name, func(t *testing.T) {
			c := open(t, DefaultLimit)
			t.Chdir(t.TempDir())
			must(t, errors.Join(os.MkdirAll("real/sub", 0o777), os.Symlink("real/target", "dead"), os.Symlink("real/sub", "deep")))
			get(t, c, "key", func(dir string) ([]string, error) {
				time.Sleep(20 * time.Millisecond) // the clock of files is coarse
				return filling(1, test.input)(dir)
			})
			must(t, create(test.created))
			if hit := get(t, c, "key", filling(1)).Hit; hit != test.hit {
				t.Errorf("hit is %v", hit)
			}
		})
	}
}

func TestOtherFilesStay(t *testing.T) {
	c := open(t, DefaultLimit)
	mine := filepath.Join(c.dir, "work-notes")
	must(t, errors.Join(os.WriteFile(mine, []byte("mine"), 0o666), c.Clean(), os.Chmod(c.dir, 0o755)))
	if _, err := os.Stat(mine); err != nil {
		t.Error(err)
	}
	if _, err := Open(filepath.Dir(c.dir), DefaultLimit); err == nil {
		t.Error("a user's folder was taken over")
	}
}

package driver

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gpu2cpu/internal/target"
)

var (
	cacheSeed  = flag.Uint64("cache.seed", 1, "the seed of TestCachedEqualsFresh")
	cacheSteps = flag.Int("cache.steps", 40, "the number of changes in each part of TestCachedEqualsFresh")
)

// world is a project whose files, folders and variables change at random. The folder "last" always has every file.
type world struct {
	*testing.T
	*rand.Rand
	variables []string
	folders   []string // that may be searched
	names     []string // that may be looked for
	beside    []string // paths that are tried because of where an includer is
	create    func(path string)
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(path, text string) {
	w.check(cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666)))
}

func (w *world) pick(list []string) string { return list[w.IntN(len(list))] }

// change makes one change, and describes it.
func (w *world) change() string {
	folder, other := w.pick(w.folders), w.pick(w.folders)
	path := filepath.Join(folder, w.pick(w.names))
	if len(w.beside) > 0 && w.IntN(3) == 0 {
		path = w.pick(w.beside)
	}
	switch n := w.IntN(20); {
	case n < 9:
		w.create(path)
		return "write " + path
	case n < 10:
		path = filepath.Join("last", w.pick(w.names))
		w.create(path)
		return "write " + path
	case n < 13:
		_ = os.Remove(path)
		return "remove " + path
	case n < 15:
		w.check(os.RemoveAll(folder))
		return "remove " + folder
	case n < 17:
		_ = os.Rename(folder, other)
		return "move " + folder + " to " + other
	case n < 18:
		w.check(cmp.Or(os.RemoveAll(folder), os.MkdirAll("spare", 0o777), os.Symlink("spare", folder)))
		return "link " + folder
	case n < 19 && len(w.variables) > 0:
		name := w.pick(w.variables)
		w.Setenv(name, folder+":"+other+":last")
		return name + "=" + os.Getenv(name)
	}
	return "nothing"
}

// compare changes the world step by step. Each build stands for a process, so it has its own toolchain.
func (w *world) compare(options Options, cached func(*Build) (result string, hit bool), fresh func(*Build) string) {
	options.Machine = target.Host()
	results, hits := map[string]bool{}, 0
	for step := range *cacheSteps {
		w.Log(w.change())
		tools, err := Open(w.Output())
		w.check(err)
		b := &Build{Toolchain: tools, Options: options}
		got, hit := cached(b)
		if _, again := cached(b); !again {
			w.Fatalf("step %d: an unchanged tree was built again", step)
		}
		if hit { // a miss is a fresh build
			hits++
			if want := fresh(b); got != want {
				w.Fatalf("step %d: the cache gives %q, and a fresh build %q", step, got, want)
			}
		}
		results[got] = true
		tools.Close()
	}
	if hits < *cacheSteps/10 || len(results) < 4 {
		w.Errorf("%d hits and %d different results prove little", hits, len(results))
	}
}

func newWorld(t *testing.T) *world {
	t.Chdir(t.TempDir())
	return &world{T: t, Rand: rand.New(rand.NewPCG(*cacheSeed, 0))}
}

// headerWorld has a source whose macro SUM depends on every way of looking for a header.
func headerWorld(t *testing.T, source, rest string) *world {
	w := newWorld(t)
	w.names = []string{"quoted.h", "angled.h", "sub/nested.h", "next.h", "computed.h", "probed.h", "wrapped.h"}
	w.create = func(path string) {
		macro := strings.ToUpper(strings.TrimSuffix(filepath.Base(path), ".h"))
		next := ""
		if macro == "NEXT" && path != "last/next.h" {
			macro, next = "LATER", "#include_next <next.h>\n"
		}
		w.write(path, fmt.Sprintf("#undef %s\n#define %[1]s %d\n%s", macro, w.IntN(1e6), next))
	}
	for _, name := range w.names[:5] {
		w.create(filepath.Join("last", name))
	}
	w.write("literal/outer.h", "#include \"quoted.h\"\n#include \"sub/nested.h\"\n")
	w.write("macro/outer.h", "#include NAME\n")
	w.write(source, `#define LATER 0
#define NAME "computed.h"
#define HAS(name) __has_include(name)
#include "literal/outer.h"
#include "macro/outer.h"
#include <angled.h>
#include <next.h>
#if __has_include("probed.h")
#include "probed.h"
#else
#define PROBED 0
#endif
#if HAS(<wrapped.h>)
#define WRAPPED 1
#else
#define WRAPPED 0
#endif
#define SUM (QUOTED + ANGLED + NESTED + NEXT + LATER + COMPUTED + PROBED + WRAPPED)
`+rest)
	w.folders = []string{"one", "two", "three"}
	w.beside = []string{"literal/quoted.h", "literal/sub/nested.h", "macro/computed.h", "probed.h"}
	return w
}

func (w *world) comparePrograms(options Options, inputs ...string) {
	output := func(path string) string {
		text, err := exec.Command(path).Output()
		w.check(err)
		return string(text)
	}
	w.compare(options, func(b *Build) (string, bool) {
		program, err := b.Program(w.Context(), inputs...)
		w.check(err)
		defer program.Release()
		return output(program.Path), program.entry.Hit
	}, func(b *Build) string {
		path := filepath.Join(w.TempDir(), "fresh")
		w.check(b.Link(w.Context(), Link{Output: path, Inputs: inputs}))
		return output(path)
	})
}

func TestCachedEqualsFresh(t *testing.T) {
	flags := []string{"-Ione", "-isystemtwo", "-idirafterlast"}
	const printSum = "int printf(const char*, ...);\nint main(void) { printf(\"%d\", SUM); }\n"

	t.Run("gcc's headers", func(t *testing.T) {
		w := headerWorld(t, "main.c", printSum)
		w.variables = []string{"CPATH", "C_INCLUDE_PATH"}
		w.Setenv("C_INCLUDE_PATH", "three")
		w.comparePrograms(Options{Preprocessor: flags}, "main.c")
	})

	t.Run("clang's headers", func(t *testing.T) {
		w := headerWorld(t, "k.cu", "__global__ void k(int* p) { *p = SUM; }\n")
		w.Setenv("CPLUS_INCLUDE_PATH", "three") // once only, since each value needs a precompiled header
		fresh := func(b *Build) string {
			imported, err := b.Import(t.Context(), "k.cu")
			w.check(err)
			return imported.Module.String()
		}
		w.compare(Options{Preprocessor: flags}, func(b *Build) (string, bool) {
			entry, err := b.Cached(t.Context(), b.Key("test"), func(b *Build, dir string) ([]string, error) {
				return nil, os.WriteFile(filepath.Join(dir, "module"), []byte(fresh(b)), 0o666)
			})
			w.check(err)
			defer entry.Release()
			text, err := os.ReadFile(entry.Path("module"))
			w.check(err)
			return string(text), entry.Hit
		}, fresh)
	})

	t.Run("libraries", func(t *testing.T) {
		w := newWorld(t)
		shell := func(script string) {
			if text, err := exec.Command("sh", "-ec", script).CombinedOutput(); err != nil {
				t.Fatalf("%s: %v\n%s", script, err, text)
			}
		}
		// libx.so is a linker script that names another library, so a program shows which of the three it got.
		w.names, w.variables = []string{"libx.a", "libx.so", "liby.a"}, []string{"LIBRARY_PATH"}
		w.folders = []string{"one", "two", "three", "four"}
		w.create = func(path string) {
			if w.write(path, "INPUT(-ly)\n"); filepath.Ext(path) == ".a" {
				shell(fmt.Sprintf(`echo '.data; .globl value; value: .long %d; .section .note.GNU-stack' | as -o v.o; rm %s; ar rcs %[2]s v.o`,
					w.IntN(1e6), path))
			}
		}
		w.create("last/libx.a")
		w.create("last/liby.a")
		w.write("main.c", "extern int value;\n#define SUM value\n"+printSum)
		shell("gcc -c main.c")
		w.Setenv("LIBRARY_PATH", "three:four:last")
		w.comparePrograms(Options{}, "main.o", "-Lone", "-Ltwo", "-lx")
	})
}

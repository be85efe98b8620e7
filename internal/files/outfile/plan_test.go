package outfile

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
)

var anything = Matching("anything", "")

func setUp(t *testing.T) {
	t.Chdir(t.TempDir())
	err := errors.Join(
		os.MkdirAll("a/b", 0o777),
		os.WriteFile("a/source", []byte("int x;"), 0o666),
		os.WriteFile("object", []byte("\x7fELF"), 0o666),
		os.WriteFile("empty", nil, 0o666),
		os.Link("a/source", "hard"),
		os.Symlink("a/source", "soft"),
		os.Symlink("a/b", "deep"),
		os.Symlink("a/new", "dangling"),
		os.Symlink("loop", "loop"),
		syscall.Mkfifo("pipe", 0o666),
	)
	if err != nil {
		t.Fatal(err)
	}
}

func wantBothUses(t *testing.T, err error, paths ...string) {
	t.Helper()
	if text := fmt.Sprint(err); !strings.Contains(text, "the first") || !strings.Contains(text, "the second") {
		t.Errorf("%v: got %v, want a refusal that names both uses", paths, err)
	}
}

func TestOutputIsNoInput(t *testing.T) {
	setUp(t)
	here, _ := os.Getwd()
	for _, output := range []string{"a/source", "./a//source", here + "/a/source", "hard", "soft", "deep/../source"} {
		var early, late Plan
		wantBothUses(t, cmp.Or(early.Reads("a/source", "the first"), early.Writes(output, "the second", anything)), output)
		wantBothUses(t, cmp.Or(late.Writes(output, "the first", anything), late.Reads("a/source", "the second")), output)
	}
}

func TestOutputsDiffer(t *testing.T) {
	setUp(t)
	for _, pair := range [][2]string{{"new", "./new"}, {"a/new", "dangling"}, {"a/b/c/d", "deep/c/d"}, {"soft", "a/source"}} {
		var p Plan
		wantBothUses(t, cmp.Or(p.Writes(pair[0], "the first", anything), p.Writes(pair[1], "the second", anything)), pair[:]...)
	}
	var p Plan
	for _, path := range []string{"new", "deep/../new", "loop", "pipe", "pipe", os.DevNull, os.DevNull, "/dev/stdout", "/dev/stdout"} {
		if err := p.Writes(path, "an output", Code); err != nil {
			t.Error(err)
		}
	}
}

func TestOutputKeepsItsKind(t *testing.T) {
	setUp(t)
	for path, allowed := range map[string]bool{"object": true, "empty": true, "new": true, "a/source": false, "soft": false, "a": false} {
		if err := new(Plan).Writes(path, "the object", Code); (err == nil) != allowed {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestLinksStay(t *testing.T) {
	setUp(t)
	if err := cmp.Or(Remove("soft"), Remove("soft"), Remove("pipe"), Write("soft", []byte("new"))); err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile("a/source"); string(text) != "new" {
		t.Errorf("the link's target holds %q", text)
	}
	if _, err := os.Stat("pipe"); err != nil {
		t.Error(err)
	}
}

func TestDescriptorIsWrittenInPlace(t *testing.T) {
	setUp(t)
	log, err := os.Create("log")
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	fmt.Fprint(log, "before ")
	if err := Write(fmt.Sprint("/dev/fd/", log.Fd()), []byte("ours")); err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(log, " after")
	if text, _ := os.ReadFile("log"); string(text) != "before ours after" {
		t.Errorf("the log holds %q", text)
	}
}

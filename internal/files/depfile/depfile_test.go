package depfile

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestMakeAndParseReadWhatFormatWrites(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := []string{"plain.cu", "a b.h", "$x#1.h", "é:2.h", "100%.h"}
	rule := Format("out", paths, true)
	if got := Parse(string(Format("out", paths, false))); !slices.Equal(got, paths) {
		t.Errorf("Parse gave %q", got)
	}

	// Only the source exists: the empty rules have to cover each header by its exact name.
	if err := os.WriteFile(paths[0], nil, 0o666); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("make", "-s", "-f", "-", "out")
	cmd.Stdin = strings.NewReader(string(rule) + "out:\n\t$(info $^)\n")
	if got, err := cmd.CombinedOutput(); err != nil || string(got) != strings.Join(paths, " ")+"\n" {
		t.Errorf("make gave %v, %s for\n%s", err, got, rule)
	}
}

func TestKind(t *testing.T) {
	for text, want := range map[string]bool{
		string(Format("a\\ b.o", []string{"no extension", "x=1/c.h"}, true)): true,
		"a.o: a.cu b.h \\\n c.h\nb.h:\n":                                     true,
		"a.o : src/a.cu \\\n    b.h":                                         true,
		"# dummy\n":                                                          true,
		"a: a.cu\n\tnvcc a.cu -o a\n":                                        false,
		"a.o: a.cu\nCC = gcc\n":                                              false,
		"// see: a.cu\nint x;\n":                                             false,
		"name: test\n":                                                       false,
	} {
		if Kind.Starts([]byte(text)) != want {
			t.Errorf("%q: want %v", text, want)
		}
	}
}

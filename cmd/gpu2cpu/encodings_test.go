package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var encodedFiles = map[string]string{
	"k.cu": `__global__ void first(int* p) { p[threadIdx.x * 9] = 1; } // café
#include "a.h"
#warning on line 3
int main() {
  int* p;
  cudaMalloc(&p, 8);
  printf(R"(%d
é)", plain());
  first << <1, 2 >> > (p);
  launch(p);
}
`,
	"a.h":       "#define NAME \"b.h\"\n#include NAME\ninline void launch(int* p) {\n  second << <1, 1 >> > (p);\n}\n",
	"b.h":       "#include \"c.h\"\n__global__ void second(int* p) {\n  p[SIZE] = 2;\n}\nint plain();\n",
	"c.h":       "// a comment\n#define SIZE \\\n  5\n",
	"plain.cpp": "#include \"c.h\"\nint plain() { return SIZE + __LINE__; }\n",
	"flags":     "# a comment\n-DUNUSED\n-MM\n",
}

// TestEncodings holds every command to the same words and lines, however an editor has saved the files.
func TestEncodings(t *testing.T) {
	t.Parallel()
	transcript := func(t *testing.T, encode func(string) string) string {
		dir := t.TempDir()
		for name, text := range encodedFiles {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(encode(text)), 0o666); err != nil {
				t.Fatal(err)
			}
		}
		var all strings.Builder
		for _, line := range []string{"run --sanitize k.cu plain.cpp", "explain k.cu", "opt k.cu", "cc @flags k.cu"} {
			command := exec.Command("gpu2cpu", strings.Fields(line)...)
			command.Dir = dir
			output, err := command.CombinedOutput()
			fmt.Fprintf(&all, "$ %s\n%s%v\n", line, output, err)
		}
		return all.String()
	}
	clean := transcript(t, func(text string) string { return text })
	for _, want := range []string{"k.cu:3:2: warning", "7\né", "k.cu:1:", "b.h:3:", "p[SIZE] = 2;", "kernel @", "  c.h\n<nil>"} {
		if !strings.Contains(clean, want) {
			t.Fatalf("%q is missing from:\n%s", want, clean)
		}
	}
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	for name, encode := range map[string]func(string) string{
		"mark and CRLF":      func(text string) string { return "\ufeff" + crlf(text) },
		"CR":                 strings.NewReplacer("\n", "\r").Replace,
		"UTF-16 LE and CRLF": func(text string) string { return utf16(unicode.LittleEndian, crlf(text)) },
		"UTF-16 BE":          func(text string) string { return utf16(unicode.BigEndian, text) },
	} {
		t.Run(name, func(t *testing.T) {
			if got := transcript(t, encode); got != clean {
				t.Errorf("got\n%s\nwant\n%s", got, clean)
			}
		})
	}
}

package llvm

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func parse(text []byte) (m *Module, err error) {
	defer recoverSyntaxError(&err)
	return Parse(text), nil
}

func TestLayout(t *testing.T) {
	for _, c := range []struct {
		text        string
		size, align int64
		offsets     []int64
	}{
		{"i24", 4, 4, nil},
		{"i128", 16, 16, nil},
		{"<3 x float>", 16, 16, nil},
		{"[3 x { i32, i8 }]", 24, 4, nil},
		{"{ i8, ptr addrspace(3), half }", 24, 8, []int64{0, 8, 16}},
		{"<{ i8, double }>", 9, 1, []int64{0, 1}},
		{"%outer", 12, 4, []int64{0, 4}},
	} {
		m, err := parse([]byte("%outer = type { i1, %\"in ner\" }\n%\"in ner\" = type { i16, float }\n@g = external global " + c.text))
		if err != nil {
			t.Fatal(err)
		}
		if got := m.Globals[0].Type; got.Size != c.size || got.Align != c.align || !slices.Equal(got.Offsets, c.offsets) {
			t.Errorf("%s: got size %d, alignment %d and offsets %v", c.text, got.Size, got.Align, got.Offsets)
		}
	}
}

func TestNumbers(t *testing.T) {
	for text, want := range map[string]string{
		"i8 -1": "ff", "i1 true": "1", "i128 -2": "fffffffffffffffffffffffffffffffe",
		"float 1.500000e+00": "3fc00000", "float 0x3FB99999A0000000": "3dcccccd", "float 0xFFF0000020000000": "ff800001",
		"double -0.000000e+00": "8000000000000000", "half 0xH3C00": "3c00", "bfloat 0xR3F80": "3f80",
	} {
		m, err := parse([]byte("@g = global " + text))
		if err != nil {
			t.Fatal(err)
		}
		if got := m.Globals[0].Init.Bits.Text(16); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for text, want := range map[string]string{
		"\n@g = global i32 x":                               `line 2 of the LLVM text: want a value, have "x"`,
		"%t = type { %t }\n@g = external global %t":         "contains itself",
		`@g = global [1 x i8] c"`:                           "a string does not end",
		"@g = global [2 x i8] [i8 1]":                       "1 elements do not make",
		"@g = external global [99999999999999999 x i64]":    "too large",
		"@g = global " + strings.Repeat("{", 2*maxNesting):  "nested more than",
		"define void @f() {\n  ret void":                    "does not end",
		"define void @f() {\na:\nb:\n}":                     "a block is empty",
		"define void @f() {\n  extractvalue {} undef, 0\n}": "no member 0",
	} {
		if _, err := parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.60q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	paths, _ := filepath.Glob("../../testdata/import/*.txtar")
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil {
			f.Fatal(err)
		}
		for pair := range slices.Chunk(archive.Files, 2) {
			f.Add(pair[0].Data)
		}
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		m, err := parse(text)
		if err != nil {
			if syntax := new(*SyntaxError); !errors.As(err, syntax) {
				t.Fatalf("not a syntax error: %v", err)
			}
			return
		}
		for _, function := range m.Funcs {
			m.Location(function.Debug)
			for _, block := range function.Blocks {
				m.Location(block.Terminator().Debug)
			}
		}
	})
}

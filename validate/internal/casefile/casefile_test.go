package casefile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"gpu2cpu/internal/diag"
)

const good = `version = 1
define = ["N=4"]
# a comment
[[case]]
kernel = "k"
grid = 4
block = [8, 2]
timeout = 0.5

[case.args]
n = 10
s = { fields = [{ u8 = 1 }, { i32 = -1 }] }
x = { file = "x.npy", expect = "out.npy", rtol = 1e-6 }
y = { type = "f32", count = 10, fill = "random", max = 2.5 }
z = { alias = "y" }

[[case]]
kernel = "k"
grid = [1]
block = [1]
args.v = { type = "i16", values = [1, 2], expect = [3, 4] }

[[program]]
args = ["-v"]
`

func read(t *testing.T, path, text string) (*File, error) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.Mkdir("dir", 0o777), os.WriteFile(path, []byte(text), 0o666)); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\ufeff" + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestFilesAsPeopleHaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"clean":             good,
		"CRLF":              strings.ReplaceAll(good, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(good, "\n", "\r"),
		"byte-order mark":   "\ufeff" + good,
		"UTF-16":            inUTF16(strings.ReplaceAll(good, "\n", "\r\n"), binary.LittleEndian),
		"big-endian UTF-16": inUTF16(good, binary.BigEndian),
		"Latin-1 comment":   strings.Replace(good, "a comment", "caf\xe9", 1),
		"no final newline":  strings.TrimSpace(good),
	} {
		f, err := read(t, "dir/k.toml", text)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		first := f.Cases[0]
		x, _ := first.Launches[0].Arg("x")
		s, _ := first.Launches[0].Arg("s")
		if f.Source != "dir/k.cu" || first.Launches[0].Block != [3]int{8, 2, 1} || first.Timeout != time.Second/2 ||
			f.Cases[1].Name != "k#2" || f.Cases[2].Name != "main" || x.Pos.String() != "dir/k.toml:13:1" ||
			x.Buffer.Expect.Path != "dir/out.npy" || fmt.Sprint(s.Typed) != "[1 -1]" {
			t.Errorf("%s: got %+v, %+v, %+v", name, f, first, x)
		}
	}
}

var hundred = "[" + strings.Repeat("1, ", 100) + "]"

func TestErrorsNameLineAndCause(t *testing.T) {
	for _, c := range []struct{ from, to, want string }{
		{"version = 1", "version = 3\nnews = 1", "1:1: error: this is version 3 of the format; the newest that this gpu2cpu reads is 2"},
		{"grid = 4", "gird = 4", `6:1: error: unknown key "gird"; did you mean "grid"?`},
		{"grid = [1]\n", "", "17:3: error: case has no grid"},
		{"grid = 4", `grid = "four"`, `6:1: error: grid: nothing is named "four"`},
		{"grid = 4", `grid = "n / 4.0"`, `6:1: error: grid must be an integer, not the float 2.5`},
		{"grid = 4", `grid = "n // 2"`, `6:1: error: grid: cannot work out "n // 2"`},
		{"grid = 4", `grid = "2 ** n"`, `6:1: error: grid: cannot work out`},
		{"grid = 4", `grid = "2 ^ n"`, `6:1: error: grid: cannot work out`},
		{"grid = 4", `grid = "1 << n + 1"`, `6:1: error: grid: put parentheses between << and +`},
		{"grid = 4", `grid = "n % (n - 10)"`, `6:1: error: grid: "n % (n - 10)" divides by zero`},
		{"grid = 4", `grid = "n << 63"`, `6:1: error: grid: "n << 63" does not fit in 64 bits`},
		{"grid = 4", `grid = "x * 2"`, `6:1: error: grid: "x * 2" does arithmetic on what is not a finite number`},
		{"n = 10", "n = 'm'\nm = 'n + 1'", `11:1: error: m depends on itself`},
		{"grid = 4", "grid = 'g'\nsweep.g = [1, 0]", "6:1: error: grid must be from 1 to 2147483647, not 0, at [g=0]"},
		{"grid = 4", "grid = 4\nsweep.g = []", "7:7: error: g has no values"},
		{"grid = 4", "grid = 4\nsweep.g = [1, 1]", `4:3: error: an earlier case is named "k[g=1]" too`},
		{`kernel = "k"`, "kernel = 'k<{t}>'\nsweep.T = 1", `5:1: error: kernel: nothing is named "t"; did you mean "T"?`},
		{`args = ["-v"]`, "sweep.N = [1, 2]", `24:12: error: nothing uses N; to make it a macro, add define = ["N={N}"]`},
		{"grid = 4", "sweep = { a = " + hundred + ", b = " + hundred + ", c = [1, 2] }", "6:1: error: sweep has more than 10000"},
		{good, "[[case]]\nlaunch = [{ repeat = 101, each.i = " + hundred + ", kernel = 'k', grid = 1, block = 1 }]", "2:11: error: the case makes more than 10000"},
		{good, "[[case]]\nlaunch = [{ kernel = 'k', grid = 1, block = 1, args.x.count = 1 }]", "2:53: error: a launch cannot make a buffer"},
		{"[8, 2]", "[8, 0]", "7:13: error: block must be from 1 to 1024, not 0"},
		{"[8, 2]", "[64, 32]", "7:1: error: a block has at most 1024 threads, not 2048"},
		{"rtol", "rtoll", `13:43: error: unknown key "rtoll"; did you mean "rtol"?`},
		{"1e-6", "nan", "13:43: error: rtol must be from 0 to"},
		{`"f32"`, `"float"`, `14:7: error: unknown type "float"; did you mean "f32"?`},
		{`"random"`, `"iota"`, `14:48: error: max needs fill = "random"`},
		{`"random", max = 2.5`, `"rand"`, `14:33: error: unknown fill "rand"; did you mean "random"?`},
		{"max = 2.5", "min = 2.5", "14:50: error: min, 2.5, is not at most max, 1"},
		{"count = 10", "count = 1000000000", "14:21: error: count must be from 0 to 268435456"},
		{`alias = "y"`, `alias = "n"`, `15:7: error: no buffer is named "n"; the choices are x, y`},
		{"[1, 2]", "[1, 70000]", "21:39: error: values: 70000 does not fit in i16"},
		{`file = "x.npy",`, `file = "x.npy", count = 3,`, "13:23: error: count cannot go with file"},
		{"[[program]]", "[program]", "23:2: error: write [[program]], with two brackets"},
		{"[[program]]", "[[program]]\nname = 'k'", `24:1: error: an earlier case is named "k" too`},
		{"n = 10", "n = 10\nn = 11", "12:1: error: "},
		{"n = 10", "n = ", "11:5: error: "},
		{good, "", "1:1: error: there is no [[case]] or [[program]]"},
		{"[[program]]", "[[Program]]", `23:3: error: unknown key "Program"; did you mean "program"?`},
		{"rtol", "RTOL", `13:43: error: unknown key "RTOL"; did you mean "rtol"?`},
		{"timeout = 0.5", "fault = 'Assert'", `8:1: error: unknown fault "Assert"; did you mean "assert"?`},
		{"timeout = 0.5", "fault = 'trap'", "13:23: error: expect cannot go with fault"},
		{good, "v\x00e\x00", " error: the file is binary, or UTF-16 with no byte-order mark"},
		{"n = 10", "n =\u00a010", "11:4: error: unexpected character U+00A0"},
		{`"k"`, "“k”", "5:10: error: unexpected character U+201C"},
		{good, "\x7fELF\x00", " error: the file is binary"},
		{good, strings.Repeat("#", MaxBytes+1), " error: it is over the limit of 4 MiB"},
	} {
		_, err := read(t, "k.toml", strings.Replace(good, c.from, c.to, 1))
		if err == nil || !strings.HasPrefix(err.Error(), "k.toml:"+c.want) {
			t.Errorf("got %v\nwant k.toml:%s", err, c.want)
		}
	}
}

func TestSweepsAndPipelinesUnroll(t *testing.T) {
	f, err := read(t, "k.toml", `[[case]]
sweep = [{ n = [5, -7], T = "float", shape = [[2, 3]] }, { n = 8, T = "int", shape = [[4, 1]] }]
define = ["N={n}", "HALF={half}"]
args = { half = "ceil_div(n, 2)", a = { file = "a{n}.npy" }, b = { count = "max(n % 3, n / -2)" } }
[[case.launch]]
repeat = 2
each = [{ a = "b", b = "a + 1" }, { unused = 0 }]
launch = [{ kernel = "k<{T}>", grid = "shape[1] << 2", block = "shape", args.to = "b" }]
`)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range f.Cases {
		text := fmt.Sprint(c.Name, " ", c.Defines, " ", c.Launches[0].Kernel, " ", c.Launches[0].Grid, c.Launches[0].Block)
		for _, l := range c.Launches {
			a, _ := l.Arg("a")
			to, _ := l.Arg("to")
			text += fmt.Sprintf(" %s>%s+%d", a.Buffer.Name, to.Buffer.Name, to.Offset)
		}
		got = append(got, text)
	}
	const launches = " b>a+1 a>b+0 b>a+1 a>b+0"
	if want := []string{
		"k[n=5,T=float,shape=2x3] [N=5 HALF=3] k<float> [12 1 1] [2 3 1]" + launches,
		"k[n=-7,T=float,shape=2x3] [N=-7 HALF=-3] k<float> [12 1 1] [2 3 1]" + launches,
		"k[n=8,T=int,shape=4x1] [N=8 HALF=4] k<int> [4 1 1] [4 1 1]" + launches,
	}; !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestBracesAreTextWithoutASweep(t *testing.T) {
	f, err := read(t, "k.toml", strings.Replace(good, "x.npy", "{n}.npy", 1))
	if err != nil || f.Cases[0].Buffers[0].File.Path != "{n}.npy" {
		t.Error(f, err)
	}
}

func TestTextChangesOnlyWithTheCase(t *testing.T) {
	textOf := func(sweep string) string {
		f, err := Parse("k.toml", []byte(strings.Replace(good, "grid = 4", "grid = 4\n"+sweep, 1)))
		if err != nil {
			t.Fatal(err)
		}
		text, err := f.Cases[0].Text()
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	if textOf("sweep.a = 1") != textOf("sweep = { a = [1, 2] } # more") {
		t.Error("another point of the sweep changes the text")
	}
	if textOf("sweep.a = 1") == textOf("sweep.a = 1.0") || textOf("variables.a = 1") == textOf("variables.a = 1.0") {
		t.Error("1 and 1.0 have one text, though they divide differently")
	}
}

func TestNamesCannotMultiplyWithoutBound(t *testing.T) {
	text := "[[case]]\nkernel = 'k'\ngrid = 1\nblock = 1\nargs.a0 = [1, 1]\n"
	for i := range 60 {
		text += fmt.Sprintf("args.a%d = ['a%d', 'a%[2]d']\n", i+1, i)
	}
	if _, err := read(t, "k.toml", text); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Error(err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(good))
	f.Add([]byte("case = [{ kernel = 'k', grid = 1, block = 1, args = { x = { type = 'u8', count = 1, fill = 7 } } }]"))
	f.Add([]byte("[[case]]\nsweep.n = [1, 2]\nargs.x.count = 'n << 1'\nlaunch = [{ each.p = ['x', 'x + 1'], kernel = 'k<{n}>', grid = 'n', block = 1 }]"))
	f.Fuzz(func(t *testing.T, text []byte) {
		file, err := Parse("k.toml", text)
		if located, ok := errors.AsType[*diag.Diagnostic](err); err != nil && (!ok || located.Pos.File != "k.toml") {
			t.Errorf("the error has no place: %v", err)
		}
		if err == nil && len(file.Cases) == 0 {
			t.Error("a file with no case is accepted")
		}
	})
}

package array

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func numpyFiles(t testing.TB, folder string) map[string][]byte {
	paths, _ := filepath.Glob(folder + "/*.npy")
	files := map[string][]byte{}
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		files[strings.TrimSuffix(filepath.Base(path), ".npy")] = data
	}
	if len(files) == 0 {
		t.Fatal("no test data")
	}
	return files
}

func load(s Source) (Array, error) {
	a := Array{s.Element, make([]byte, s.Bytes())}
	return a, s.Fill(a.Data)
}

func open(data []byte) (Source, error) {
	s, err := ReadNpy(func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(data)), nil })
	if err != nil {
		return s, err
	}
	return s, s.Runs(func(int, []byte) {})
}

func decode(data []byte) (Array, []int, error) {
	s, err := open(data)
	if err != nil {
		return Array{}, nil, err
	}
	a, err := load(s)
	return a, s.Shape, err
}

func encode(a Array, shape []int) []byte {
	var file bytes.Buffer
	_ = a.WriteNpy(&file, shape) // a Buffer takes all
	return file.Bytes()
}

func TestReadsWhatNumPyWrites(t *testing.T) {
	for name, data := range numpyFiles(t, "testdata") {
		got, shape, err := decode(data)
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		want, _ := load(Generate(got.Element, 24, Iota(got.Element)))
		if !strings.HasSuffix(name, got.String()) || !slices.Equal(shape, []int{2, 3, 4}) || !bytes.Equal(got.Data, want.Data) {
			t.Errorf("%s: got %v", name, got)
		}
		if plain := name == "v1_f32" || name == "v1_u8"; plain && !bytes.Equal(encode(got, shape), data) {
			t.Errorf("%s is written as %q", name, encode(got, shape))
		}
	}
}

func TestReadsOtherTypes(t *testing.T) {
	files := numpyFiles(t, "testdata/other")
	for name, want := range map[string]string{
		"bf16":   "bf16 [2] 1.5 -2",
		"bool":   "bool [2] 1 0",
		"c128":   "c128 [2 2] 1 2 3 0 0 4 5 0",
		"empty":  "f32 [0 3]",
		"scalar": "u64 [] 18446744073709551615",
		"records": "records of 24 bytes (u8 tag at 0, f32 at.x at 4, i16 v[0] at 8, i16 v[1] at 10, f32 z.re at 12, " +
			"f32 z.im at 16, bool é' at 20) [1] 1 2.5 3 -4 5 6 1",
	} {
		a, shape, err := decode(files[name])
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		got := fmt.Sprint(a.Element, " ", shape)
		for i := range a.Len() {
			got += " " + a.At(i).String()
		}
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestRefusesBadNpy(t *testing.T) {
	good := string(numpyFiles(t, "testdata")["v1_f32"])
	for text, want := range map[string]string{
		"":                                       "not an .npy file",
		"version https://git-lfs":                "Git LFS pointer",
		good[:40]:                                "cut short in its header",
		good[:len(good)-1]:                       "promises 96 bytes of data, and 95 follow",
		strings.Replace(good, "\x01", "\x04", 1): "version 4",
		strings.Replace(good, "<f4", "<U8", 1):   `"<U8" is not supported`,
		strings.Replace(good, "'<f4'", "[(,)]", 1):                           "malformed record",
		strings.Replace(good, "(2, 3, 4), }      ", "(99999, 99999,), }", 1): "over the limit",
	} {
		if _, err := open([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzReadNpy(f *testing.F) {
	for _, folder := range []string{"testdata", "testdata/other"} {
		for _, data := range numpyFiles(f, folder) {
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		a, shape, err := decode(data)
		if err != nil {
			return
		}
		if again, _, err := decode(encode(a, shape)); err != nil || !again.Equal(a.Element) || !bytes.Equal(again.Data, a.Data) {
			t.Errorf("it does not survive being written: %v", err)
		}
	})
}

func of(t *testing.T, name string, values ...any) Array {
	typ, _ := TypeNamed(name)
	var numbers []Number
	for _, v := range values {
		n, err := typ.Number(v)
		if err != nil {
			t.Fatal(err)
		}
		numbers = append(numbers, n)
	}
	return Of(Plain(typ), numbers...)
}

func TestTolerances(t *testing.T) {
	loose := Tolerance{ULP: math.MaxUint32, Relative: 1e30, Absolute: 1e300}
	for _, c := range []struct {
		types     string // of the buffer, and of the reference if that differs
		got, want any
		tolerance Tolerance
		ok        bool
	}{
		{"f32", 1 + 0x1p-23, 1.0, Tolerance{}, false},
		{"f32", 1 + 0x1p-22, 1.0, Tolerance{ULP: 1}, false},
		{"f32", 1 + 0x1p-22, 1.0, Tolerance{ULP: 2}, true},
		{"f32", -0x1p-149, 0x1p-149, Tolerance{ULP: 2}, true},
		{"f32", math.Copysign(0, -1), 0.0, Tolerance{}, true},
		{"f32", 101.0, 100.0, Tolerance{Relative: 0.005, Absolute: 0.5}, true},
		{"f32", 101.0, 100.0, Tolerance{Relative: 0.005}, false},
		{"f32", math.NaN(), -math.NaN(), Tolerance{}, true},
		{"f32", math.NaN(), 1.0, loose, false},
		{"f32", 1.0, math.Inf(1), loose, false},
		{"f32", math.Inf(-1), math.Inf(1), loose, false},
		{"i64", int64(1<<62 + 1), int64(1 << 62), Tolerance{}, false},
		{"i64", int64(-1), int64(1), Tolerance{Absolute: 2}, true},
		{"bf16", 2.0, 1.0, Tolerance{Relative: 0.01}, false},
		{"f32 f64", 0.1, 0.1, Tolerance{}, true},
		{"f32 f64", 1.0, 1 + 0x1p-23, Tolerance{}, false},
		{"f16 f64", math.Inf(1), 1e6, loose, false},
		{"i32 i64", int64(1), int64(1<<32 + 1), Tolerance{}, false},
		{"i32 f64", int64(3), 3.0, Tolerance{}, true},
		{"i32 f64", int64(3), 3.25, Tolerance{}, false},
		{"i64 u64", int64(-1), uint64(math.MaxUint64), Tolerance{ULP: 1 << 63}, false},
	} {
		own, other, _ := strings.Cut(c.types, " ")
		got, want := of(t, own, c.got), of(t, cmp.Or(other, own), c.want).Source()
		if m, _ := Compare(got, want, want, c.tolerance); (m == nil) != c.ok || !Comparable(got.Source(), want) {
			t.Errorf("%+v gave %v", c, m)
		}
	}
}

func TestErrorsAreFoundInTheArraysOwnShape(t *testing.T) {
	got, want := of(t, "f32", 0.0, 1+0x1p-23, 2.0, 3.0, 9.0, math.NaN()), of(t, "f32", 0.0, 1.0, 2.0, 3.0, 4.0, 5.0).Source()
	initial := of(t, "f32", 0.0, 0.0, 0.0, 0.0, 9.0, 0.0).Source()
	want.Shape = []int{2, 3}
	m, _ := Compare(got, LayoutOf(initial, want), want, Tolerance{})
	if text := fmt.Sprint(*m); text != "{3 6 [0, 1]: got 1.0000001, want 1; off by 1.19e-07 (relative 1.2e-07, 1 ulp) [1, 2]: got NaN, want 5}" {
		t.Error(text)
	}
	s, _ := Examine(got, initial, want, Tolerance{}, 32)
	if s.Within != "[0..1, 1..2]" || s.Unchanged != 1 || !slices.Equal(s.Map.Cells, []uint8{Right, LowestLevel, Right, Right, HighestLevel, NotFinite}) {
		t.Errorf("%+v %+v", s, s.Map)
	}
}

func TestAMapIsSmallAndLosesNoError(t *testing.T) {
	const count, wrong = 100_001, 70_000
	zeros := Repeat(of(t, "u8", int64(0)), count)
	got := Array{zeros.Element, make([]byte, count)}
	got.Data[wrong] = 1
	s, _ := Examine(got, zeros, zeros, Tolerance{}, 100)
	if m := s.Map; m.Height != 251 || m.CellHeight != 4 || slices.Index(m.Cells, HighestLevel) != 175*100 || m.Cells[250*100+1] != PastTheEnd {
		t.Errorf("%d rows of cells, with the error in cell %d", m.Height, slices.Index(m.Cells, HighestLevel))
	}
}

func TestAReferenceIsNeverNarrower(t *testing.T) {
	for _, types := range [][2]string{{"f64", "f32"}, {"f16", "bf16"}, {"i32", "f32"}, {"f32", "u32"}, {"i32", "u8"}} {
		if Comparable(of(t, types[0], int64(1)).Source(), of(t, types[1], int64(1)).Source()) {
			t.Errorf("%s can be compared with %s", types[0], types[1])
		}
	}
}

func TestIndicesCountAcrossRuns(t *testing.T) {
	const count, changed = runBytes, runBytes - 3
	e := Plain(Type{Signed, 4})
	want := Generate(e, count, Iota(e))
	got, _ := load(want)
	e.Fields[0].Type.wrap(7).Store(got.Data[4*changed:])
	if m, _ := Compare(got, want, want, Tolerance{}); m == nil || m.Count != 1 ||
		m.First != (Difference{changed, fmt.Sprint([]int{changed}), "7", fmt.Sprint(changed), fmt.Sprint(changed - 7)}) {
		t.Errorf("got %v", m)
	}
	if repeated, _ := load(Repeat(of(t, "i32", int64(7)), count)); repeated.At(count-1).String() != "7" {
		t.Errorf("the last is %v", repeated.At(count-1))
	}
}

func TestRandomValuesNeverChange(t *testing.T) {
	// SplitMix64 from 0 starts e220a8397b1dcdaf, 6e789e6aa1b965f4, 06c45d188009454f.
	for _, c := range []struct{ bounds, want Array }{
		{of(t, "u16", int64(0), int64(0xffff)), of(t, "u16", int64(0xe220), int64(0x6e78), int64(0x06c4))},
		{of(t, "i32", int64(-8), int64(7)), of(t, "i32", int64(6), int64(-2), int64(-8))},
		{of(t, "f16", 1024.0, 2048.0), of(t, "f16", 1929.0, 1466.0, 1051.0)},
	} {
		random := Generate(c.want.Element, 3, Random(0, c.bounds.At(0), c.bounds.At(1)))
		if m, _ := Compare(c.want, random, random, Tolerance{}); m != nil {
			t.Errorf("%s: %v", c.want.Element, m)
		}
	}
}

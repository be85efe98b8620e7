package array

import (
	"bytes"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func numpyFiles(t testing.TB) map[string][]byte {
	paths, _ := filepath.Glob("testdata/*.npy")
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

func TestReadsWhatNumPyWrites(t *testing.T) {
	for name, data := range numpyFiles(t) {
		got, err := ReadNpy(bytes.NewReader(data))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		want := New(got.Type, 24)
		want.Iota()
		if !strings.HasSuffix(name, got.Type.String()) || !slices.Equal(got.Shape, []int{2, 3, 4}) || !bytes.Equal(got.Data, want.Data) {
			t.Errorf("%s: got %v", name, got)
		}
		if plain := name == "v1_f32" || name == "v1_u8"; plain && !bytes.Equal(got.Npy(), data) {
			t.Errorf("%s is written as %q", name, got.Npy())
		}
	}
}

func TestRefusesBadNpy(t *testing.T) {
	good := string(numpyFiles(t)["v1_f32"])
	for text, want := range map[string]string{
		"":                                       "not an .npy file",
		"PK\x03\x04 and so on":                   ".npz",
		good[:40]:                                "cut short in its header",
		good[:len(good)-1]:                       "promises 96 bytes of data, and 95 follow",
		strings.Replace(good, "\x01", "\x04", 1): "version 4",
		strings.Replace(good, "<f4", "<c8", 1):   `"<c8" is not supported`,
		strings.Replace(good, "'<f4'", "[(,)]", 1):                           "records",
		strings.Replace(good, "(2, 3, 4), }      ", "(99999, 99999,), }", 1): "over the limit",
	} {
		if _, err := ReadNpy(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzReadNpy(f *testing.F) {
	for _, data := range numpyFiles(f) {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := ReadNpy(bytes.NewReader(data))
		if err != nil {
			return
		}
		if again, err := ReadNpy(bytes.NewReader(a.Npy())); err != nil || again.Type != a.Type || !bytes.Equal(again.Data, a.Data) {
			t.Errorf("it does not survive being written: %v", err)
		}
	})
}

func of(t *testing.T, typ Type, values ...any) *Array {
	a := New(typ, len(values))
	for i, v := range values {
		if err := a.Set(i, v); err != nil {
			t.Fatal(err)
		}
	}
	return a
}

func TestTolerances(t *testing.T) {
	f32, i64, loose := Type{Float, 4}, Type{Signed, 8}, Tolerance{ULP: math.MaxUint32, Relative: 1e30, Absolute: 1e300}
	for _, c := range []struct {
		typ       Type
		got, want any
		tolerance Tolerance
		ok        bool
	}{
		{f32, 1 + 0x1p-23, 1.0, Tolerance{}, false},
		{f32, 1 + 0x1p-22, 1.0, Tolerance{ULP: 1}, false},
		{f32, 1 + 0x1p-22, 1.0, Tolerance{ULP: 2}, true},
		{f32, -0x1p-149, 0x1p-149, Tolerance{ULP: 2}, true},
		{f32, math.Copysign(0, -1), 0.0, Tolerance{}, true},
		{f32, 101.0, 100.0, Tolerance{Relative: 0.005, Absolute: 0.5}, true},
		{f32, 101.0, 100.0, Tolerance{Relative: 0.005}, false},
		{f32, math.NaN(), -math.NaN(), Tolerance{}, true},
		{f32, math.NaN(), 1.0, loose, false},
		{f32, 1.0, math.Inf(1), loose, false},
		{f32, math.Inf(-1), math.Inf(1), loose, false},
		{i64, int64(1<<62 + 1), int64(1 << 62), Tolerance{}, false},
		{i64, int64(-1), int64(1), Tolerance{Absolute: 2}, true},
	} {
		if m := Compare(of(t, c.typ, c.got), of(t, c.typ, c.want), c.tolerance); (m == nil) != c.ok {
			t.Errorf("%+v gave %v", c, m)
		}
	}
	got := Compare(of(t, f32, 0.0, 1.5, 2.0, 9.0), of(t, f32, 0.0, 1.0, 2.0, 3.0), Tolerance{})
	if want := (Mismatch{2, 4, Element{1, "1.5", "1"}, Element{3, "9", "3"}}); got == nil || *got != want {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRandomValuesNeverChange(t *testing.T) {
	// SplitMix64 from 0 starts e220a8397b1dcdaf, 6e789e6aa1b965f4, 06c45d188009454f.
	for _, c := range []struct{ bounds, want *Array }{
		{of(t, Type{Unsigned, 2}, int64(0), int64(0xffff)), of(t, Type{Unsigned, 2}, int64(0xe220), int64(0x6e78), int64(0x06c4))},
		{of(t, Type{Signed, 4}, int64(-8), int64(7)), of(t, Type{Signed, 4}, int64(6), int64(-2), int64(-8))},
		{of(t, Type{Float, 2}, 1024.0, 2048.0), of(t, Type{Float, 2}, 1929.0, 1466.0, 1051.0)},
	} {
		got := New(c.want.Type, 3)
		got.Randomise(0, c.bounds)
		if m := Compare(got, c.want, Tolerance{}); m != nil {
			t.Errorf("%s: %v", got.Type, m)
		}
	}
}

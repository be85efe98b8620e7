package casefile

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gpu2cpu/validate/internal/array"
)

// contents returns the type and the numbers of a buffer x, or the error that it gives.
func contents(keys string) string {
	f, err := Parse("testdata/k.toml", []byte("[[case]]\nkernel = 'k'\ngrid = 1\nblock = 1\nargs.x = { "+keys+" }"))
	if err != nil {
		return err.Error()
	}
	source, err := f.Cases[0].Buffers[0].Initial(array.Element{}, nil)
	if err != nil {
		return err.Error()
	}
	a, text := array.Array{Element: source.Element, Data: make([]byte, source.Bytes())}, source.String()
	if err := source.Fill(a.Data); err != nil {
		return err.Error()
	}
	for i := range a.Len() {
		text += fmt.Sprint(" ", a.At(i))
	}
	return text
}

func TestBuffers(t *testing.T) {
	archive, err := os.ReadFile("testdata/one.npz")
	damaged := filepath.Join(t.TempDir(), "damaged.npz")
	if err != nil || os.WriteFile(damaged, bytes.Replace(archive, []byte("\n\x01\x00"), []byte("\n\x09\x00"), 1), 0o666) != nil {
		t.Fatal("cannot set up", err)
	}
	for keys, want := range map[string]string{
		`file = "one.npz"`:         "i32 1 2",
		`file = "two.npz"`:         "i32 3 4",
		`file = "two.npz:y"`:       "f64 5 6 7 8",
		`file = "two.npz:z"`:       `it has none called "z"; the choices are x, y`,
		`file = "none.npz:z"`:      "testdata/none.npz does not exist",
		`file = '` + damaged + `'`: "checksum error",

		`type = "u64", values = ["0xffff_ffff_ffff_ffff", "9223372036854775808", 1]`: "u64 18446744073709551615 9223372036854775808 1",
		`type = "u64", count = 1, fill = "0x8000000000000000"`:                       "u64 9223372036854775808",
		`type = "u64", values = [0xffffffffffffffff]`:                                `as a string, such as "0xffffffffffffffff"`,
		`type = "u64", values = [18446744073709551615]`:                              `as a string, such as "0xffffffffffffffff"`,
		`type = "u64", values = [-1]`:                                                "-1 does not fit in u64",
		`type = "i64", values = ["9223372036854775808"]`:                             "9223372036854775808 does not fit in i64",
		`type = "bf16", values = [1.5, 257]`:                                         "bf16 1.5 256",
		`type = "c64", values = [[1, 2], 3]`:                                         "c64 1 2 3 0",
		`type = "c128", count = 3, fill = "iota"`:                                    "c128 0 0 1 0 2 0",
		`type = "c64", count = 2, fill = [1, -1]`:                                    "c64 1 -1 1 -1",
		`type = "c64", values = [[1, 2, 3]]`:                                         "an element of c64 has 2 numbers, not 3",
	} {
		if got := contents(keys); !strings.HasSuffix(got, want) {
			t.Errorf("%s: got %s, want %s", keys, got, want)
		}
	}
}

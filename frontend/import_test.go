package frontend_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"gpu2cpu/frontend"
	"gpu2cpu/parallel"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// golden checks archives in which each input is followed by what translate should make of it.
func golden(t *testing.T, pattern string, translate func(t *testing.T, input txtar.File) string) {
	paths, _ := filepath.Glob(filepath.Join("testdata", pattern))
	if len(paths) == 0 {
		t.Fatalf("no file matches %s", pattern)
	}
	for _, path := range paths {
		archive, err := txtar.ParseFile(path)
		if err != nil || len(archive.Files)%2 != 0 {
			t.Fatalf("%s does not hold pairs of files: %v", path, err)
		}
		for i := 0; i < len(archive.Files); i += 2 {
			t.Run(archive.Files[i].Name, func(t *testing.T) {
				got, want := translate(t, archive.Files[i]), &archive.Files[i+1].Data
				if *update {
					*want = []byte(got)
				} else if got != string(*want) {
					t.Errorf("%s: got\n%s\nwant\n%s", path, got, *want)
				}
			})
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o666); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func describe(t *testing.T, m *parallel.Module, err error) string {
	if err != nil {
		return err.Error() + "\n"
	}
	if err := parallel.Verify(m); err != nil {
		t.Errorf("%v\n%s", err, m)
	}
	return m.String()
}

func TestImport(t *testing.T) {
	golden(t, "import/*.txtar", func(t *testing.T, input txtar.File) string {
		m, err := frontend.Import(input.Data, frontend.Config{IncludeDir: "/cache/include", NoFMA: strings.Contains(input.Name, "nofma")})
		return describe(t, m, err)
	})
}

package validate_test

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"gpu2cpu/driver"
	"gpu2cpu/internal/target"
	"gpu2cpu/validate"
)

const library = "../kernels/library"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func run(t *testing.T, path string, options validate.Options) *validate.Report {
	t.Helper()
	options.Tools, options.Jobs = must(driver.Open(os.Stderr)), runtime.GOMAXPROCS(0)
	defer options.Tools.Close()
	return must(validate.Run(t.Context(), []string{path}, options))
}

func requirePasses(t *testing.T, report *validate.Report) {
	t.Helper()
	for _, result := range report.Results {
		if result.Status != validate.Passed {
			t.Error(result.String())
		}
	}
}

func copyOfLibrary(t *testing.T, name string) string {
	dir := filepath.Join(t.TempDir(), name)
	if err := os.CopyFS(dir, os.DirFS(library)); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestLibraryPassesOnBothTargets(t *testing.T) {
	report := run(t, library, validate.Options{Machines: []target.Machine{
		must(target.Select("x86_64", "")), must(target.Select("aarch64", "")),
	}})
	requirePasses(t, report)
	if len(report.Results) < 2*30 {
		t.Errorf("only %s", report.Summary())
	}
}

// Without its stored references, the library is checked against the interpreter. The same run measures its coverage.
func TestLibraryAgreesWithInterpreterAndIsCovered(t *testing.T) {
	dir := copyOfLibrary(t, "library")
	for _, path := range must(filepath.Glob(dir + "/*.toml")) {
		text := regexp.MustCompile(`, expect = "[^"]*"`).ReplaceAll(must(os.ReadFile(path)), nil)
		must(0, os.WriteFile(path, text, 0o666))
	}
	report := run(t, dir, validate.Options{MinCoverage: 95})
	requirePasses(t, report)
	if report.Coverage.Print(t.Output()); report.Coverage.Shortfall != "" || len(report.Coverage.UnrunKernels) > 0 {
		t.Error("the library needs more cases.", report.Coverage.Shortfall)
	}
}

func TestOneChangedValueFails(t *testing.T) {
	dir := copyOfLibrary(t, "a 100% naïve folder")
	must(0, os.Symlink("..", filepath.Join(dir, "data", "loop")))
	path := filepath.Join(dir, "data", "scan", "exclusive.npy")
	data := must(os.ReadFile(path))
	const count, index = 384, 256 // the first of a block, which is 0
	data[len(data)-4*(count-index)] = 1
	must(0, os.WriteFile(path, data, 0o666))

	report := run(t, dir, validate.Options{Filter: regexp.MustCompile("scan.toml")})
	if report.OK() || report.Summary() != "4 passed, 1 failed" {
		t.Fatal(report.Summary())
	}
	for _, want := range []string{"kernel scan_sweeps<128>, buffer out: 1 of 384 values differ", "first at [256]: got 0, want 1"} {
		if got := report.Results[1].String(); !strings.Contains(got, want) {
			t.Errorf("want %q in\n%s", want, got)
		}
	}
}

// The stored files were written on x86-64; elsewhere Go fuses products, which may change the last bit of a float.
func TestStoredReferencesAreTheGenerators(t *testing.T) {
	dir := copyOfLibrary(t, "library")
	must(0, os.RemoveAll(dir+"/data"))
	if output, err := exec.Command("go", "run", library+"/reference", dir+"/data").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	stored, fresh := os.DirFS(library+"/data"), os.DirFS(dir+"/data")
	for _, name := range must(fs.Glob(stored, "*/*")) {
		got, want := must(fs.ReadFile(stored, name)), must(fs.ReadFile(fresh, name))
		if mayDiffer := runtime.GOARCH != "amd64" && strings.Contains(string(want), "'<f"); string(got) != string(want) && !mayDiffer {
			t.Errorf("%s is not what the generator writes", name)
		}
	}
}

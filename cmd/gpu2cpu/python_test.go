package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// wheelScript installs the wheel for the architecture $2 into a new virtual environment under $1, which borrows NumPy
// and pytest from the project's tools, and runs the tests there.
const wheelScript = `
	CGO_ENABLED=0 go build -ldflags '-X main.version=1.2.3' -o "$1/compiler" ./cmd/gpu2cpu
	scripts/wheel.sh 1.2.3-4-gabcdef "$2" "$1/compiler" "$1"
	cp -R python/tests "$1"
	tools=$PWD/bin/python/bin/python
	cd "$1"
	rm compiler
	"$tools" -m venv --without-pip venv
	packages='import sysconfig; print(sysconfig.get_path("purelib"))'
	"$tools" -c "$packages" >"$(venv/bin/python -c "$packages")/tools.pth"
	venv/bin/python -m pip install --quiet --no-index gpu2cpu-1.2.3+4.gabcdef-py3-none-manylinux_2_17_*.whl
	ls venv/lib/*/site-packages/gpu2cpu/py.typed
	[ "$(venv/bin/gpu2cpu --version)" = 'gpu2cpu 1.2.3' ]
	venv/bin/python -m pytest -q -W error tests`

// pythonExample matches a block of Python and the block that shows what it prints.
var pythonExample = regexp.MustCompile("(?s)```python\n(.*?)```\n(?:\n```text\n(.*?)```)?")

func TestWheel(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	install := exec.CommandContext(t.Context(), "sh", "-ec", wheelScript, "sh", dir, runtime.GOARCH)
	install.Dir = "../.."
	if output, err := install.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}

	// The examples of a page make one program.
	for _, page := range []string{"README.md", "docs/python.md"} {
		text, err := os.ReadFile(filepath.Join("../..", page))
		must(t, err)
		var program, want strings.Builder
		for _, block := range pythonExample.FindAllStringSubmatch(string(text), -1) {
			program.WriteString(block[1])
			want.WriteString(block[2])
		}
		python := exec.CommandContext(t.Context(), "venv/bin/python", "-W", "error", "-c", program.String())
		python.Dir = dir
		if got, err := python.CombinedOutput(); err != nil || want.Len() == 0 || string(got) != want.String() {
			t.Errorf("the examples of %s gave %v and\n%s\nwant\n%s", page, err, got, &want)
		}
	}
}

package gpu2cpu_test

import (
	"os/exec"
	"strings"
	"testing"
)

// layers lists the top-level packages. One may import only those in earlier rows, and its own row.
var layers = [][]string{
	{"parallel"},
	{"cudart"},
	{"internal"},
	{"frontend"},
	{"barrier"},
	{"cpuify"},
	{"emit"},
	{"internal/driver"},
	{"validate"},
	{"cmd", "kernels", "bench"},
}

// layerOf returns the row of the longest entry that holds a package, or -1.
func layerOf(path string) int {
	layer, longest := -1, 0
	for i, row := range layers {
		for _, folder := range row {
			if strings.HasPrefix(path+"/", "gpu2cpu/"+folder+"/") && len(folder) > longest {
				layer, longest = i, len(folder)
			}
		}
	}
	return layer
}

func TestImportsPointUp(t *testing.T) {
	listing, err := exec.Command("go", "list", "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, "./...").Output()
	if err != nil || len(listing) == 0 {
		t.Fatalf("go list: %v", err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		layer := layerOf(paths[0])
		if layer < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if layerOf(imported) > layer || imported == "C" {
				t.Errorf("%s must not import %s", paths[0], imported)
			}
		}
	}
}

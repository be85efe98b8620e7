package cuda

import (
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gpu2cpu/cudart"
)

func TestHeadersAndRuntimeAgree(t *testing.T) {
	var major, minor int
	if _, err := fmt.Sscanf(Version, "%d.%d", &major, &minor); err != nil || DefaultArchName != fmt.Sprint("sm_", DefaultArch) {
		t.Fatalf("%s and %s do not fit the numbers: %v", Version, DefaultArchName, err)
	}
	var all []byte
	_ = fs.WalkDir(cudart.Files, ".", func(name string, _ fs.DirEntry, _ error) error {
		text, _ := cudart.Files.ReadFile(name) // a folder has none
		all = append(all, text...)
		return nil
	})
	number := 1000*major + 10*minor
	for name, want := range map[string]int{
		"CUDA_VERSION": number, "CUDART_VERSION": number, "__CUDART_API_VERSION": number,
		"__CUDACC_VER_MAJOR__": major, "__CUDACC_VER_MINOR__": minor, "kDefaultArch": DefaultArch,
	} {
		match := regexp.MustCompile(`(?:#define|constexpr int) ` + name + `[ =]+(\d+)`).FindSubmatch(all)
		if match == nil || string(match[1]) != fmt.Sprint(want) {
			t.Errorf("%s is defined as %q, want %d", name, match, want)
		}
	}
}

func TestSupportPageAgrees(t *testing.T) {
	text, err := os.ReadFile("../../docs/cuda-support.md")
	if err != nil {
		t.Fatal(err)
	}
	page := string(text)
	for _, want := range []string{"presents itself as CUDA " + Version, "oldest from " + DefaultArchName} {
		if !strings.Contains(page, want) {
			t.Errorf("the page does not say %q", want)
		}
	}

	var want []string
	for _, library := range Libraries {
		supported, flags := "yes", ""
		if library.Unsupported != nil {
			supported = "no"
		}
		if library.Dropped != nil {
			flags = "`-l" + strings.Join(library.Dropped, "`, `-l") + "` "
		}
		want = append(want, fmt.Sprintf("| %s | %s | %s|\n", library.Name, supported, flags))
	}
	_, section, _ := strings.Cut(page, "\n## Libraries\n")
	_, table, _ := strings.Cut(section, "--- |\n")
	table, _, _ = strings.Cut(table, "\n\n")
	if !slices.Equal(slices.Collect(strings.Lines(table+"\n")), want) {
		t.Errorf("the table of libraries should have these rows:\n%s", strings.Join(want, ""))
	}
}

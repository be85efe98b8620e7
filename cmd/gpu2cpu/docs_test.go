package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

// example matches a block of shell commands and, if one follows at once, the block that shows what it prints last.
var example = regexp.MustCompile("(?s)```sh\n(.*?)```\n(?:\n```text\n(.*?)```)?")

// TestDocsExamples runs every block of these pages that starts with gpu2cpu. The blocks of a page share a folder.
func TestDocsExamples(t *testing.T) {
	for _, page := range []string{"README.md", "docs/command-line.md", "docs/validate.md"} {
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(filepath.Join("../..", page))
			must(t, err)
			dir := t.TempDir()
			for _, folder := range []string{"examples", "kernels"} {
				must(t, os.CopyFS(filepath.Join(dir, folder), os.DirFS(filepath.Join("../..", folder))))
			}
			ran := 0
			for _, block := range example.FindAllStringSubmatch(string(text), -1) {
				commands, want := block[1], block[2]
				if !strings.HasPrefix(commands, "gpu2cpu ") {
					continue
				}
				ran++
				cmd := exec.CommandContext(t.Context(), "bash", "-ec", commands)
				cmd.Dir = dir
				if output, err := cmd.CombinedOutput(); err != nil || !strings.HasSuffix(string(output), want) {
					t.Errorf("%s\ngave %v and\n%s\nwant an end of\n%s", commands, err, output, want)
				}
			}
			if ran == 0 {
				t.Error("found no example")
			}
		})
	}
}

func TestDocsNameEveryFlag(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	var manual []byte
	for _, page := range pages {
		text, err := os.ReadFile(page)
		must(t, err)
		manual = append(manual, text...)
	}
	mentions := func(text string) bool { return regexp.MustCompile(regexp.QuoteMeta(text) + `\b`).Match(manual) }
	for _, c := range commands() {
		if !mentions("gpu2cpu " + c.name) {
			t.Errorf("the docs do not mention gpu2cpu %s", c.name)
		}
		flags, _ := c.flags()
		flags.VisitAll(func(f *pflag.Flag) {
			if !mentions("--"+f.Name) && (f.Shorthand == "" || !mentions("`-"+f.Shorthand)) {
				t.Errorf("the docs do not mention --%s of %s", f.Name, c.name)
			}
		})
	}
}

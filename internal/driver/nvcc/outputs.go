package nvcc

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gpu2cpu/internal/depfile"
	"gpu2cpu/internal/driver"
	"gpu2cpu/internal/driver/objfile"
	"gpu2cpu/internal/outfile"
)

// LinkOutput returns the file that a link writes.
func (c *Command) LinkOutput() string {
	defaults := map[Phase]string{Link: "a.out", Run: "a.out", Library: "a.a", DeviceLink: "a_dlink.o"}
	return cmp.Or(c.Output, filepath.Join(c.OutputDir, defaults[c.Phase]))
}

// outputOf returns the file that -c or -cuda writes for a source.
func (c *Command) outputOf(source driver.Source) string {
	if c.Phase == PreprocessHost {
		return cmp.Or(c.Output, filepath.Join(c.OutputDir, filepath.Base(source.Path)+".cpp.ii"))
	}
	return cmp.Or(c.Output, c.objectOf(source))
}

func (c *Command) objectOf(source driver.Source) string {
	return filepath.Join(c.OutputDir, withExtension(filepath.Base(source.Path), ".o"))
}

func (c *Command) depfileOf(output string) string {
	return cmp.Or(c.Depfile.Path, withExtension(output, ".d"))
}

// listing returns the file that -E or -M writes, or "" for standard output.
func (c *Command) listing() string {
	path := c.Output
	if c.Phase == Dependencies {
		path = cmp.Or(c.Depfile.Path, path)
	}
	if path == "-" {
		return ""
	}
	return path
}

func withExtension(path, extension string) string {
	return strings.TrimSuffix(path, filepath.Ext(path)) + extension
}

// plan gives b a plan with the outputs, and the inputs that the command line names.
func (c *Command) plan(b *driver.Build) error {
	b.Plan = &outfile.Plan{}
	var errs []error
	writes := func(path, use string, kind outfile.Kind) { errs = append(errs, b.Plan.Writes(path, use, kind)) }
	withRule := func(path, use string, kind outfile.Kind) {
		writes(path, use, kind)
		if c.Depfile.Write {
			writes(c.depfileOf(path), "the dependency file for "+path, depfile.Kind)
		}
	}
	errs = append(errs, b.Reads(objfile.Files(c.Inputs), "an input"), b.Reads(c.OptionsFiles, "an options file"))

	switch c.Phase {
	case Preprocess, Dependencies:
		if path := c.listing(); path != "" && c.Phase == Preprocess {
			writes(path, "the preprocessed text", c.preprocessed())
		} else if path != "" {
			writes(path, "the dependency file", depfile.Kind)
		}
	case PreprocessHost:
		for _, source := range c.sources() {
			writes(c.outputOf(source), "the preprocessed text of "+source.Path, c.preprocessed())
		}
	case Compile:
		for _, source := range c.sources() {
			withRule(c.outputOf(source), "the object of "+source.Path, outfile.Code)
		}
	case Library:
		writes(c.LinkOutput(), "the library", outfile.Archive)
	case DeviceLink:
		writes(c.LinkOutput(), "the output of the device link", outfile.Code)
	default:
		withRule(c.LinkOutput(), "the output of the link", outfile.Code)
	}
	for _, path := range c.linkMaps() {
		writes(path, "the linker's map", linkMap)
	}
	return cmp.Or(errs...)
}

func (c *Command) preprocessed() outfile.Kind {
	const name = "preprocessed text"
	if !slices.Contains(c.Options.Host.Flags, "-P") {
		return outfile.Matching(name, `\A# \d+ "`)
	}
	// With no line markers, all that tells it from a source is that comments and directives have gone.
	return outfile.Kind{Name: name, Starts: func(start []byte) bool {
		return !regexp.MustCompile(`(?m)\x00|^\s*(?:/[/*]|#\s*(?:include|define|if))`).Match(start)
	}}
}

var linkMap = outfile.Matching("a linker's map",
	`\A\s*(?:Archive member included|As-needed library included|Allocating common|Merging program|Discarded input|Memory [Cm]|There are no discarded|VMA )`)

// linkMaps returns the files that -Map has the linker write.
func (c *Command) linkMaps() (paths []string) {
	var words []string
	for _, input := range c.Inputs {
		if list, ok := strings.CutPrefix(input, "-Wl,"); ok && c.Phase <= Run {
			words = append(words, strings.Split(list, ",")...)
		}
	}
	for i, word := range words {
		name, path, joined := strings.Cut(word, "=")
		if !joined && i+1 < len(words) {
			path = words[i+1]
		}
		// Given a folder, the linker makes up a name in it.
		if info, err := os.Stat(path); (name == "-Map" || name == "--Map") && (err != nil || !info.IsDir()) {
			paths = append(paths, path)
		}
	}
	return paths
}

package coverage

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
)

// Ratio says how many lines, branches or functions there are, and how many of them ran.
type Ratio struct {
	Hit   int `json:"hit"`
	Found int `json:"found"`
}

func ratioOf[K comparable](counts map[K]int64) Ratio {
	r := Ratio{Found: len(counts)}
	for _, n := range counts {
		if n > 0 {
			r.Hit++
		}
	}
	return r
}

func (r Ratio) plus(other Ratio) Ratio { return Ratio{r.Hit + other.Hit, r.Found + other.Found} }

// String rounds down, so that what misses a threshold never seems to reach it.
func (r Ratio) String() string {
	if r.Found == 0 {
		return "-"
	}
	tenths := 1000 * r.Hit / r.Found
	return fmt.Sprintf("%d.%d%% of %d", tenths/10, tenths%10, r.Found)
}

// Totals are the ratios of some code.
type Totals struct {
	Lines     Ratio `json:"lines"`
	Branches  Ratio `json:"branches"`
	Functions Ratio `json:"functions"`
}

// Summary is what people are told of a tracefile.
type Summary struct {
	Totals
	Files []FileSummary `json:"files"`
}

// FileSummary is the part of a Summary for one source file.
type FileSummary struct {
	Path string `json:"path"` // relative, if it is below the working directory
	Totals
	// Uncovered holds the first and last line of each stretch in which nothing ran.
	Uncovered [][2]int `json:"uncovered"`
}

// Summary returns the totals, and those of each file by its path.
func (t *Tracefile) Summary() Summary {
	s := Summary{Files: []FileSummary{}}
	for _, path := range slices.Sorted(maps.Keys(t.Files)) {
		f := t.Files[path]
		own := Totals{ratioOf(f.Lines), ratioOf(f.Branches), ratioOf(f.Functions)}
		s.Totals = Totals{s.Lines.plus(own.Lines), s.Branches.plus(own.Branches), s.Functions.plus(own.Functions)}
		s.Files = append(s.Files, FileSummary{Shorten(path), own, f.uncovered()})
	}
	return s
}

// Shorten returns a Canonical path from the working directory, if it is below that.
func Shorten(path string) string {
	directory, _ := os.Getwd()
	if relative, err := filepath.Rel(Canonical(directory), path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}

func (f *File) uncovered() [][2]int {
	stretches, open := [][2]int{}, false
	for _, line := range slices.Sorted(maps.Keys(f.Lines)) {
		missed := f.Lines[line] == 0
		if missed && open {
			stretches[len(stretches)-1][1] = line
		} else if missed {
			stretches = append(stretches, [2]int{line, line})
		}
		open = missed
	}
	return stretches
}

// Print writes the summary as a table.
func (s Summary) Print(w io.Writer) {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "file\tlines\tbranches\tfunctions\tlines that never ran")
	for _, f := range append(slices.Clip(s.Files), FileSummary{Path: "total", Totals: s.Totals}) {
		var stretches []string
		for _, stretch := range f.Uncovered {
			if stretch[0] == stretch[1] {
				stretches = append(stretches, fmt.Sprint(stretch[0]))
			} else {
				stretches = append(stretches, fmt.Sprintf("%d-%d", stretch[0], stretch[1]))
			}
		}
		fmt.Fprintf(table, "%s\t%v\t%v\t%v\t%s\n", f.Path, f.Lines, f.Branches, f.Functions, strings.Join(stretches, ", "))
	}
	_ = table.Flush()
	for line := range strings.Lines(text.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

// Require fails if less than a percentage of the lines ran.
func (s Summary) Require(percent float64) error {
	switch lines := s.Lines; {
	case percent > 0 && lines.Found == 0:
		return errors.New("no device code was counted, so coverage is below any minimum")
	case float64(100*lines.Hit) < percent*float64(lines.Found):
		return fmt.Errorf("%v lines of device code ran, and the minimum is %v%%", lines, percent)
	}
	return nil
}

package main

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"
)

// table has its headings in the first row, and names in the first column.
type table [][]string

// text aligns the names to the left, and the other columns to the right.
func (t table) text() string {
	longest := slices.MaxFunc(t, func(a, b []string) int { return len(a[0]) - len(b[0]) })[0]
	var out strings.Builder
	w := tabwriter.NewWriter(&out, 0, 0, 0, ' ', tabwriter.AlignRight)
	for _, cells := range t {
		fmt.Fprintf(w, "%-*s\t  %s\t\n", len(longest), cells[0], strings.Join(cells[1:], "\t  "))
	}
	_ = w.Flush() // a Builder takes all
	return out.String()
}

// markdown aligns the first textColumns to the left, and the others to the right.
func (t table) markdown(textColumns int) string {
	rule := slices.Concat(slices.Repeat([]string{"---"}, textColumns), slices.Repeat([]string{"--:"}, len(t[0])-textColumns))
	var out strings.Builder
	for _, cells := range slices.Concat(t[:1], table{rule}, t[1:]) {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
	}
	return out.String()
}

package main

import (
	"fmt"
	"slices"
	"strings"
)

// table has its headings in the first row, and names in the first column.
type table [][]string

func (t table) text() string {
	widths := make([]int, len(t[0]))
	for _, cells := range t {
		for i, cell := range cells {
			widths[i] = max(widths[i], len(cell))
		}
	}
	var out strings.Builder
	for _, cells := range t {
		fmt.Fprintf(&out, "%-*s", widths[0], cells[0])
		for i, cell := range cells[1:] {
			fmt.Fprintf(&out, "  %*s", widths[i+1], cell)
		}
		out.WriteByte('\n')
	}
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

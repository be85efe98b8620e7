package difftest

import (
	"cmp"
	"errors"
	"slices"

	"gpu2cpu/validate/internal/random"
)

// allocations returns the buffers that have memory of their own.
func allocations(c *random.Case) []random.Buffer {
	return slices.DeleteFunc(slices.Clone(c.Buffers), func(b random.Buffer) bool { return b.Alias != "" })
}

// allocationOf returns which of those a buffer points into.
func allocationOf(c *random.Case, b random.Buffer) int {
	return slices.IndexFunc(allocations(c), func(owner random.Buffer) bool { return owner.Name == cmp.Or(b.Alias, b.Name) })
}

func initialContents(c *random.Case) (contents [][]byte) {
	for _, b := range allocations(c) {
		contents = append(contents, b.Initial())
	}
	return contents
}

// compare checks the final contents of each allocation.
func compare(c *random.Case, contents [][]byte) error {
	var mismatches []error
	for i, b := range allocations(c) {
		mismatches = append(mismatches, b.Check(contents[i]))
	}
	return errors.Join(mismatches...)
}

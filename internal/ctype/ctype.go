// Package ctype spells the IR's scalar types in C, for the headers of modules and the programs that call them.
package ctype

import (
	"fmt"
	"math/bits"

	"gpu2cpu/parallel"
)

// Of returns the smallest C type that holds a value of type t. The integers are those of stdint.h.
func Of(t parallel.Type) string {
	switch {
	case t == parallel.Ptr:
		return "void *"
	case t == parallel.F32:
		return "float"
	case t == parallel.F64:
		return "double"
	case t.Bits > 64:
		return "__int128"
	}
	return fmt.Sprintf("int%d_t", max(1<<bits.Len(uint(t.Bits-1)), 8))
}

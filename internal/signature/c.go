package signature

import (
	"fmt"
	"math/bits"
	"regexp"

	"gpu2cpu/parallel"
)

// CType returns the smallest C type that holds a value of type t. The integers are those of stdint.h.
func CType(t parallel.Type) string {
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

// builtin matches the types that C has too: its numbers, and pointers to them.
var builtin = regexp.MustCompile(`^(const )?(volatile )?` +
	`(bool|float|double|(signed |unsigned )?(char|short|int|long|long long|__int128))( (\*(const )?(volatile )?)+)?$`)

// CParameter spells a parameter that is passed as t: as the source does if C can, and otherwise as CType does.
func CParameter(source *parallel.SourceType, t parallel.Type) string {
	if builtin.MatchString(source.Name) {
		return source.Name
	}
	spelling := CType(t)
	if source.Volatile {
		spelling = "volatile " + spelling
	}
	if source.Const {
		spelling = "const " + spelling
	}
	return spelling
}

// Package ctype spells the types of kernels' parameters in C, for the headers of modules and the programs that call them.
package ctype

import (
	"cmp"
	"fmt"
	"math/bits"
	"regexp"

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

// builtin matches the types that C has too: its numbers, and pointers to them.
var builtin = regexp.MustCompile(`^(const )?(volatile )?` +
	`(bool|float|double|(signed |unsigned )?(char|short|int|long|long long|__int128))( (\*(const )?(volatile )?)+)?$`)

// OfSource spells a parameter that is passed as t: as the source does if C can, and otherwise as Of does.
func OfSource(source *parallel.SourceType, t parallel.Type) string {
	if builtin.MatchString(source.Name) {
		return source.Name
	}
	spelling := Of(t)
	if source.Volatile {
		spelling = "volatile " + spelling
	}
	if source.Const {
		spelling = "const " + spelling
	}
	return spelling
}

// Parameter is a kernel's parameter as reports show it.
type Parameter struct {
	Name string `json:"name"`
	Type string `json:"type"` // as in the source
}

// Parameters describes those of a kernel. One with no name is called after its position.
func Parameters(kernel *parallel.Func) []Parameter {
	parameters := make([]Parameter, len(kernel.Params))
	for i, p := range kernel.Params {
		parameters[i] = Parameter{cmp.Or(p.Name, fmt.Sprint("arg", i)), Of(kernel.Body.Args()[i].Type)}
		if p.Source != nil {
			parameters[i].Type = p.Source.Name
		}
	}
	return parameters
}

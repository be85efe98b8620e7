// Package signature spells a kernel's name and the types of its parameters, for headers, reports and the programs that
// call it.
//
// The types are those that the frontend recorded. Only what tells overloads apart is read from a mangled symbol, since
// it must not depend on whether they were recorded.
package signature

import (
	"cmp"
	"fmt"

	"gpu2cpu/parallel"
)

// Parameter is a kernel's parameter as reports show it.
type Parameter struct {
	Name string `json:"name"`
	Type string `json:"type"` // as in the source
}

// Parameters describes those of a kernel. One with no name is called after its position.
func Parameters(kernel *parallel.Func) []Parameter {
	parameters := make([]Parameter, len(kernel.Params))
	for i, p := range kernel.Params {
		parameters[i] = Parameter{cmp.Or(p.Name, fmt.Sprint("arg", i)), CType(kernel.Body.Args()[i].Type)}
		if p.Source != nil {
			parameters[i].Type = p.Source.Name
		}
	}
	return parameters
}

package validate

import (
	"regexp"
	"slices"
	"strings"

	"gpu2cpu/driver"
	"gpu2cpu/emit"
	"gpu2cpu/internal/diag"
	"gpu2cpu/internal/signature"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

var (
	space        = regexp.MustCompile(`\s`)
	numberSuffix = regexp.MustCompile(`\b(\d+)[uUlL]+\b`)
	unsignedInt  = regexp.MustCompile(`\bunsigned int\b`)
)

// plainName removes the differences between how people and the demangler spell a name.
func plainName(name string) string {
	name = numberSuffix.ReplaceAllString(unsignedInt.ReplaceAllString(name, "unsigned"), "$1")
	return space.ReplaceAllString(signature.AsWritten(name), "")
}

// findKernel returns the kernel that a case names: as the source does, as its C entry does, or by its symbol.
func findKernel(imported *driver.Imported, c *casefile.Launch) (*parallel.Func, error) {
	m := imported.Module
	if f := launch.Find(m, imported.Instances[c.Kernel]); f != nil {
		return f, nil
	}
	var names, matches []string
	var found *parallel.Func
	for _, entry := range emit.DefaultEntries(m) {
		f, name := launch.Find(m, entry.Kernel), signature.Name(entry.Kernel)
		if c.Kernel == entry.Kernel || c.Kernel == entry.Name {
			return f, nil
		}
		if names = append(names, name); plainName(name) == plainName(c.Kernel) {
			found, matches = f, append(matches, entry.Name)
		}
	}
	switch len(matches) {
	case 0:
		return nil, diag.Errorf(c.KernelPos, "there is no kernel %q%s", c.Kernel, casefile.Suggest(c.Kernel, slices.Compact(names)))
	case 1:
		return found, nil
	}
	return nil, diag.Errorf(c.KernelPos, "%s is overloaded; name one of %s", c.Kernel, strings.Join(matches, ", "))
}

// spelling returns the C++ that names a symbol.
func spelling(symbol string) string { return signature.AsWritten(signature.Name(symbol)) }

// addressOf returns C++ for the address of a kernel, with a cast that tells it from its overloads.
func addressOf(symbol string) string {
	if types, mangled := signature.Overload(symbol); mangled {
		return "(void (*)(" + signature.AsWritten(strings.Join(types, ", ")) + "))" + spelling(symbol)
	}
	return spelling(symbol)
}

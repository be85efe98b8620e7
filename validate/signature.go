package validate

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"gpu2cpu/emit"
	"gpu2cpu/internal/diag"
	"gpu2cpu/parallel"
	"gpu2cpu/validate/internal/array"
	"gpu2cpu/validate/internal/casefile"
	"gpu2cpu/validate/internal/launch"
)

func sourceName(symbol string) string { return demangle.Filter(symbol, demangle.NoParams) }

var (
	insignificant = regexp.MustCompile(`\s|\(anonymous namespace\)::`)
	numberSuffix  = regexp.MustCompile(`\b(\d+)[uUlL]+\b`)
	unsignedInt   = regexp.MustCompile(`\bunsigned int\b`)
)

// plainName removes the differences between how people and the demangler spell a name.
func plainName(name string) string {
	name = numberSuffix.ReplaceAllString(unsignedInt.ReplaceAllString(name, "unsigned"), "$1")
	return insignificant.ReplaceAllString(name, "")
}

// findKernel returns the kernel that a case names: as the source does, as its C entry does, or by its symbol.
func findKernel(m *parallel.Module, c *casefile.Case) (*parallel.Func, error) {
	var names, matches []string
	var found *parallel.Func
	for _, entry := range emit.DefaultEntries(m) {
		f, name := launch.Find(m, entry.Kernel), sourceName(entry.Kernel)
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

// declaration is what a kernel's symbol tells about a parameter. That of an extern "C" kernel tells nothing.
type declaration struct {
	text     string
	readOnly bool       // it points to const
	number   array.Type // what it is or points to, if that is a plain number
}

var numberTypes = map[string]array.Type{
	"bool": {Class: array.Bool, Size: 1}, "float": {Class: array.Float, Size: 4}, "double": {Class: array.Float, Size: 8},
	"signed char": {Class: array.Signed, Size: 1}, "unsigned char": {Class: array.Unsigned, Size: 1},
	"short": {Class: array.Signed, Size: 2}, "unsigned short": {Class: array.Unsigned, Size: 2},
	"int": {Class: array.Signed, Size: 4}, "unsigned int": {Class: array.Unsigned, Size: 4},
	"long": {Class: array.Signed, Size: 8}, "unsigned long": {Class: array.Unsigned, Size: 8},
	"long long": {Class: array.Signed, Size: 8}, "unsigned long long": {Class: array.Unsigned, Size: 8},
}

func declarations(f *parallel.Func) []declaration {
	declared := make([]declaration, len(f.Params))
	ast, _ := demangle.ToAST(f.Kernel.Symbol) // it fails for a plain name
	typed, _ := ast.(*demangle.Typed)
	if typed == nil {
		return declared
	}
	signature, _ := typed.Type.(*demangle.FunctionType)
	if signature == nil || len(signature.Args) != len(declared) {
		return declared
	}
	for i, t := range signature.Args {
		d := &declared[i]
		d.text = demangle.ASTToString(t)
		pointee, isPointer := strings.CutSuffix(d.text, "*")
		pointee, isConst := strings.CutSuffix(strings.TrimSuffix(pointee, " volatile"), " const")
		d.readOnly, d.number = isPointer && isConst, numberTypes[pointee]
	}
	return declared
}

// admits reports whether a pointer may be given elements of a type. Bytes stand for anything, and signs may differ.
func (d declaration) admits(t array.Type) bool {
	return d.number.Size <= 1 || d.number.Size == t.Size && (d.number.Class == array.Float) == (t.Class == array.Float)
}

// addressOf returns C++ for the address of a kernel, with a cast that tells it from its overloads.
func addressOf(symbol string) string {
	name := sourceName(symbol)
	_, parameters, mangled := strings.Cut(demangle.Filter(symbol), name+"(")
	if mangled {
		name = "(void (*)(" + parameters + ")" + name
	}
	return strings.ReplaceAll(name, "(anonymous namespace)::", "")
}

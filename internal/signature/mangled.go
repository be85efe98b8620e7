package signature

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// Name returns a symbol as the source spells it, with namespaces and template arguments.
func Name(symbol string) string { return demangle.Filter(symbol, demangle.NoParams) }

// AsWritten takes out of a demangled name what no source can spell.
func AsWritten(name string) string { return strings.ReplaceAll(name, "(anonymous namespace)::", "") }

// Overload returns the parameter types in a mangled symbol, as c++filt spells them. An extern "C" one is not mangled.
func Overload(symbol string) (types []string, mangled bool) {
	ast, _ := demangle.ToAST(symbol)
	if typed, ok := ast.(*demangle.Typed); ok {
		if function, ok := typed.Type.(*demangle.FunctionType); ok {
			return spellEach(function.Args), true
		}
	}
	return nil, false
}

// spellEach takes parameter packs apart.
func spellEach(types []demangle.AST) (spellings []string) {
	for _, t := range types {
		switch t := t.(type) {
		case *demangle.ExprList:
			spellings = append(spellings, spellEach(t.Exprs)...)
		case *demangle.ArgumentPack:
			spellings = append(spellings, spellEach(t.Args)...)
		default:
			spellings = append(spellings, demangle.ASTToString(t))
		}
	}
	return spellings
}

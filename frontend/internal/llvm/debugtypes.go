package llvm

import (
	"strconv"
	"strings"
)

// DebugType is a node of the debug information that describes a type, a member or a scope. What it lacks is zero.
// Its strings name other nodes, except where they say otherwise.
type DebugType struct {
	Tag          string // DWARF's, without DW_TAG_
	Name         string // as in the source
	Encoding     string // DWARF's, without DW_ATE_
	Scope, Base  string
	Bits, Offset int64    // both in bits
	Align        int64    // in bits, if the source gives one
	Count        int64    // of a subrange
	Elements     []string // members or subranges; for a function, the result and the parameters
	tokens       node
}

// Has reports whether the node has a flag, such as DIFlagBitField.
func (t DebugType) Has(flag string) bool { return t.tokens.index(wordToken, flag) >= 0 }

var impliedTags = map[string]string{"DIBasicType": "base_type", "DINamespace": "namespace", "DISubroutineType": "subroutine_type"}

// DebugType reads a node. That of void has no tag.
func (m *Module) DebugType(name string) DebugType {
	n := m.node(name)
	number := func(field string) int64 {
		value, _ := strconv.ParseInt(n.field(field), 10, 64)
		return value
	}
	t := DebugType{
		Tag: strings.TrimPrefix(n.field("tag"), "DW_TAG_"), Name: n.field("name"),
		Encoding: strings.TrimPrefix(n.field("encoding"), "DW_ATE_"), Scope: n.field("scope"), Base: n.field("baseType"),
		Bits: number("size"), Offset: number("offset"), Align: number("align"), Count: number("count"),
		Elements: m.tuple(n.field("elements") + n.field("types")), tokens: n,
	}
	if t.Tag == "" && len(n) > 0 {
		t.Tag = impliedTags[n[0].text]
	}
	return t
}

// ParamTypes returns the nodes of the types of a function's parameters, if the debug information has them.
func (m *Module) ParamTypes(f *Func) []string {
	types := m.DebugType(m.node(f.Debug).field("type")).Elements
	return types[min(1, len(types)):]
}

// VariableType returns the node of a variable's type, or "" if the debug information lacks it.
func (m *Module) VariableType(g *Global) string {
	return m.node(m.node(g.Debug).field("var")).field("type")
}

func (m *Module) tuple(name string) []string {
	var elements []string
	for _, t := range m.node(name) {
		if t.kind == metadataToken && t.text != "" || t.is("null") {
			elements = append(elements, t.text)
		}
	}
	return elements
}
